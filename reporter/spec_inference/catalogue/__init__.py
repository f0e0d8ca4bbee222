"""The catalogue of common tests and vendor metrics, and the matching of columns with it."""

from reporter.spec_inference.catalogue.headers import ParsedHeader, parse_header
from reporter.spec_inference.catalogue.labels import make_label, shorten_label
from reporter.spec_inference.catalogue.matching import MetricMatch, match_metric

__all__ = ["MetricMatch", "ParsedHeader", "make_label", "match_metric", "parse_header", "shorten_label"]
