"""The format of model.json. It holds parameters only: no athlete's id or row."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from reporter.errors import make_input_error
from reporter.spec.schema import Better, Correlation, Rotation, Transform

# Products of larger parameters would overflow.
_MAX_MAGNITUDE = 1e100

type Vector = list[Annotated[float, Field(ge=-_MAX_MAGNITUDE, le=_MAX_MAGNITUDE)]]
type PositiveVector = list[Annotated[float, Field(gt=0, le=_MAX_MAGNITUDE)]]
type Matrix = list[Vector]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)


class SavedMetric(_Record):
    name: str
    unit: str
    better: Better | None
    transform: Transform | None


class SavedAdjustment(_Record):
    """Each vector has an entry for every metric. `columns` lists the keys of `level_effects` and of `slopes`."""

    columns: list[str]
    level_effects: dict[str, dict[str, Vector]]
    slopes: dict[str, Vector]
    centres: dict[str, float]


class SavedPca(_Record):
    """`eigenvectors` is metric × component. `residual_variances` is by metric, after `fit_component_count`."""

    center: bool
    scale: bool
    centres: Vector
    scales: PositiveVector
    metric_weights: PositiveVector
    mean_squares: PositiveVector
    means: Vector
    eigenvalues: Vector = Field(min_length=1)
    eigenvectors: Matrix
    component_count: int = Field(ge=0)
    fit_component_count: int = Field(ge=0)
    residual_variances: Vector
    rotation: Rotation
    names: dict[str, str]


class SavedFactors(_Record):
    """`pattern` and `score_weights` are metric × factor."""

    means: Vector
    standard_deviations: PositiveVector
    pattern: Matrix
    correlations: Matrix
    score_weights: Matrix
    names: dict[str, str]


class SavedQuality(_Record):
    key: str
    name: str | None
    metrics: list[str] = Field(min_length=1)
    label_metrics: list[str]
    is_found: bool


class SavedModel(_Record):
    """`version` is that of the release that wrote the file, and `athlete_count` the size of the training sample."""

    format: Literal[1]
    version: str
    title: str | None
    athlete_count: int = Field(ge=2)
    correlation: Correlation
    metrics: list[SavedMetric] = Field(min_length=2)
    adjustment: SavedAdjustment
    pca: SavedPca
    factors: SavedFactors | None
    qualities: list[SavedQuality]

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        pca, factors, adjustment = self.pca, self.factors, self.adjustment
        by_metric: list[Vector | Matrix] = [pca.centres, pca.scales, pca.metric_weights, pca.mean_squares, pca.means]
        by_metric += [pca.eigenvectors, pca.residual_variances, *adjustment.slopes.values()]
        by_metric += [vector for levels in adjustment.level_effects.values() for vector in levels.values()]
        if factors:
            by_metric += [factors.means, factors.standard_deviations, factors.pattern, factors.score_weights]
        if {len(entries) for entries in by_metric} != {
            len({metric.name for metric in self.metrics}),
            len(self.metrics),
        }:
            raise ValueError("its parameters do not match its metrics")
        widths = {len(row) for row in pca.eigenvectors}
        min_width = max(pca.component_count, pca.fit_component_count, 1)
        if len(widths) > 1 or not min_width <= min(widths) <= sum(value > 0 for value in pca.eigenvalues):
            raise ValueError("its eigenvectors do not match its eigenvalues")
        if factors:
            rows = [*factors.pattern, *factors.score_weights, *factors.correlations]
            if {len(row) for row in rows} != {len(factors.correlations)}:
                raise ValueError("its factor matrices differ in size")
        if set(adjustment.columns) != {*adjustment.level_effects, *adjustment.slopes} or (
            adjustment.slopes.keys() != adjustment.centres.keys()
        ):
            raise ValueError("its adjustment does not match its columns")
        if any(not set(quality.label_metrics) <= set(quality.metrics) for quality in self.qualities):
            raise ValueError("a quality is named after a metric that it does not have")
        return self


def read_saved_model(path: Path) -> SavedModel:
    """Read and validate the model at `path`, or raise InputError."""
    try:
        return SavedModel.model_validate_json(path.read_text("utf-8-sig", errors="replace"))
    except OSError as error:
        message = f"[analysis] model: cannot read {path}: {error.strerror}. Give the model.json of an earlier build."
        raise make_input_error("unreadable_model", message, path=str(path)) from error
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("format",) and isinstance(first["input"], int):
            message = (
                f"[analysis] model: {path} has format {first['input']}, and this release reads 1. Upgrade reporter."
            )
            raise make_input_error("unsupported_model_format", message, path=str(path)) from error
        detail = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")]))
        message = f"[analysis] model: {path} is not a model.json as a build writes it ({detail})."
        raise make_input_error("invalid_model", message, path=str(path)) from error
