"""The columns that a spec uses to describe athletes rather than as results."""

from reporter.spec import Spec
from reporter.spec.schema import BaselineColumn


def get_attribute_columns(spec: Spec) -> dict[str, list[str]]:
    """Map each spec key that must name columns of the data to those columns."""
    baseline = spec.profiles.baseline
    columns: dict[str, list[str] | list[str | None]] = {
        "[data] group": spec.data.group,
        "[data] name": [spec.data.name, *(options.name for options in spec.files.values())],
        "[data] athlete_weight": [spec.data.athlete_weight],
        "[supplementary] categories": spec.supplementary.categories,
        "[profiles] baseline": [baseline.column if isinstance(baseline, BaselineColumn) else None],
        "[profiles] comment": [spec.profiles.comment],
        "[profiles] language": [spec.profiles.language],
        "[report] split_by": [spec.report.split_by],
        "[email] address": [spec.email.address],
    }
    return {key: [name for name in names if name] for key, names in columns.items()}


def list_attribute_columns(spec: Spec) -> list[str]:
    """Return the columns of `get_attribute_columns`, and those of `[analysis] adjust`, which may also be metrics."""
    covariates = spec.analysis.adjust if isinstance(spec.analysis.adjust, list) else []
    return [name for names in (*get_attribute_columns(spec).values(), covariates) for name in names]
