"""The process of the `reporter` command."""

import gc

from reporter.cli import main
from reporter.runtime import tune_process


def run_command() -> None:
    tune_process()
    try:
        main(prog_name="reporter")
    finally:
        # The interpreter would otherwise traverse every object again while it exits.
        gc.freeze()


if __name__ == "__main__":
    run_command()
