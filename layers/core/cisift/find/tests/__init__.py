"""Test results: how many passed, and why each of the others did not."""

from cisift.find.tests.collector import TestCollector
from cisift.find.tests.detection import is_junit

__all__ = ["TestCollector", "is_junit"]
