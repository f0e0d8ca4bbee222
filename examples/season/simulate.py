"""Write season.csv and norms.csv for an invented squad that is tested eight times. Run it from this directory."""

import numpy as np
import pandas as pd

DATES = ["2026-01-12", "2026-02-16", "2026-03-23", "2026-04-27", "2026-06-01", "2026-07-06", "2026-08-10", "2026-09-14"]
POSITION_COUNTS = {"Defender": 10, "Midfielder": 10, "Forward": 8, "Goalkeeper": 3}
# Mean, SD between players, typical error, decimals, and loadings on speed, strength and endurance.
METRICS = {
    "10 m sprint [s]": (1.74, 0.07, 0.015, 2, (-0.85, -0.2, 0)),
    "30 m sprint [s]": (4.15, 0.16, 0.03, 2, (-0.9, 0, 0)),
    "505 agility [s]": (2.36, 0.1, 0.03, 2, (-0.75, 0, -0.1)),
    "Jump height [cm]": (39, 4.5, 1.1, 1, (0.4, 0.7, 0)),
    "Squat [kg]": (132, 18, 3, 0, (0, 0.85, -0.2)),
    "Mid-thigh pull [N]": (2900, 380, 90, 0, (0, 0.85, -0.2)),
    "Yo-Yo distance [m]": (1950, 380, 80, -1, (0.1, -0.2, 0.85)),
    "2 km run": (425, 24, 5, 0, (0, 0.2, -0.85)),
    "Left hamstring [N]": (350, 12, 5, 0, (0, 0.3, 0)),
    "Right hamstring [N]": (350, 12, 5, 0, (0, 0.3, 0)),
    "Body mass [kg]": (78, 6, 0.4, 1, (0, 0.5, -0.3)),
    "Body fat [%]": (10.5, 1.8, 0.4, 1, (-0.1, 0.2, -0.3)),
}
# The true change from a player's first level on each date, in typical errors, by player number and metric.
REAL_CHANGES = {
    # Injured after the fifth date, absent on the sixth, and on the way back since.
    (24, "Jump height [cm]"): [0, 0, 0, 0, 0, 0, -9, -6],
    (24, "30 m sprint [s]"): [0, 0, 0, 0, 0, 0, 9, 5],
    (24, "10 m sprint [s]"): [0, 0, 0, 0, 0, 0, 6, 1],
    (24, "Left hamstring [N]"): [0, 0, 0, 0, 0, 0, -14, -4],
    (20, "Yo-Yo distance [m]"): [0, 0, 0, -1.5, -3, -4.5, -6, -7.5],
    (30, "Right hamstring [N]"): [-11] * 8,
    (9, "2 km run"): [0, 0, 0, 0, 0, 0, 0, -7],
    (5, "Jump height [cm]"): [0, 0, 0, 0, 0, 0, 0, 6],
}
SQUAT_GAIN_PER_DATE = 1.3
INJURY_DATES = {24: "2026-06-20"}
ABSENCES = {(24, DATES[5]), (17, DATES[5]), (17, DATES[6]), (17, DATES[7])}
COMMENTS = {24: "We will retest your jumps on Thursday, and keep sprint volume low until then."}
MISSING_PROPORTION = 0.02


def format_cell(metric, value):
    decimals = METRICS[metric][3]
    value = round(value, decimals)
    return f"{value // 60:.0f}:{value % 60:02.0f}" if metric == "2 km run" else f"{value:.{max(decimals, 0)}f}"


rng = np.random.default_rng(11)
positions = [position for position, count in POSITION_COUNTS.items() for _ in range(count)]
qualities = rng.normal(size=(len(positions), 3))
unique_scores = rng.normal(size=(len(positions), len(METRICS)))
rows = []
for date_index, date in enumerate(DATES):
    for number, position in enumerate(positions, 1):
        row = {"Player": f"Player {number:02}", "Position": position, "Date": date}
        for metric_index, (metric, (mean, sd, error, _, loadings)) in enumerate(METRICS.items()):
            uniqueness = np.sqrt(1 - np.square(loadings).sum())
            score = qualities[number - 1] @ loadings + unique_scores[number - 1, metric_index] * uniqueness
            change = REAL_CHANGES.get((number, metric), [0] * len(DATES))[date_index]
            value = mean + sd * score + error * (change + rng.normal())
            value += SQUAT_GAIN_PER_DATE * date_index * (metric == "Squat [kg]")
            is_missing = rng.random() < MISSING_PROPORTION and number not in INJURY_DATES
            row[metric] = "" if is_missing else format_cell(metric, value)
        # The timing gates failed once.
        if (number, date) == (11, DATES[-1]):
            row["10 m sprint [s]"] = "0.00"
        row["Injured on"] = INJURY_DATES.get(number, "") if date_index > 5 else ""
        row["Comment"] = COMMENTS.get(number, "") if date == DATES[-1] else ""
        if (number, date) not in ABSENCES:
            rows.append(row | {"Email": f"player{number:02}@example.org"})
pd.DataFrame(rows).to_csv("season.csv", index=False, lineterminator="\n")

norms = [(metric, *METRICS[metric][:2], "an invented league") for metric in list(METRICS)[:8]]
pd.DataFrame(norms, columns=["metric", "mean", "sd", "label"]).to_csv("norms.csv", index=False, lineterminator="\n")
