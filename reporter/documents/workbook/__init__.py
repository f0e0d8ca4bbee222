"""The content of the staff's Excel workbook."""

from reporter.documents.workbook.builder import build_workbook

__all__ = ["build_workbook"]
