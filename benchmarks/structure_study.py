"""Measures adjustment for groups, recovery of qualities, withholding, model fit and χ² tests on simulated squads."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import reporter
from reporter.analysis.session import AnalysisSession
from reporter.spec import load_spec

POOLED_SPEC = load_spec({"analysis": {"adjust": []}})
GROUP_DESIGNS = {
    "Two groups of 15, 2 SD apart": {"sizes": (15, 15), "distance": 2},
    "Two groups of 15, 0.7 SD apart": {"sizes": (15, 15), "distance": 0.7},
    "Three groups of 5": {"sizes": (5, 5, 5), "distance": 2},
    "Groups of 40, 12 and 4": {"sizes": (40, 12, 4), "distance": 1.5},
    "Groups of 14, 12 and 2": {"sizes": (14, 12, 2), "distance": 3},
    "Two groups of 20, one 1.8 times as variable": {"sizes": (20, 20), "distance": 2, "spread_ratio": 1.8},
    "Three groups of 12, skewed, 15% missing": {"sizes": (12, 12, 12), "distance": 2, "skew": 0.5, "missing": 0.15},
    "Two groups of 15 that do not differ": {"sizes": (15, 15), "distance": 0},
}
CHI2_DESIGNS = {
    "40 athletes, 15% missing": (40, 0.15, "pearson"),
    "200 athletes, 30% missing": (200, 0.3, "pearson"),
    "150 athletes, polychoric": (150, 0, "polychoric"),
}
QUALITY_DESIGNS = [(12, (3, 3)), (12, (3, 3, 3)), (25, (4, 4)), (25, (6, 2, 2)), (30, (6, 4)), (40, (3, 3, 3))]


def make_frame(values, **columns):
    frame = pd.DataFrame(values, columns=[f"Test {number}" for number in range(1, values.shape[1] + 1)])
    return frame.assign(Athlete=[f"Athlete {number}" for number in range(len(values))], **columns)


def create_session(frame, *, hidden=(), **sections):
    metrics = {
        name: {"better": "higher", "valid": [-1e9, 1e9], **({"show": ["profile"]} if name in hidden else {})}
        for name in frame.filter(like="Test ")
    }
    data = {"id": "Athlete", **({"group": "Group"} if "Group" in frame else {})}
    return reporter.analyse(frame, {"data": data, "metrics": metrics, **sections})._session


def draw_grouped_noise(rng, sizes, distance, spread_ratio=1.0, skew=0.0, missing=0.0):
    """Return nine uncorrelated metrics, on each of which the extreme groups are about `distance` SD apart."""
    groups = np.repeat(np.arange(len(sizes)), sizes)
    positions = groups[:, None] / (len(sizes) - 1)
    noise = rng.normal(size=(len(groups), 9))
    noise = np.expm1(skew * noise) / skew if skew else noise
    values = noise * spread_ratio**positions + positions * distance * rng.uniform(0.5, 1.5, 9)
    values[rng.random(values.shape) < missing] = np.nan
    return make_frame(50 + 5 * values, Group=[f"Group {group}" for group in groups])


def draw_qualities(rng, athlete_count, metric_counts, loadings=None):
    """Return metrics that load 0.6 to 0.9 on qualities correlated 0.3, with `metric_counts` in each."""
    memberships = np.repeat(np.arange(len(metric_counts)), metric_counts)
    latent = 0.3**0.5 * rng.normal(size=(athlete_count, 1)) + 0.7**0.5 * rng.normal(
        size=(athlete_count, len(metric_counts))
    )
    loadings = rng.uniform(0.6, 0.9, len(memberships)) if loadings is None else loadings
    noise = rng.normal(size=(athlete_count, len(memberships)))
    return 50 + 5 * (latent[:, memberships] * loadings + noise * np.sqrt(1 - loadings**2))


def print_row(label, outcomes):
    print(f"| {label} | {' | '.join(f'{100 * rate:.1f}%' for rate in np.mean(outcomes, axis=0))} |", flush=True)


def study_groups(rng, squad_count):
    print("| Squad | Adjusted | Pattern | Pattern with `adjust = []` |\n| --- | --- | --- | --- |")
    for label, design in GROUP_DESIGNS.items():
        outcomes = []
        for _ in range(squad_count):
            session = create_session(draw_grouped_noise(rng, **design))
            default, pooled = session.multivariate, AnalysisSession(session.squad, POOLED_SPEC).multivariate
            is_adjusted = bool(default.preprocessing.adjusted_columns)
            outcomes.append((is_adjusted, default.retention.auto > 0, pooled.retention.auto > 0))
        print_row(label, outcomes)


def study_qualities(rng, squad_count):
    print("| Athletes | Tests in each quality | Any quality | All recovered | Mixed |\n| --- | --- | --- | --- | --- |")
    for athlete_count, metric_counts in QUALITY_DESIGNS:
        memberships, outcomes = np.repeat(np.arange(len(metric_counts)), metric_counts), []
        for _ in range(squad_count):
            session = create_session(make_frame(draw_qualities(rng, athlete_count, metric_counts)))
            planted = dict(zip(session.squad.metrics, memberships, strict=True))
            labels = [{planted[metric.name] for metric in quality.label_metrics} for quality in session.qualities]
            is_recovered = sorted(map(sorted, labels)) == [[index] for index in range(len(metric_counts))]
            outcomes.append((bool(labels), is_recovered, any(len(label) > 1 for label in labels)))
        print_row(f"{athlete_count} | {', '.join(map(str, metric_counts))}", outcomes)


def study_withholding(rng, squad_count):
    print("| Athletes | Unrelated | In a quality | Ratio of two others |\n| --- | --- | --- | --- |")
    for athlete_count in (6, 12, 25, 100):
        outcomes = []
        for _ in range(squad_count):
            values = draw_qualities(rng, athlete_count, (3, 3, 3)).round(1)
            unrelated, ratio = rng.normal(50, 5, athlete_count), (50 * values[:, 0] / values[:, 3]).round(1)
            tables = (np.column_stack([unrelated, values]), values, np.column_stack([ratio, values]))
            outcomes.append(
                [bool(create_session(make_frame(table), hidden=["Test 1"]).disclosure.withheld) for table in tables]
            )
        print_row(athlete_count, outcomes)


def study_model_fit(rng, squad_count):
    print("| Fitted on | Scored | Same population | No structure | One test 2 SD up |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "model.json"
        for training_count, scored_count in ((15, 15), (40, 1), (40, 20), (200, 200)):
            outcomes = []
            for _ in range(squad_count):
                values = draw_qualities(rng, training_count + scored_count, (3, 3, 3))
                path.write_text(create_session(make_frame(values[:training_count])).serialise_model())
                new = values[training_count:]
                tables = (new, rng.normal(50, 5, new.shape), new + 10 * (np.arange(9) == 0))
                sessions = (create_session(make_frame(table), analysis={"model": path}) for table in tables)
                outcomes.append([session.model_fit.is_poor for session in sessions])
            print_row(f"{training_count} | {scored_count}", outcomes)


def study_chi2(rng, squad_count):
    print("| Squad | Bartlett, in noise | Scaled | Model χ², if true | Scaled |\n| --- | --- | --- | --- | --- |")
    for label, (athlete_count, missing, correlation) in CHI2_DESIGNS.items():
        outcomes = []
        for _ in range(squad_count):
            analyses = []
            for values in (rng.normal(50, 5, (athlete_count, 8)), draw_qualities(rng, athlete_count, (4, 4))):
                frame = make_frame(np.digitize(values, [48, 53, 57]) + 1.0 if correlation == "polychoric" else values)
                frame.iloc[:, :8] = frame.iloc[:, :8].mask(rng.random(values.shape) < missing)
                session = create_session(frame, factors={"count": 2}, analysis={"correlation": correlation})
                analyses.append(session.multivariate)
            adequacy, factors = analyses[0].adequacy, analyses[1].factors
            p_values = [adequacy.p_value, adequacy.scaled_p_value, factors.result.fit["p"], factors.scaled_fit["p"]]
            outcomes.append(np.less(p_values, 0.05))
        print_row(label, outcomes)


if __name__ == "__main__":
    studies = {
        "groups": study_groups,
        "qualities": study_qualities,
        "withholding": study_withholding,
        "fit": study_model_fit,
        "chi2": study_chi2,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--squads", type=int, default=300, help="the number of squads for each row")
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--only", choices=studies)
    options = parser.parse_args()
    with threadpool_limits(1):
        for index, (name, study) in enumerate(studies.items()):
            if options.only in (None, name):
                study(np.random.default_rng([options.seed, index]), options.squads)
                print()
