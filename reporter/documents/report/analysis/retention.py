"""The section on the number of dimensions."""

from functools import partial

import pandas as pd

from reporter.documents.context import FigureFactories
from reporter.documents.model import Block, Cell, Column, Columns, Figure, Paragraph, Row, Section, Table
from reporter.documents.report.analysis.cells import INTERVAL_HEADING, format_range
from reporter.documents.report.analysis.view import PcaView
from reporter.figures import charts
from reporter.findings.retention import RuleAgreement, assess_agreement
from reporter.model.messages import Content, Message, Number, Percent, Sentences, Series, Significant
from reporter.stats.retention import NULL_QUANTILE, RetentionCriteria

_message = partial(Message, "report/how_many")
_MIN_SCREE_BARS, _MAX_SHOWN_COMPONENTS = 7, 10
_CRITERIA = ("map", "vss1", "vss2", "cv")
# An eigenvalue below this proportion of the first is rounding error.
_NEGLIGIBLE_PROPORTION = 1e-12


def list_figures(view: PcaView) -> FigureFactories:
    if not (retention := view.multivariate.retention):
        return {}
    factories = {"scree": partial(_draw_scree_plot, view, retention)}
    if retention.reduced_spectra is not None:
        factories["factor_scree"] = partial(_draw_factor_scree_plot, view, retention)
    return factories


def build_section(view: PcaView) -> Section | None:
    if not (retention := view.multivariate.retention):
        return None
    agreement = assess_agreement(retention)
    heading = _message("heading_none")
    if retention.auto:
        heading = _message("heading_close" if agreement.alternative_counts else "heading", count=retention.auto)
    blocks: list[Block] = [
        Paragraph(_summarise_rules(view, retention, agreement), "intro"),
        Columns([view.get_figures(list_figures(view), "scree"), _build_rule_table(view, retention)]),
        build_variance_table(view),
    ]
    return Section("how-many", heading, blocks, _message("short_title"))


def name_rule(rule: str) -> Message:
    return _message(f"rule_{rule}")


def _summarise_rules(view: PcaView, retention: RetentionCriteria, agreement: RuleAgreement) -> Sentences:
    spec, count, rule = view.context.spec.pca, view.components.count, view.multivariate.component_rule
    if agreement.min_count == agreement.max_count:
        rule_range = _message("rules_agree", number=agreement.max_count)
    else:
        rule_range = _message("rules_differ", minimum=agreement.min_count, maximum=agreement.max_count)
    retained = _message("none_retained")
    if count:
        percent = Percent(view.components.model.variance["cumulative"].iloc[count - 1], 1)
        retained = _message("retained" if spec.center else "retained_uncentred", count=count, percent=percent)
    source = None
    if rule == "spec":
        source = _message("count_from_spec" if count == spec.components else "count_limited_by_rank")
    elif rule != "auto":
        is_available = retention.counts_by_rule[rule] is not None
        source = _message("count_from_rule" if is_available else "rule_unavailable", rule=name_rule(rule))
    alternatives = Series(agreement.alternative_counts, style="or")
    return Sentences(
        retained,
        source,
        rule_range,
        _message("auto_sequential" if retention.auto_tests else "auto_wide"),
        alternatives.items and _message("close_call", counts=alternatives),
    )


def _build_rule_table(view: PcaView, retention: RetentionCriteria) -> list[Block]:
    requested_rule = view.multivariate.component_rule
    marked_rule = "auto" if retention.counts_by_rule.get(requested_rule) is None else requested_rule
    parameters = {
        "variance": {"percent": Percent(retention.variance_percent)},
        "parallel": {"percent": Percent(100 * NULL_QUANTILE)},
    }
    rows = [
        Row(
            [
                Cell(name_rule(rule)),
                Cell(_message(f"keeps_{rule}", **parameters.get(rule, {}))),
                Cell(Number(count, 0)),
            ],
            "strong" if rule == marked_rule else "",
        )
        for rule, count in retention.counts_by_rule.items()
    ]
    columns = [
        Column(_message("rule_heading"), "left", 33),
        Column(_message("keeps_heading"), "left"),
        Column(_message("count_heading"), width=14),
    ]
    has_dash = None in retention.counts_by_rule.values()
    return [Table(columns, rows), *([Paragraph(_message("dash_key"), "key")] if has_dash else [])]


def build_variance_table(view: PcaView) -> Table:
    """Return the leading eigenvalues, with the criteria of the retention rules for each count."""
    variance = view.components.model.variance.head(_MAX_SHOWN_COMPONENTS)
    is_negligible = variance["eigenvalue"] < _NEGLIGIBLE_PROPORTION * variance["eigenvalue"].iloc[0]
    is_plain = (is_negligible | view.options.scale).tolist()
    digits = 5 if len(variance) < _MAX_SHOWN_COMPONENTS / 2 else 3

    def format_magnitudes(values: pd.Series) -> list[Content]:
        pairs = zip(values, is_plain, strict=True)
        return [Number(value) if plain else Significant(value, digits) for value, plain in pairs]

    rows = [
        _create_row(_message("eigenvalue"), format_magnitudes(variance["eigenvalue"])),
        _create_row(_message("standard_deviation"), format_magnitudes(variance["sd"])),
        _create_row(_message("share"), [Percent(round(value, 1), 1) for value in variance["percent"]]),
    ]
    if bootstrap := view.components.bootstrap:
        limits = bootstrap.intervals.variance_percent
        ranges = {
            key: format_range(Number(lower, 0), Percent(round(upper))) for key, lower, upper in limits.itertuples()
        }
        rows.append(_create_row(INTERVAL_HEADING, [ranges.get(key) for key in variance.index], is_muted=True))
    rows.append(_create_row(_message("cumulative"), [Percent(round(value, 1), 1) for value in variance["cumulative"]]))
    if (retention := view.multivariate.retention) and len(variance) > 2:
        criteria = retention.criteria.reindex(range(1, len(variance) + 1))
        for name in (name for name in _CRITERIA if name in criteria):
            values = [None if pd.isna(value) else Number(value, 3) for value in criteria[name]]
            rows.append(_create_row(_message(f"criterion_{name}"), values, is_muted=True))
    return Table([Column(_message("component_heading"), "left", 14), *(Column(key) for key in variance.index)], rows)


def _create_row(heading: Content, values: list[Content], is_muted: bool = False) -> Row:
    return Row([Cell(heading), *(Cell(value) for value in values)], "muted" if is_muted else "")


def _draw_scree_plot(view: PcaView, retention: RetentionCriteria) -> Figure:
    context, count, percents = view.context, view.components.count, view.components.model.variance["percent"]
    counts_by_rule = {rule: number for rule, number in retention.counts_by_rule.items() if number is not None}
    needed_count = max(_MIN_SCREE_BARS, count + 1, max(counts_by_rule.values()) + 1)
    bar_count = min(len(percents), _MAX_SHOWN_COMPONENTS, needed_count)
    rule_names: dict[int, list[str]] = {}
    for rule, number in counts_by_rule.items():
        if number <= bar_count:
            label = Percent(retention.variance_percent) if rule == "variance" else _message(f"short_{rule}")
            rule_names.setdefault(number, []).append(context.format_text(label))
    # The simulated eigenvalues are those of a correlation matrix, and compare with no others.
    quantiles = retention.null_quantiles if retention.pca_spectrum is None else None
    drawing = charts.draw_scree_plot(
        percents.to_numpy()[:bar_count],
        count,
        palette=context.palette,
        format_number=context.format_number,
        title=context.format_text(_message("scree_axis" if context.spec.pca.center else "scree_axis_uncentred")),
        chance_values=None if quantiles is None else 100 * quantiles[:bar_count] / retention.spectrum.sum(),
        chance_label=context.format_text(name_rule("parallel")),
        rule_names=rule_names,
    )
    caption = Sentences(
        count and _message("scree_retained"),
        _message("scree_rules"),
        quantiles is not None and _message("scree_chance", percent=Percent(100 * NULL_QUANTILE)),
        quantiles is not None and retention.auto > (retention.parallel or 0) and _message("scree_auto_below_line"),
    )
    return Figure("scree", drawing, _message("scree_title"), caption)


def _draw_factor_scree_plot(view: PcaView, retention: RetentionCriteria) -> Figure:
    """Draw the parallel analysis of factors: the positive eigenvalues of the reduced matrix against those of noise."""
    assert retention.reduced_spectra is not None
    context, (eigenvalues, quantiles) = view.context, retention.reduced_spectra
    shown = eigenvalues[: min(_MAX_SHOWN_COMPONENTS, max(1, int((eigenvalues > 0).sum())))]
    drawing = charts.draw_scree_plot(
        shown,
        retention.parallel_factors or 0,
        palette=context.palette,
        format_number=context.format_number,
        title=context.format_text(_message("eigenvalue")),
        chance_values=quantiles,
        chance_label=context.format_text(name_rule("parallel")),
        decimals=2,
    )
    caption = _message("scree_chance", percent=Percent(100 * NULL_QUANTILE))
    return Figure("factor_scree", drawing, _message("factor_scree_title"), caption)
