import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from click.testing import CliRunner
from factories import make_squad_frame
from helpers import get_example_paths, read_directory

import reporter
from reporter.cli import main

COMMAND = [sys.executable, "-m", "reporter"]
SUMMARY_SPEC = {"report": {"parts": ["summary"], "pdf_engine": "plutoprint"}}
SUMMARY_TOML = '[report]\nparts = "summary"\npdf_engine = "plutoprint"'


def invoke_cli(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def run_script(script, directory, **environment):
    (directory / "script.py").write_text(script)
    return subprocess.run(
        [sys.executable, "script.py"], cwd=directory, capture_output=True, text=True, env=os.environ | environment
    )


def test_init_build_and_send_end_to_end(tmp_path):
    data, spec = tmp_path / "squad.csv", tmp_path / "spec.toml"
    make_squad_frame(4).assign(Email=[f"a{index}@example.org" for index in range(4)]).to_csv(data, index=False)
    assert invoke_cli("init", data).stdout.startswith(("#", "title"))
    assert invoke_cli("init", data, "-o", spec).exit_code == 0
    assert invoke_cli("init", data, "-o", spec).exit_code == 2
    spec.write_text(f'{SUMMARY_TOML}\n[email]\nfrom = "team@example.org"\naddress = "Email"')
    built = invoke_cli("build", spec, data, "-o", tmp_path / "out")
    assert (built.exit_code, built.stdout) == (0, "")
    assert "4 profiles" in built.stderr
    assert invoke_cli("send", tmp_path / "out").exit_code == 0
    assert len(list((tmp_path / "out/drafts").iterdir())) == 4
    invoke_cli("build", spec, data, "-o", tmp_path / "out", "--format", "html")
    assert not list((tmp_path / "out/drafts").iterdir())
    assert invoke_cli("send", tmp_path / "out").exit_code == 0
    data.write_text(data.read_text().replace("Zedason,", "Zedason,1"))
    invoke_cli("build", spec, data, "-o", tmp_path / "out", "--only", "Zedason")
    assert invoke_cli("send", tmp_path / "out").exit_code == 2


@pytest.mark.parametrize(
    ("arguments", "messages"),
    [
        (["--format", "htm", "--only", "Karpow"], ['Did you mean "html"', 'Did you mean "Karpov"']),
        (["--only", "Clay", "--no-profiles"], ["cannot go with"]),
        (["other.toml"], ["Give one spec"]),
        (["absent.csv"], ["absent.csv cannot be opened"]),
    ],
)
def test_invalid_arguments_exit_2_with_every_error(arguments, messages, tmp_path):
    result = invoke_cli("build", *get_example_paths("decathlon"), *arguments, "-o", tmp_path / "out")
    assert result.exit_code == 2
    assert all(message in result.stderr for message in messages)
    assert not (tmp_path / "out").exists()


def test_only_what_is_needed_is_imported(tmp_path):
    script = f"""
import sys, reporter.cli
assert not {{"numpy", "pandas"}} & set(sys.modules)
reporter.analyse({str(get_example_paths("decathlon")[0])!r}).tables["pca_variance"]
assert not {{"matplotlib", "jinja2"}} & set(sys.modules)
reporter.build({str(get_example_paths("decathlon")[0])!r}, formats="html", profiles=False)
assert not {{"weasyprint", "loky", "scipy.stats"}} & set(sys.modules)
"""
    assert run_script(script, tmp_path).stderr == ""


@pytest.fixture(scope="module")
def serial_build(tmp_path_factory):
    directory = tmp_path_factory.mktemp("serial")
    make_squad_frame(150, 2).to_csv(directory / "squad.csv", index=False)
    reporter.build(directory / "squad.csv", SUMMARY_SPEC, directory / "out", jobs=1)
    return directory


def test_workers_give_the_same_bytes_from_a_script_without_a_guard(serial_build, tmp_path):
    script = (
        f"import reporter\nprint('once')\nreporter.build({str(serial_build / 'squad.csv')!r}, {SUMMARY_SPEC}, jobs=2)"
    )
    assert run_script(script, tmp_path, PYTHONHASHSEED="7").stdout == "once\n"
    assert read_directory(tmp_path / "report") == read_directory(serial_build / "out")


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_exited(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("termination_mode", ["interrupt", "kill a worker", "kill the build"])
def test_build_terminates_workers_on_signal(termination_mode, tmp_path):
    make_squad_frame(600, 3).to_csv(tmp_path / "squad.csv", index=False)
    (tmp_path / "spec.toml").write_text(SUMMARY_TOML)
    command = [*COMMAND, "build", "squad.csv", "spec.toml", "--jobs", "2"]
    build = subprocess.Popen(
        command,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    wait_until(lambda: any(tmp_path.glob("report/.reporter/staging/profiles/*.pdf")))
    children = psutil.Process(build.pid).children(recursive=True)
    if termination_mode == "interrupt":
        os.killpg(build.pid, signal.SIGINT)
    else:
        (
            max(children, key=lambda child: child.memory_info().rss) if termination_mode == "kill a worker" else build
        ).kill()
    errors = build.communicate(timeout=60)[1]
    wait_until(lambda: all(map(has_exited, children)))
    assert build.returncode == (-signal.SIGKILL if termination_mode == "kill the build" else 1)
    assert "Traceback" not in errors
    assert ("A worker process died" in errors) == (termination_mode == "kill a worker")
    assert not (tmp_path / "report/run.json").exists()


def test_a_dask_cluster_gives_the_same_bytes_even_if_a_worker_is_killed(serial_build, tmp_path):
    import distributed

    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None, silence_logs=50) as cluster:
        worker = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address, "--nthreads", "2"]
        worker += ["--host", "127.0.0.1", "--no-nanny", "--no-dashboard"]
        (worker_directory := tmp_path / "worker_directory").mkdir()
        workers = [subprocess.Popen(worker, cwd=worker_directory, **quiet) for _ in range(2)]
        try:
            cluster.wait_for_workers(2, timeout=60)
            (tmp_path / "spec.toml").write_text(SUMMARY_TOML)
            command = [
                *COMMAND,
                "build",
                serial_build / "squad.csv",
                "spec.toml",
                "--scheduler",
                cluster.scheduler_address,
            ]
            build = subprocess.Popen(command, cwd=tmp_path)
            wait_until(
                lambda: any(tmp_path.glob("report/.reporter/staging/profiles/*.pdf")) or build.poll() is not None
            )
            workers[0].kill()
            assert build.poll() is None
            assert build.wait(120) == 0
        finally:
            for process in workers:
                process.kill()
                process.wait()
    assert read_directory(tmp_path / "report") == read_directory(serial_build / "out")


def test_a_cluster_without_workers_fails_the_build(tmp_path, monkeypatch):
    import distributed

    monkeypatch.setattr("reporter.builder.executor._WORKER_TIMEOUT_SECONDS", 1)
    with (
        distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster,
        pytest.raises(reporter.BuildError, match="no workers"),
    ):
        reporter.build(make_squad_frame(), out=tmp_path, scheduler=cluster.scheduler_address)


def test_an_ascii_locale_still_builds(tmp_path):
    make_squad_frame(4).assign(Name=["Zoë", "Zoé", "山田", "Ana"]).to_csv(tmp_path / "squad.csv", index=False)
    script = "import reporter\nprint(len(set(reporter.build('squad.csv', formats='html').profiles.values())))"
    assert run_script(script, tmp_path, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0").stdout == "4\n"
