"""The works that the methods can cite. Bibliographic data is the same in every language."""

from typing import NamedTuple


class Reference(NamedTuple):
    citation: str
    entry: str


REFERENCES = {
    "nest": Reference(
        "Achim 2017",
        "Achim, A. (2017). Testing the number of required dimensions in exploratory factor analysis. "
        "The Quantitative Methods for Psychology, 13(1), 64–74.",
    ),
    "empirical_kaiser": Reference(
        "Braeken & van Assen 2017",
        "Braeken, J., & van Assen, M. A. L. M. (2017). An empirical Kaiser criterion. "
        "Psychological Methods, 22(3), 450–466.",
    ),
    "typical_error": Reference(
        "Hopkins 2000",
        "Hopkins, W. G. (2000). Measures of reliability in sports medicine and science. Sports Medicine, 30(1), 1–15.",
    ),
    "parallel_analysis": Reference(
        "Horn 1965",
        "Horn, J. L. (1965). A rationale and test for the number of factors in factor analysis. "
        "Psychometrika, 30(2), 179–185.",
    ),
    "imputation": Reference(
        "Josse & Husson 2012",
        "Josse, J., & Husson, F. (2012). Handling missing values in exploratory multivariate data analysis methods. "
        "Journal de la Société Française de Statistique, 153(2), 79–99.",
    ),
    "factominer": Reference(
        "Lê, Josse & Husson 2008",
        "Lê, S., Josse, J., & Husson, F. (2008). FactoMineR: an R package for multivariate analysis. "
        "Journal of Statistical Software, 25(1), 1–18.",
    ),
    "principal_variables": Reference(
        "McCabe 1984", "McCabe, G. P. (1984). Principal variables. Technometrics, 26(2), 137–144."
    ),
    "omega": Reference("McDonald 1999", "McDonald, R. P. (1999). Test theory: a unified treatment. Erlbaum."),
    "polychoric": Reference(
        "Olsson 1979",
        "Olsson, U. (1979). Maximum likelihood estimation of the polychoric correlation coefficient. "
        "Psychometrika, 44(4), 443–460.",
    ),
    "psych": Reference(
        "Revelle 2025",
        "Revelle, W. (2025). psych: Procedures for psychological, psychometric, and personality research. "
        "R package 2.5.6.",
    ),
    "vss": Reference(
        "Revelle & Rocklin 1979",
        "Revelle, W., & Rocklin, T. (1979). Very simple structure. Multivariate Behavioral Research, 14(4), 403–414.",
    ),
    "icc": Reference(
        "Shrout & Fleiss 1979",
        "Shrout, P. E., & Fleiss, J. L. (1979). Intraclass correlations: uses in assessing rater reliability. "
        "Psychological Bulletin, 86(2), 420–428.",
    ),
    "gap_statistic": Reference(
        "Tibshirani, Walther & Hastie 2001",
        "Tibshirani, R., Walther, G., & Hastie, T. (2001). Estimating the number of clusters in a data set via the "
        "gap statistic. Journal of the Royal Statistical Society B, 63(2), 411–423.",
    ),
    "map": Reference(
        "Velicer 1976",
        "Velicer, W. F. (1976). Determining the number of components from the matrix of partial correlations. "
        "Psychometrika, 41(3), 321–327.",
    ),
}


class Bibliography:
    """Collects the works that one document cites."""

    def __init__(self) -> None:
        self._keys: set[str] = set()

    def cite(self, key: str) -> str:
        """Record the work `key` of REFERENCES, and return its in-text citation."""
        self._keys.add(key)
        return REFERENCES[key].citation

    def list_entries(self) -> list[str]:
        return sorted(REFERENCES[key].entry for key in self._keys)
