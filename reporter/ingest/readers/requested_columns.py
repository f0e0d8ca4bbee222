"""The column names that a spec uses, which guide the choice of header row, sheets and parsers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from reporter.ingest.parsing.normalisation import is_pattern, matches_pattern, normalise_name
from reporter.model.attribute_columns import get_attribute_columns
from reporter.spec import ReadOptions, Spec

# A spec may use this name as a column that holds the name of each row's sheet.
SHEET_COLUMN = "Sheet"


@dataclass(frozen=True)
class RequestedColumns:
    """`text_names` and `input_names` are normalised; `metric_names` are columns or patterns as the spec has them."""

    text_names: frozenset[str] = frozenset()
    attribute_names: frozenset[str] = frozenset()
    metric_names: tuple[str, ...] = ()
    input_names: frozenset[str] = frozenset()
    # The original headers that `rename` changes, and those of them that become text columns.
    renamed_names: frozenset[str] = frozenset()
    renamed_text_names: frozenset[str] = frozenset()
    periods: tuple[str, ...] = ()
    has_split: bool = False

    @cached_property
    def names(self) -> frozenset[str]:
        return self.text_names | self._exact_metric_names | self.input_names | self.renamed_names

    @cached_property
    def _exact_metric_names(self) -> frozenset[str]:
        # A metric of a split column is named "Column (level)".
        stems = (name.rpartition(" (")[0] for name in self.metric_names if self.has_split)
        return frozenset(map(normalise_name, (*self.metric_names, *stems))) - {""}

    @cached_property
    def _patterns(self) -> list[str]:
        return list(filter(is_pattern, self.metric_names))

    def is_metric(self, header: str) -> bool:
        name = normalise_name(header)
        if name in self._exact_metric_names or name in self.input_names:
            return True
        return name not in self.text_names and any(matches_pattern(pattern, header) for pattern in self._patterns)


def list_option_columns(options: ReadOptions) -> dict[str, list[str]]:
    """Map each read option that a file may lack to the columns that it names."""
    long_columns = [options.long.metric, options.long.value] if options.long else []
    return {"date": options.date, "split": options.split, "where": list(options.where), "long": long_columns}


def get_requested_columns(spec: Spec, options: ReadOptions, formula_inputs: Sequence[str]) -> RequestedColumns:
    """Return the columns that `spec` uses in a file that is read with `options`."""
    attribute_names = [name for names in get_attribute_columns(spec).values() for name in names]
    covariates = spec.analysis.adjust if isinstance(spec.analysis.adjust, list) else []
    option_names = [name for names in list_option_columns(options).values() for name in names]
    text_names = (*options.id, options.name or "", *attribute_names, *option_names, *spec.data.recode)
    metric_names = [entry.column or key for key, entry in spec.metrics.items() if not entry.is_derived]
    divisors = [entry.per for entry in spec.metrics.values() if entry.per]
    selects_by_default = not set(spec.metrics) - set(spec.supplementary.metrics)
    return RequestedColumns(
        text_names=frozenset(map(normalise_name, text_names)) - {""},
        attribute_names=frozenset(map(normalise_name, (*attribute_names, *covariates, *spec.data.where))),
        metric_names=() if selects_by_default else tuple(dict.fromkeys(metric_names)),
        input_names=frozenset(map(normalise_name, (*divisors, *formula_inputs, *spec.supplementary.metrics))),
        renamed_names=frozenset(map(normalise_name, options.rename)),
        renamed_text_names=frozenset(
            normalise_name(old)
            for old, new in options.rename.items()
            if normalise_name(new) in map(normalise_name, text_names)
        ),
        periods=tuple(spec.data.periods),
        has_split=bool(options.split),
    )
