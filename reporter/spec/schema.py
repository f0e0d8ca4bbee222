"""Every key of the spec, with its default. docs/spec.md describes them."""

import datetime as dt
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from reporter.spec import validators
from reporter.spec.validators import Name, StringList

Better = Literal["higher", "lower", "zero"]
Trials = Literal["mean", "best", "last"]
Current = Literal["latest", "mean", "best"]
Audience = Literal["report", "profile"]
Rotation = Literal["oblimin", "varimax", "promax", "quartimax", "geomin", "none"]
Part = Literal["summary", "squad", "analysis", "methods"]
Side = Literal["left", "right"]
Transform = Literal["log"]
Correlation = Literal["pearson", "spearman", "polychoric"]
PdfEngine = Literal["auto", "weasyprint", "plutoprint"]
Provider = Literal["smtp", "microsoft"]
# The keys of a metric that control how its cells are read, which a derived metric does not have.
_CELL_KEYS = ("column", "per", "file", "trials", "missing", "valid")
_WRAP_STRING = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)


class SpecModel(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class LongFormat(SpecModel):
    metric: str
    value: str


class ReadOptions(SpecModel):
    """The keys that control how one file is read."""

    id: StringList = []
    name: str | None = None
    date: StringList = Field(default=[], max_length=2)
    trials: Trials | None = None
    where: dict[str, StringList] = {}
    unreadable: Literal["stop", "skip"] = "stop"
    long: LongFormat | None = None
    split: StringList = []
    rename: dict[str, str] = {}
    sheet: StringList = []
    encoding: validators.Encoding | None = None
    decimal: Literal[",", "."] | None = None
    date_order: Literal["day-first", "month-first"] | None = None


class FileSpec(ReadOptions):
    roster: bool = False


class DataSpec(ReadOptions):
    group: StringList = []
    since: validators.Since | None = None
    until: validators.Until | None = None
    current: Current = "latest"
    gaps: Literal["impute", "drop"] = "impute"
    athlete_weight: str | None = None
    periods: StringList = []
    aliases: validators.Aliases = {}
    recode: dict[Name, validators.Recoding] = {}


class MetricSpec(SpecModel):
    better: Better | None = None
    unit: str | None = None
    label: str | None = None
    quality: str | None = None
    valid: validators.Range | None = None
    weight: validators.PositiveFloat = 1.0
    typical_error: validators.TypicalError | None = None
    trials: Trials | None = None
    current: Current | None = None
    column: str | None = None
    per: str | None = None
    file: str | None = None
    show: Annotated[list[Audience], _WRAP_STRING] = ["report", "profile"]
    target: validators.Target | None = None
    limit: validators.Limit | None = None
    missing: validators.Placeholders = []
    transform: Transform | None = None
    formula: Name | None = None
    asymmetry: validators.MetricPair | None = None
    attempts: StringList = []
    positive_side: Side | None = None

    @property
    def is_derived(self) -> bool:
        return bool(self.formula or self.asymmetry or self.attempts)

    @model_validator(mode="before")
    @classmethod
    def _add_asymmetry_defaults(cls, keys: Any) -> Any:
        is_asymmetry = isinstance(keys, Mapping) and (keys.get("asymmetry") or keys.get("positive_side"))
        if not is_asymmetry:
            return keys
        return {"better": "zero", **({"unit": "%"} if keys.get("asymmetry") else {}), **keys}

    @model_validator(mode="after")
    def _validate_source(self) -> Self:
        if len(source_keys := [key for key in ("formula", "asymmetry", "attempts") if getattr(self, key)]) > 1:
            raise ValueError(f"cannot have both {source_keys[0]} and {source_keys[1]}")
        if self.asymmetry and self.positive_side:
            raise ValueError("cannot have positive_side, since asymmetry names the sides: left, then right")
        if (self.asymmetry or self.positive_side) and self.better != "zero":
            raise ValueError(f'cannot have better = "{self.better}": an asymmetry has better = "zero"')
        cell_keys = (key for key in _CELL_KEYS if getattr(self, key) and not (key == "trials" and self.attempts))
        if self.is_derived and (key := next(cell_keys, None)):
            raise ValueError(f"is computed from other metrics, so it cannot have {key}. Set {key} on its inputs")
        return self

    @model_validator(mode="after")
    def _validate_direction(self) -> Self:
        if self.better and isinstance(self.limit, tuple):
            raise ValueError(
                f'needs limit as one number, the worst acceptable result, since better = "{self.better}". '
                "A range is for a metric without better"
            )
        if self.better != "zero":
            return self
        if isinstance(self.typical_error, str):
            raise ValueError('needs typical_error as a number in its own unit, such as 2, since better = "zero"')
        if self.transform:
            raise ValueError('cannot have transform = "log", since better = "zero" allows results of either sign')
        targets = self.target.values() if isinstance(self.target, dict) else [self.target]
        if any(isinstance(threshold, float) and threshold < 0 for threshold in (self.limit, *targets)):
            raise ValueError('needs target and limit as distances from zero, such as 10, since better = "zero"')
        return self


class SupplementarySpec(SpecModel):
    metrics: StringList = []
    categories: StringList = []
    athletes: StringList = []


class AnalysisSpec(SpecModel):
    adjust: validators.Adjust = "auto"
    correlation: Correlation = "pearson"
    model: validators.SpecPath | None = None


class PcaSpec(SpecModel):
    components: validators.ComponentCount = "auto"
    scale: bool = True
    center: bool = True
    rotation: Rotation = "none"
    names: dict[str, str] = {}


class FactorSpec(SpecModel):
    count: validators.FactorCount = "auto"
    method: Literal["minres", "ml", "pa"] = "minres"
    rotation: Rotation = "oblimin"
    normalize: bool | None = None
    scores: Literal["regression", "bartlett", "tenberge"] = "regression"
    cut: float = Field(default=0.3, ge=0, le=1)
    names: dict[str, str] = {}


class BaselineColumn(SpecModel):
    """A column that holds each athlete's reference date, such as the date of an injury."""

    column: Name


class ProfileSpec(SpecModel):
    compare: Literal["group", "all"] = "group"
    min_group: int = Field(default=5, ge=1)
    baseline: int | str | dt.date | BaselineColumn = "rolling"
    overall: bool = True
    norms: validators.SpecPath | None = None
    comment: Name | None = None
    language: Name | None = None

    @field_validator("baseline", mode="before")
    @classmethod
    def _validate_baseline(cls, value: Any) -> Any:
        if isinstance(value, Mapping | BaselineColumn):
            return BaselineColumn.model_validate(value)
        return validators.make_date_validator("rolling", "previous", "first", "best")(value)


class ReportSpec(SpecModel):
    parts: Annotated[list[Part], _WRAP_STRING] = Field(
        default=["summary", "squad", "analysis", "methods"], min_length=1
    )
    logo: validators.SpecPath | None = None
    colour: validators.Colour = "#0b6e8a"
    paper: Literal["a4", "letter"] = "a4"
    templates: validators.SpecPath | None = None
    split_by: Name | None = None
    comment: str | None = None
    combined_pdf: bool = False
    pdf_engine: PdfEngine = "auto"


class EmailSpec(SpecModel):
    sender: str | None = Field(default=None, alias="from")
    address: str | None = None
    staff: StringList = []
    subject: str | None = None
    message: str | None = None
    server: str | None = None
    security: Literal["starttls", "tls", "none"] = "starttls"
    user: str | None = None
    per_minute: validators.PositiveFloat | None = None
    group_staff: dict[Name, StringList] = {}
    provider: Provider = "smtp"
    client_id: Name | None = None
    tenant: validators.Tenant | None = None

    @model_validator(mode="after")
    def _validate_provider(self) -> Self:
        if self.provider == "microsoft" and not self.client_id:
            raise ValueError('needs client_id, the ID of the registered application, since provider = "microsoft"')
        if self.provider != "microsoft" and (self.client_id or self.tenant):
            raise ValueError('needs provider = "microsoft" to use client_id and tenant')
        return self


class Spec(SpecModel):
    title: str | None = Field(default=None, coerce_numbers_to_str=True)
    language: Name = "en"
    translations: dict[Name, dict[Name, Name]] = {}
    data: DataSpec = Field(default_factory=DataSpec)
    files: dict[str, FileSpec] = {}
    metrics: dict[str, MetricSpec] = {}
    supplementary: SupplementarySpec = Field(default_factory=SupplementarySpec)
    analysis: AnalysisSpec = Field(default_factory=AnalysisSpec)
    pca: PcaSpec = Field(default_factory=PcaSpec)
    factors: FactorSpec = Field(default_factory=FactorSpec)
    profiles: ProfileSpec = Field(default_factory=ProfileSpec)
    report: ReportSpec = Field(default_factory=ReportSpec)
    email: EmailSpec = Field(default_factory=EmailSpec)

    @model_validator(mode="after")
    def _validate_group_staff(self) -> Self:
        if self.email.group_staff and not self.report.split_by:
            raise ValueError("[email] group_staff needs [report] split_by, the column whose values it lists")
        return self
