"""Writes small logs, and reads them the way `cisift analyze` does."""

import io
import json
from datetime import UTC, datetime, timedelta

from cisift.find.archive import analyze
from cisift.judge.report import build_report, merge
from cisift.model.config import Config
from cisift.read.archive import Source

START = datetime(2026, 3, 2, 10, 0, tzinfo=UTC)


def zap(second, level, message, **fields):
    time = (START + timedelta(seconds=second)).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    return json.dumps({"level": level, "ts": time, "msg": message, **fields}, separators=(",", ":"))


def reconcile(second, level, message, name, attempt, **fields):
    subject = {"name": name, "namespace": "shop"}
    return zap(second, level, message, controllerKind="Cart", Cart=subject, **subject, reconcileID=attempt, **fields)


def report_of(log, name="pod.log", config=None, outcome=None):
    config = config or Config()
    data = log if isinstance(log, bytes) else ("\n".join(log) + "\n").encode()
    result = analyze([Source.from_stream(name, io.BytesIO(data))], config)
    return build_report(merge([result], config, outcome), None, config)


def findings_of(log, kind=None, **options):
    return [finding for finding in report_of(log, **options).findings if kind in (None, finding.kind)]
