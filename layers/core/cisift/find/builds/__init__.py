"""Finds the lines of a console log that say why a step failed."""

from cisift.find.builds.catalog import line_rules
from cisift.find.builds.keeping import keep_best
from cisift.find.builds.scanner import BuildScanner

__all__ = ["BuildScanner", "keep_best", "line_rules"]
