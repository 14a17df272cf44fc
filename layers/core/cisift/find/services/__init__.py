"""Findings in the logs of services: errors by cause, stalls, crashes and restarts."""

from cisift.find.services.restarts import RestartScanner, may_tell_of_restarts
from cisift.find.services.rewrites import SharedObjects
from cisift.find.services.scanner import ServiceLookout, ServiceScanner

__all__ = ["RestartScanner", "ServiceLookout", "ServiceScanner", "SharedObjects", "may_tell_of_restarts"]
