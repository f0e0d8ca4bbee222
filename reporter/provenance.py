"""The provenance in run.json: the inputs, the settings, and every choice that the analysis made."""

import contextlib
import hashlib
import json
import platform
from collections.abc import Iterable
from dataclasses import asdict
from importlib import metadata
from pathlib import Path
from typing import Any

from reporter.analysis.components import ComponentAnalysis
from reporter.analysis.factors import FactorAnalysis
from reporter.analysis.session import AnalysisSession
from reporter.model.skipped import Skipped
from reporter.output.manifest import hash_file
from reporter.stats.rng import SEED
from reporter.version import VERSION

_LIBRARIES = ("numpy", "scipy", "pandas", "jinja2", "matplotlib", "weasyprint", "plutoprint")
_PATH_KEYS = (("report", "logo"), ("report", "templates"), ("profiles", "norms"), ("analysis", "model"))


def _compute_digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True, default=str).encode()).hexdigest()


def _dump_settings(session: AnalysisSession) -> dict[str, Any]:
    """Return the spec without [email], which holds addresses and changes no page, and without local directories."""
    settings = session.spec.model_dump(mode="json", exclude={"email"})
    for section, key in _PATH_KEYS:
        path = settings[section][key]
        settings[section][key] = path and Path(path).name
    return settings


def compute_fingerprint(session: AnalysisSession) -> str:
    """Return a digest of the data, the norms, the saved model and the settings."""
    reference_paths = (session.spec.profiles.norms, session.spec.analysis.model)
    file_hashes = [source.sha256 for source in session.squad.inputs]
    file_hashes += [hash_file(path) for path in reference_paths if path and path.is_file()]
    return _compute_digest([sorted(file_hashes), _dump_settings(session)])


def _list_versions() -> dict[str, str]:
    versions = {"reporter": VERSION, "python": platform.python_version()}
    for name in _LIBRARIES:
        # Either PDF engine may be absent.
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


def describe_run(session: AnalysisSession, notes: Iterable[str]) -> dict[str, Any]:
    pca, factors, sample = session.multivariate.components, session.multivariate.factors, session.multivariate.sample
    choices: dict[str, Any] = {
        "athletes": len(session.squad.results),
        "metrics": list(sample.values.columns),
        "metrics_set_aside": sample.excluded_metrics,
        "athletes_left_out_of_pca": sorted(sample.excluded_athletes),
        "pca": {"skipped": pca.reason} if isinstance(pca, Skipped) else _describe_pca(session, pca),
        "factors": {"skipped": factors.reason} if isinstance(factors, Skipped) else _describe_factors(session, factors),
    }
    return {
        "versions": _list_versions(),
        "inputs": [asdict(source) for source in session.squad.inputs],
        "seed": SEED,
        "spec": _dump_settings(session),
        "choices": choices,
        "notes": list(notes),
    }


def _describe_pca(session: AnalysisSession, pca: ComponentAnalysis) -> dict[str, Any]:
    return {
        "components": pca.count,
        "rule": session.multivariate.component_rule,
        "athletes": len(pca.result.values),
        "cells_filled": int(pca.result.imputed_mask.sum()),
    }


def _describe_factors(session: AnalysisSession, factors: FactorAnalysis) -> dict[str, Any]:
    normalize = factors.result.rotated.method.normalize
    return {
        "count": factors.count,
        "rule": session.multivariate.factor_rule,
        "normalize": normalize,
        "improper": factors.result.improper_metrics,
    }
