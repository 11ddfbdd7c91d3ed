"""The explorer: one HTML page that holds its script, its style and its part of a model."""

from strudel.show.report.page import CONCEPTS, TOP, write_report

__all__ = ["CONCEPTS", "TOP", "write_report"]
