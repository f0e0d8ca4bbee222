"""Carries the record of sent mail over a rebuild of a format 1 directory.

A format 1 digest covered ranks and baselines, so it differs from today's digest of the same results. An alias from
one to the other is made only where the results are shown to be the same.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reporter.mail.format1 import Format1Manifest
from reporter.mail.manifest import MailManifest, read_stored_manifest
from reporter.model.squad import Metric, MetricHistory, Squad
from reporter.output.manifest import RunManifest, has_digest
from reporter.spec import Spec

_RANKS_PATH = "tables/ranks.csv"
_READING_SECTIONS = {"data", "files", "metrics"}

# Today's digests by athlete id, with None for the squad report.
type Digests = Mapping[str | None, str]


def find_digest_aliases(
    directory: Path,
    previous: RunManifest,
    squad: Squad,
    spec: Spec,
    metrics: tuple[Sequence[Metric], Sequence[Metric]],
    digests: Digests,
) -> dict[str, str]:
    """Map format 1 digests of the build in `directory` to `digests`. `metrics` are the report's and the profiles'."""
    try:
        stored = read_stored_manifest(directory)
        if stored["format"] > 1:
            return MailManifest.model_validate(stored).digest_aliases
        manifest = Format1Manifest.model_validate(stored)
    except FileNotFoundError, ValueError:
        return {}
    old_digests: dict[str | None, str] = {key: athlete.digest for key, athlete in manifest.athletes.items()}
    old_digests[None] = manifest.report.digest
    if not _has_same_inputs(previous.model_extra or {}, squad, spec):
        recomputed = _recompute_digests(directory, previous, squad, *metrics)
        old_digests = {key: digest for key, digest in old_digests.items() if recomputed.get(key) == digest}
    return {digest: digests[key] for key, digest in old_digests.items() if key in digests}


def _has_same_inputs(provenance: Mapping[str, Any], squad: Squad, spec: Spec) -> bool:
    """Whether the build that `provenance` describes read the same files with the same settings."""
    try:
        file_hashes = sorted(entry["sha256"] for entry in provenance["inputs"])
        old_spec = Spec.model_validate({key: _drop_nulls(provenance["spec"][key]) for key in _READING_SECTIONS})
    except KeyError, TypeError, ValueError:
        return False
    old_settings, settings = (each.model_dump(include=_READING_SECTIONS) for each in (old_spec, spec))
    return file_hashes == sorted(source.sha256 for source in squad.inputs) and old_settings == settings


def _drop_nulls(value: Any) -> Any:
    return {key: _drop_nulls(item) for key, item in value.items() if item is not None} if type(value) is dict else value


def _recompute_digests(
    directory: Path,
    previous: RunManifest,
    squad: Squad,
    report_metrics: Sequence[Metric],
    profile_metrics: Sequence[Metric],
) -> Digests:
    """Compute format 1 digests of today's results, with the previous build's ranks and its default baseline."""
    entry, ids = previous.files.get(_RANKS_PATH), squad.results.index
    if entry is None or not has_digest(directory / _RANKS_PATH, entry.sha256):
        return {}
    ranks = pd.read_csv(directory / _RANKS_PATH, index_col=0, dtype=str, keep_default_na=False).replace("", np.nan)
    frames = [squad.results, ranks.astype(float).reindex(index=ids, columns=squad.results.columns)]
    if timeline := squad.timeline:
        baselines = {name: _get_previous_values(timeline.history[name], len(ids)) for name in squad.results.columns}
        frames += [timeline.latest_on, pd.DataFrame(baselines)]

    def compute_digests(metrics: Sequence[Metric], row_sets: Sequence[Sequence[int]]) -> list[str]:
        names = sorted(metric.name for metric in metrics)
        cells = np.nan_to_num(np.stack([frame[names].to_numpy(float) for frame in frames]), nan=-np.inf).astype("<f4")
        return [
            hashlib.sha256(json.dumps([names, ids[rows].tolist()]).encode() + cells[:, rows].tobytes()).hexdigest()
            for rows in map(list, row_sets)
        ]

    digests = compute_digests(report_metrics, [ids.argsort().tolist()])
    digests += compute_digests(profile_metrics, [[index] for index in range(len(ids))])
    return dict(zip([None, *ids], digests, strict=True))


def _get_previous_values(history: MetricHistory, athlete_count: int) -> NDArray[np.float64]:
    """Return each athlete's last value but one in `history`, or NaN."""
    offsets = np.searchsorted(history.athlete, np.arange(athlete_count + 1))
    has_previous, values = np.diff(offsets) > 1, np.full(athlete_count, np.nan)
    values[has_previous] = history.value[offsets[1:][has_previous] - 2]
    return values
