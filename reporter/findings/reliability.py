"""How consistently the metrics of each quality measure it."""

import math
from dataclasses import dataclass
from typing import Literal

from reporter.analysis.qualities import Quality
from reporter.analysis.session import AnalysisSession

type ConsistencyGrade = Literal["good", "acceptable", "low"]

MIN_OMEGA_BY_GRADE: dict[ConsistencyGrade, float] = {"good": 0.8, "acceptable": 0.7}


@dataclass(frozen=True)
class QualityConsistency:
    quality: Quality
    alpha: float
    omega: float

    @property
    def grade(self) -> ConsistencyGrade:
        return next((grade for grade, minimum in MIN_OMEGA_BY_GRADE.items() if self.omega >= minimum), "low")


def list_quality_consistencies(session: AnalysisSession) -> list[QualityConsistency]:
    """Return the qualities for which alpha and omega are defined."""
    coefficients = session.quality_reliability.reindex([quality.key for quality in session.qualities])
    return [
        QualityConsistency(quality, alpha, omega)
        for quality, alpha, omega in zip(session.qualities, coefficients["alpha"], coefficients["omega"], strict=True)
        if math.isfinite(alpha + omega)
    ]
