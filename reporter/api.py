"""The public functions and their results."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from reporter.analysis.session import AnalysisSession
from reporter.analysis_result import Analysis
from reporter.errors import ErrorCollector, InputError, InputIssue, make_input_error, suggest_match
from reporter.ingest import Data, read_squad
from reporter.spec import SpecSource, load_spec

DEFAULT_FORMATS = ("html", "pdf", "csv")
FORMATS = (*DEFAULT_FORMATS, "xlsx", "docx", "png", "svg")
_MAX_SUGGESTION_CANDIDATES = 5000


@dataclass(frozen=True)
class Built:
    """The result of `build`.

    Attributes
    ----------
    folder : pathlib.Path
        The output directory.
    files : list of pathlib.Path
        The files that this build wrote.
    profiles : dict of str to str
        Each athlete's id, with the path of their profile in `folder`, without the suffix.
    analysis : Analysis
    """

    folder: Path
    files: list[Path]
    profiles: dict[str, str]
    analysis: Analysis


def analyse(data: Data, spec: SpecSource = None) -> Analysis:
    """Read and validate the data. Nothing is written, and nothing is computed until it is used.

    Parameters
    ----------
    data : path, list of paths, or pandas.DataFrame
        The test results.
    spec : path or dict, optional
        A TOML file, or a dict of the same shape.

    Returns
    -------
    Analysis

    Raises
    ------
    InputError
        If the data or the spec has errors. Its `faults` lists them all.
    """
    settings = load_spec(spec)
    return Analysis(AnalysisSession(read_squad(data, settings), settings))


def build(
    data: Data,
    spec: SpecSource = None,
    out: str | os.PathLike[str] = "report",
    *,
    formats: str | Iterable[str] = DEFAULT_FORMATS,
    profiles: bool = True,
    only: str | Iterable[str] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    replace: bool = False,
) -> Built:
    """Write the squad report, the profiles and the tables. A build that fails changes nothing.

    Parameters
    ----------
    data, spec
        As for `analyse`.
    out : path, default "report"
        The output directory.
    formats : str or iterable of str, default ("html", "pdf", "csv")
        Any of "html", "pdf", "csv", "xlsx", "docx", "png" and "svg". A string may list several, separated by commas.
    profiles : bool, default True
        Whether to write the athletes' profiles.
    only : str or iterable of str, optional
        The ids of the athletes whose profiles to write. Other profiles stay as they are.
    jobs : int, optional
        The number of processes that make pages. The default is one for each core.
    scheduler : str, optional
        The address of a Dask cluster on which to make the PDFs.
    replace : bool, default False
        Whether to remove the previous build in `out`. Without it, the build of another squad there is an error.

    Returns
    -------
    Built

    Raises
    ------
    InputError
        If the data, the spec or an argument has errors.
    BuildError
        If the build fails for another reason, such as a full disk.
    """
    from reporter.builder.options import BuildOptions
    from reporter.builder.publisher import publish

    errors = ErrorCollector()
    with errors.collect():
        format_names = _parse_formats(formats)
    with errors.collect():
        analysis = analyse(data, spec)
        athlete_ids = [only] if isinstance(only, str) else list(map(str, only))
        indices = _select_athlete_indices(analysis._session.squad.results.index, athlete_ids, profiles)
    if jobs is not None and jobs < 1:
        errors.add(InputIssue("invalid_jobs", f"jobs must be 1 or more, not {jobs}."))
    errors.raise_if_any()
    source_paths = _list_source_paths(data, spec, analysis._session.spec.profiles.norms)
    options = BuildOptions(Path(out), format_names, indices, bool(athlete_ids), jobs, scheduler, replace, source_paths)
    written_paths, profile_paths = publish(analysis._documents, analysis.tables, options)
    return Built(Path(out), [Path(out, path) for path in written_paths], profile_paths, analysis)


def _list_source_paths(data: Data, *other_sources: object) -> list[Path]:
    """Return those of the data sources and `other_sources` that are files, not frames, mappings or None."""
    data_sources = [data] if isinstance(data, str | os.PathLike | pd.DataFrame) else data
    return [Path(source) for source in (*data_sources, *other_sources) if isinstance(source, str | os.PathLike)]


def _parse_formats(formats: str | Iterable[str]) -> frozenset[str]:
    names = [name.strip().lower() for name in (formats.split(",") if isinstance(formats, str) else formats)]
    if unknown := [name for name in names or [""] if name not in FORMATS]:
        messages = (f'--format: "{name}" is not a format. {suggest_match(name, FORMATS)}' for name in unknown)
        raise InputError(*(InputIssue("unknown_format", message) for message in messages))
    return frozenset(names)


def _select_athlete_indices(ids: pd.Index, only: Sequence[str], profiles: bool) -> Sequence[int]:
    """Return the rows of the athletes who get a profile."""
    if not only:
        return range(len(ids) * profiles)
    if not profiles:
        raise make_input_error("only_without_profiles", "--only picks profiles, so it cannot go with --no-profiles.")
    indices = ids.get_indexer(pd.Index([athlete_id.strip() for athlete_id in only]))
    errors = ErrorCollector()
    for athlete_id in (athlete_id for athlete_id, index in zip(only, indices, strict=True) if index < 0):
        advice = suggest_match(athlete_id, ids[:_MAX_SUGGESTION_CANDIDATES])
        message = f'--only: nobody with a current result has the id "{athlete_id}". {advice}'
        errors.add(InputIssue("unknown_athlete", message, athlete=athlete_id))
    errors.raise_if_any()
    return sorted(set(indices.tolist()))
