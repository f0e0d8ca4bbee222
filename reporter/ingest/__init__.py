"""Data files to validated Observations, and to the Squad that is their snapshot."""

from reporter.ingest.loader import read_observations, read_squad
from reporter.ingest.readers.sources import Data

__all__ = ["Data", "read_observations", "read_squad"]
