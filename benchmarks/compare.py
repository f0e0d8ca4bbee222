"""Times reporter beside the baselines, on the same data in one run, and prints a table of the ratios."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
import simulated
from measurement import REPORTER, measure_command, measure_median, time_function

import reporter
from reporter.analysis.session import AnalysisSession
from reporter.ingest import read_squad
from reporter.spec import load_spec

EXAMPLE = Path(__file__).parent.parent / "examples" / "decathlon"
FONT = Path(__file__).parent.parent / "templates" / "fonts" / "inter-regular.ttf"
DIRECTED_SPEC = '[metrics]\n"Test *" = { better = "higher" }\n'


def print_row(task, measured, baseline_seconds=None, memory=None, comment=""):
    comparison = f"{baseline_seconds:.2f} s | {baseline_seconds / measured:.1f}×" if baseline_seconds else "– | –"
    print(
        f"| {task} | {measured:.3g} s | {comparison} | {f'{memory:.0f} MB' if memory else '–'} | {comment} |",
        flush=True,
    )


def time_build(repeat_count, *arguments):
    return measure_median(repeat_count, REPORTER, "build", *arguments, "-o")


def time_baseline(peers, repeat_count, script, *arguments):
    """Return the seconds that `script` in the directory `peers` takes, or None without `peers`."""
    interpreter = "Rscript" if script.endswith(".R") else sys.executable
    return peers and measure_median(repeat_count, interpreter, peers / script, *arguments).seconds


def write_squad_files(directory, athlete_count):
    data, spec = directory / f"squad-{athlete_count}.csv", directory / "directed.toml"
    simulated.make_table(athlete_count, 10).to_csv(data, index=False)
    spec.write_text(DIRECTED_SPEC)
    return data, spec


def benchmark_documents(peers, directory, repeat_count):
    decathlon = (EXAMPLE / "decathlon.csv", EXAMPLE / "spec.toml", "--no-profiles", "--format")
    baseline_seconds = time_baseline(peers, repeat_count, "rmarkdown.R", "report", EXAMPLE / "decathlon.csv")
    for task, formats in (("Decathlon report, HTML", "html"), ("Decathlon report, HTML and PDF", "html,pdf")):
        cost = time_build(repeat_count, *decathlon, formats)
        print_row(task, cost.seconds, baseline_seconds, cost.megabytes, "R Markdown")
    data, spec = write_squad_files(directory, 40)
    cost = time_build(repeat_count, data, spec, "--format", "html")
    baseline_seconds = time_baseline(peers, repeat_count, "rmarkdown.R", "profiles", data)
    print_row("40 profiles and report, HTML", cost.seconds, baseline_seconds, cost.megabytes, "R Markdown")


def benchmark_profiles(peers, directory, repeat_count):
    for athlete_count, baselines in (
        (399, {"plain_profiles.py": ()}),
        (2000, {"reportlab_profiles.py": (FONT,), "typst_profiles.py": (FONT,)}),
    ):
        data, spec = write_squad_files(directory, athlete_count)
        cost = time_build(repeat_count, data, spec, "--format", "pdf")
        for script, arguments in baselines.items():
            baseline_seconds = time_baseline(peers, repeat_count, script, data, *arguments)
            task = f"{athlete_count:,} profiles and report, PDF"
            print_row(task, cost.seconds, baseline_seconds, cost.megabytes, script)


def benchmark_school(_peers, directory, _repeat_count):
    """Time every output for the staff against the profiles alone, for 2,000 athletes in 80 groups."""
    data, spec = directory / "school.csv", directory / "school.toml"
    frame = simulated.make_table(2000, 10)
    frame.assign(Class=[f"Class {index % 80 + 1}" for index in range(len(frame))]).to_csv(data, index=False)
    spec.write_text(f'{DIRECTED_SPEC}[data]\ngroup = "Class"\n')
    baseline_seconds = time_build(1, data, spec, "--format", "html,pdf").seconds
    spec.write_text(f'{spec.read_text()}[report]\nsplit_by = "Class"\ncombined_pdf = true\n')
    cost = time_build(1, data, spec, "--format", "html,pdf,xlsx")
    comment = f"{cost.seconds / baseline_seconds:.2f}× the time without them"
    print_row(
        "2,000 profiles with 80 group reports, combined.pdf and xlsx", cost.seconds, None, cost.megabytes, comment
    )


def benchmark_engine(peers, _directory, repeat_count):
    """Timed inside the process, as the baseline is."""
    baseline_seconds, data = {}, peers and peers.parent / "data"
    if peers:
        process = subprocess.run(["Rscript", peers / "engine.R", data], capture_output=True, text=True, check=True)
        baseline_seconds = {line.split()[0]: float(line.split()[1]) for line in process.stdout.splitlines()}
    squads = {
        "decathlon": (pd.read_csv(EXAMPLE / "decathlon.csv").iloc[:, :11], 3),
        "bfi": (pd.read_csv(data / "bfi.csv").dropna() if peers else simulated.make_table(2436, 25), 5),
    }
    for name, (frame, factors) in squads.items():
        spec = load_spec({"data": {"id": frame.columns[0]}, "factors": {"count": factors}})
        squad = read_squad(frame, spec)
        label = name if peers or name != "bfi" else "2,436 × 25"

        def run_parallel_analysis(squad=squad, spec=spec):
            retention = AnalysisSession(squad, spec).multivariate.retention
            return retention.parallel, retention.parallel_factors, retention.null_eigenvalues.simulation_count

        def run_bootstrap(squad=squad, spec=spec):
            return AnalysisSession(squad, spec).multivariate.factors.intervals.resample_count

        for task, key, step in (
            (
                f"Parallel analysis, {run_parallel_analysis()[2]:,} draws, {label}",
                "parallel-analysis-1000",
                run_parallel_analysis,
            ),
            (f"{run_bootstrap()} bootstrap factor solutions, {label}", "bootstrap-500", run_bootstrap),
        ):
            print_row(task, time_function(step, repeat_count), baseline_seconds.get(f"{key}-{name}"))
    tall, spec = simulated.make_table(200_000, 30), {"pca": {"components": 5}}
    parts = [f"pca_{side}_{part}" for side in ("metric", "athlete") for part in ("coord", "cos2", "contrib")]
    squad, settings = read_squad(tall, load_spec(spec)), load_spec(spec)

    def fit_from_squad():
        pca = AnalysisSession(squad, settings).multivariate.components
        return [getattr(pca.model if "metric" in name else pca.result, name.removeprefix("pca_")) for name in parts]

    def fit_from_frame():
        tables = reporter.analyse(tall, spec).tables
        return [tables[part] for part in parts]

    print_row("PCA of 200,000 × 30", time_function(fit_from_squad, repeat_count), baseline_seconds.get("pca-200000x30"))
    print_row(
        "The same with ingest, by `analyse`",
        time_function(fit_from_frame, repeat_count),
        baseline_seconds.get("pca-200000x30"),
    )


def benchmark_scale(_peers, directory, repeat_count):
    print_row("`reporter --help`", measure_median(repeat_count, REPORTER, "--help").seconds)
    large = {"100,000 × 30": simulated.make_table(100_000, 30), "300 × 1,000": simulated.make_curves(300, 1000)}
    for index, (size, frame) in enumerate(large.items()):
        frame.to_csv(data := directory / "large.csv", index=False)
        measured = measure_command(
            REPORTER, "build", data, "--no-profiles", "--format", "html,pdf", "-o", out := directory / f"large{index}"
        )
        megabytes = (out / "report.pdf").stat().st_size / 1e6
        print_row(
            f"Report of {size}, HTML and PDF", measured.seconds, None, measured.megabytes, f"PDF of {megabytes:.1f} MB"
        )
    few, many = (
        time_build(1, *write_squad_files(directory, athlete_count), "--format", "pdf")
        for athlete_count in (2000, 20_000)
    )
    growth = f"{many.seconds / few.seconds:.1f}× the time and {many.megabytes / few.megabytes:.2f}× the memory of 2,000"
    print_row("20,000 profiles, PDF", many.seconds, None, many.megabytes, growth)


if __name__ == "__main__":
    groups = {
        group.__name__.removeprefix("benchmark_"): group
        for group in (benchmark_documents, benchmark_profiles, benchmark_school, benchmark_engine, benchmark_scale)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path, help="the baselines' directory, with their data in ../data")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", choices=groups)
    options = parser.parse_args()
    print("| Work | reporter | Baseline | Ratio | Memory | |\n| --- | --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as temporary_directory:
        for name, group in groups.items():
            if options.only in (None, name):
                group(options.peers and options.peers.resolve(), Path(temporary_directory), options.repeats)
