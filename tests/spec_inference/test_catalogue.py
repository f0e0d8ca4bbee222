"""Matching of headers and values with the catalogue."""

import numpy as np
import pytest

from reporter.spec_inference.catalogue import make_label, match_metric, parse_header
from reporter.spec_inference.catalogue.entries import load_entries
from reporter.spec_inference.catalogue.labels import MAX_LABEL_LENGTH


def match_header(text, median, cv=0.05):
    header = parse_header(text)
    values = median * (1 + cv * np.linspace(-1.35, 1.35, 21)) if cv else np.full(21, float(median))
    return match_metric(header, header.unit, values)


@pytest.mark.parametrize(
    ("header", "median", "expected"),
    [
        *[(header, median, "lower") for header, median in {
            "10m Sprint (s)": 1.8, "Sprint_30_m": 4.2, "3Cone": 7.1, "5-10-5": 4.5, "Shuttle": 4.4,
            "LANE_AGILITY_TIME": 11, "THREE_QUARTER_SPRINT": 3.3, "Women's 400m": 56, "College_100m_PR": 11,
            "run800m": 130, "4x10m shuttle run": 11, "2k row": 410, "100m freestyle": 58, "5km": 21,
            "T-Test (sec)": 9.8, "Shuttle run (s)": 10, "Flying 10m": 1.1, "COD deficit": 0.5, "Bronco": 300,
            "10-20m split": 1.3, "50 Free": 25, "110H": 14.5, "X110m.hurdle": 14.5, "m1500": 270,
            "40 Yard Dash": 4.8,
        }.items()],
        *[(header, median, "higher") for header, median in {
            "Back Squat 1RM (kg)": 140, "VO2max_ml_kg_min": 55, "Discus_Throw": 42, "VerticalJump_Pause_in": 24,
            "MAX_VERTICAL_LEAP": 33, "leftMaxForce": 380, "Max Vel": 8, "RSImodified": 0.5, "Polevault": 4.8,
            "20m Shuttle Run": 12.4, "Shuttle run (level)": 9, "YYIR1": 1800, "30-15 IFT": 19, "Plank (s)": 90,
            "pullups": 12, "Handgrip R": 48, "Peak Power / BM [W/kg]": 52, "30 s run (m)": 190, "Kniebeuge": 120,
            "Multi-stage shuttle run": 10.4, "Press-ups": 35, "Trap Bar DL": 180, "Weight throw": 17,
        }.items()],
        ("Peak Force Asymmetry (%)", 5, "zero"),
        ("L|R Peak Landing Force", -4, "zero"),
        *[(header, median, None) for header, median in {
            "Asymmetry ratio": 1, "Sprint Distance (m)": 300, "Sprint": 300, "Squat depth (cm)": 30, "Height": 180,
            "Peak Landing Force [N]": 4000, "Time to Peak Force [s]": 2, "100m points": 850, "100m": 850, "Run": 700,
            "Long jump rank": 6, "Wind 100m": 1.2, "Shots": 35, "Total Distance": 5600, "Squat RPE": 7, "Speed": 4.9,
            "Jump height loss (cm)": 2, "Vertical stiffness": 30, "Yo-Yo max HR": 195, "Bench press (s)": 2,
            "Max Deceleration": -5.5, "Agility score": 7.3,
        }.items()],
    ],
)  # fmt: skip
def test_direction_follows_words_and_values(header, median, expected):
    match = match_header(header, median)
    assert (match and match.better) == expected


def test_shuttle_run_in_tenths_is_never_assumed_to_be_a_time():
    header = parse_header("Shuttle Run")
    assert match_metric(header, "", np.linspace(9.5, 12.5, 21).round(1)).better == "higher"
    assert match_metric(header, "", np.linspace(10.5, 11.5, 21).round(1)) is None


def test_whole_numbers_are_not_seconds():
    assert match_header("Sprint", 14, cv=0) is None


def test_spread_tells_shuttle_levels_from_times():
    levels, times = match_header("Shuttle Run", 10.2, cv=0.22), match_header("Shuttle Run", 10.2, cv=0.05)
    assert (levels.better, times.better) == ("higher", "lower")
    assert levels.is_guess and times.is_guess


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("PeakPower_W_kg", "W/kg"),
        ("MeanPower_Watts_kg", "W/kg"),
        ("peak power w/kg", "W/kg"),
        ("Force_N_per_kg", "N/kg"),
        ("VO2max_ml_kg_min", "ml/kg/min"),
        ("Top_speed_km_h", "km/h"),
        ("Height_in", "in"),
        ("Sprint_10m_s", "s"),
        ("Body fat %", "%"),
        ("Beep (level)", "level"),
        ("Power_per_kg", ""),
        ("Sprint 10 m", ""),
        ("Force at 100 ms", ""),
        ("Grip (L)", ""),
        ("HR min", ""),
    ],
)
def test_unit_is_read_from_header(header, expected):
    assert parse_header(header).unit == expected


@pytest.mark.parametrize(
    "header",
    [
        *("Body Fat % (DEXA)", "Body Mass Index", "Sum of 8 skinfolds (mm)", "Ferritin (ng/mL)", "body_mass_kg"),
        *("Hb [g/dL]", "Bodyweight in Kilograms [kg]", "SMM (Skeletal Muscle Mass)", "Left arm fat mass change"),
        *("PBF", "restingHeartRate", "Serum 25(OH)D", "Sleep quality", "Körperfett", "Morning weight"),
    ],
)
def test_body_blood_and_health_are_private(header):
    assert match_header(header, 20).entry.private


@pytest.mark.parametrize("header", ["Fatigue index", "Peak Power / BM", "Weighted jump", "Squat weight", "Height"])
def test_performance_is_not_private(header):
    match = match_header(header, 60)
    assert not (match and match.entry.private)


@pytest.mark.parametrize(
    ("header", "median", "expected"),
    [
        ("Jump Height (Imp-Mom) in Inches [in]", 18, "Jump height"),
        ("Peak Relative Propulsive Power", 55, "Relative peak power"),
        ("Peak Vertical Force % (Asym) (%)", 2, "Peak force asymmetry"),
        ("leftMaxForce", 380, "Peak force (L)"),
        ("run200m", 24, "200 m"),
        ("VerticalJump_Pause_in", 24, "Vertical jump pause"),
        ("Urea", 5, "Urea"),
        ("Eccentric Deceleration Phase Duration", 200, "Ecc. decel. Phase Duration"),
    ],
)
def test_label_is_short_and_names_the_test(header, median, expected):
    assert make_label(parse_header(header), match_header(header, median)) == expected


def test_every_entry_is_consistent_and_found_by_its_label():
    for entry in load_entries():
        assert all(lowest < highest for lowest, highest in entry.ranges.values()), entry.label
        if entry.role or entry.speeds or entry.related or entry.context or entry.cv or entry.better == "zero":
            continue
        assert len(entry.label) <= MAX_LABEL_LENGTH
        unit, bounds = next(iter(entry.ranges.items()), ("", (1, 2)))
        match = match_metric(parse_header(entry.label), unit, np.linspace(*bounds, 21))
        assert match and (match.entry.label, match.better) == (entry.label, entry.better)
