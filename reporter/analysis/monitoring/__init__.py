"""Results against time, targets and norms."""

from reporter.analysis.monitoring.facade import Monitoring

__all__ = ["Monitoring"]
