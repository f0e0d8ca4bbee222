"""The spec's derived metrics: their formulas, the metrics that they read, and the order to compute them in."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from reporter.errors import ErrorCollector, InputIssue, make_input_error, suggest_match
from reporter.ingest.derived.formula import Formula, FormulaSyntaxError, parse_formula
from reporter.ingest.parsing.normalisation import NameIndex, is_pattern, matches_pattern
from reporter.model.observations import Observations
from reporter.spec import MetricSpec, Spec, merge_metric_specs

_ASYMMETRY_FORMULA = parse_formula("100 * (right - left) / max(abs(left), abs(right))")


@dataclass(frozen=True)
class DerivedMetric:
    """`inputs` maps each name in `formula` to the name of a metric. With `attempts` there is no formula."""

    name: str
    spec: MetricSpec
    formula: Formula | None
    inputs: Mapping[str, str]


def list_inputs(spec: Spec) -> list[str]:
    """Return every name that the derived metrics of `spec` use. Raise an InputError for invalid formulas."""
    return [name for metric in _parse_definitions(spec) for name in metric.inputs.values()]


def resolve_definitions(observations: Observations, spec: Spec) -> list[DerivedMetric]:
    """Return the derived metrics with their inputs matched to metrics, each after those that it depends on."""
    definitions = _parse_definitions(spec)
    known_names = NameIndex([*observations.metrics, *(metric.name for metric in definitions)])
    patterns = {
        key: entry
        for key, entry in spec.metrics.items()
        if is_pattern(key) and not entry.column and key not in known_names.names
    }
    empty_names = {name for name, trials in observations.trials.items() if not len(trials.value)}
    errors, resolved = ErrorCollector(), {}
    for metric in definitions:
        inputs = {variable: known_names.find(name) or name for variable, name in metric.inputs.items()}
        for name in inputs.values():
            if name not in known_names.names:
                errors.add(_make_unknown_input_issue(metric, name, known_names.names, observations))
            elif metric.formula and name in empty_names and name not in spec.metrics:
                message = f'[metrics] "{metric.name}" is computed from "{name}", which holds no numbers.'
                errors.add(InputIssue("empty_formula_input", message, metric=metric.name, input=name))
        if metric.name in observations.metrics:
            message = f'[metrics] "{metric.name}" is also the name of a metric made by split. Choose another name.'
            errors.add(InputIssue("duplicate_metric", message, metric=metric.name))
        with errors.collect():
            pattern_specs = [entry for key, entry in patterns.items() if matches_pattern(key, metric.name)]
            merged_spec = merge_metric_specs(metric.name, pattern_specs, metric.spec)
            resolved[metric.name] = DerivedMetric(metric.name, merged_spec, metric.formula, inputs)
    errors.raise_if_any()
    return _sort_by_dependency(resolved)


def _parse_definitions(spec: Spec) -> list[DerivedMetric]:
    errors, definitions = ErrorCollector(), []
    for name, entry in spec.metrics.items():
        if entry.asymmetry:
            left, right = entry.asymmetry
            definitions.append(DerivedMetric(name, entry, _ASYMMETRY_FORMULA, {"left": left, "right": right}))
        elif entry.attempts:
            definitions.append(DerivedMetric(name, entry, None, {item: item for item in entry.attempts}))
        elif entry.formula:
            try:
                formula = parse_formula(entry.formula)
            except FormulaSyntaxError as error:
                errors.add(InputIssue("invalid_formula", f'[metrics] "{name}": the formula {error}', metric=name))
            else:
                definitions.append(DerivedMetric(name, entry, formula, {item: item for item in formula.input_names}))
    errors.raise_if_any()
    return definitions


def _make_unknown_input_issue(
    metric: DerivedMetric, input_name: str, known_names: Collection[str], observations: Observations
) -> InputIssue:
    if split_names := [name for name in known_names if name.casefold().startswith(f"{input_name.casefold()} (")]:
        problem = f"which is not the whole name of one metric. {suggest_match(split_names[0], split_names)}"
    else:
        choices = [
            name
            for name in (*known_names, *observations.attributes.list_columns())
            if name not in (metric.name, input_name)
        ]
        problem = f"which is neither a metric nor a column of numbers. {suggest_match(input_name, choices)}"
    key = "asymmetry" if metric.spec.asymmetry else "formula" if metric.formula else "list of attempts"
    message = f'[metrics] "{metric.name}": the {key} uses "{input_name}", {problem}'
    return InputIssue("unknown_formula_input", message.rstrip(), metric=metric.name, input=input_name)


def _sort_by_dependency(metrics: Mapping[str, DerivedMetric]) -> list[DerivedMetric]:
    sorter = TopologicalSorter({name: metric.inputs.values() for name, metric in metrics.items()})
    try:
        return [metrics[name] for name in sorter.static_order() if name in metrics]
    except CycleError as error:
        cycle = error.args[1][::-1]
        chain = ", which uses ".join(f'"{name}"' for name in cycle[1:])
        hint = " A metric that is computed from a column needs a name of its own." if len(cycle) == 2 else ""
        message = f'[metrics] "{cycle[0]}" depends on itself in a cycle: it uses {chain}.{hint}'
        raise make_input_error("formula_cycle", message, metrics=cycle[:-1]) from None
