"""Findings in the logs of services: errors by cause, stalls, crashes and restarts."""

from cisift.find.services.restarts import RestartScanner
from cisift.find.services.scanner import ServiceScanner

__all__ = ["RestartScanner", "ServiceScanner"]
