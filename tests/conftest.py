import os

# Test workers each take a core already.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import hypothesis
import pytest
from filelock import FileLock
from helpers import get_example_paths

import reporter
from reporter.render.pdf import select_engine
from reporter.runtime import tune_process

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=25)
hypothesis.settings.load_profile("seeded")


def pytest_configure():
    tune_process()


@pytest.fixture(scope="session", autouse=True)
def load_weasyprint():
    """Otherwise each build of a PDF would start a worker to import it."""
    select_engine(["weasyprint"])


def build_example(name, printed_athletes, tmp_path_factory):
    """Build every page as HTML, and the report and `printed_athletes` as PDF, once for all the workers of a run."""
    base = tmp_path_factory.getbasetemp()
    directory = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / f"{name}-example"
    with FileLock(directory.with_suffix(".lock")):
        if not (directory / "report.pdf").exists():
            reporter.build(*get_example_paths(name), directory, formats="html,csv")
            reporter.build(*get_example_paths(name), directory, formats="pdf", only=printed_athletes)
    return directory


@pytest.fixture(scope="session")
def decathlon(tmp_path_factory):
    return build_example("decathlon", ["SEBRLE", "Sebrle"], tmp_path_factory)


@pytest.fixture(scope="session")
def season(tmp_path_factory):
    return build_example("season", ["Player 05", "Player 30"], tmp_path_factory)
