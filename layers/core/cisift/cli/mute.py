"""`cisift mute`: folds one finding of a job until a date."""

import argparse
from datetime import UTC, date, datetime, time, timedelta

from cisift.cli.job_history import check_job, open_history
from cisift.cli.stack_options import add_stack_options, connect
from cisift.judge.trends import resolve_fingerprint
from cisift.match.masks import short_fingerprint
from cisift.match.redaction import redact
from cisift.model.errors import UsageError
from cisift.model.history import Mute
from cisift.present.render.terminal import inert

_DEFAULT_DAYS = 30
_MOST_DAYS = 366
_LONGEST_REASON = 200
_RUNS_SEARCHED = 500


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("job", metavar="JOB")
    parser.add_argument("fingerprint", metavar="FINGERPRINT", help="of a finding or of a cause, such as v1-9f31c2d0")
    parser.add_argument("--reason", required=True, help="shown wherever the finding is folded")
    expiry = parser.add_mutually_exclusive_group()
    expiry.add_argument("--days", type=int, default=_DEFAULT_DAYS, metavar="N", help="how long (default: %(default)s)")
    expiry.add_argument("--until", metavar="DATE", help="its last day in UTC, as 2027-01-31")
    add_stack_options(parser)


def run(arguments: argparse.Namespace) -> int:
    reason = " ".join(redact(arguments.reason).split())
    if not 0 < len(reason) <= _LONGEST_REASON:
        raise UsageError(f"--reason must have from 1 to {_LONGEST_REASON} characters")
    expires_at = _expiry(arguments.days, arguments.until).strftime("%Y-%m-%dT%H:%M:%SZ")
    with connect(arguments) as stack:
        store = open_history(stack)
        check_job(store, arguments.job)
        runs = store.runs(arguments.job, limit=_RUNS_SEARCHED)
        titles = {mute.fingerprint: "" for mute in store.mutes(arguments.job)}
        titles |= {each.fingerprint: each.title for summary in reversed(runs) for each in summary.occurrences}
        titles |= {
            each.cause: each.cause_title or titles.get(each.cause) or each.title
            for summary in reversed(runs)
            for each in reversed(summary.occurrences)
            if each.cause and each.cause != each.fingerprint
        }
        where = f"the last {len(runs)} runs of {arguments.job}"
        fingerprint = resolve_fingerprint(arguments.fingerprint, titles, where)
        store.mute(arguments.job, Mute(fingerprint, reason, expires_at))
    done = f"Muted {short_fingerprint(fingerprint)} in {arguments.job} until {expires_at[:10]}: {titles[fingerprint]}"
    print(inert(done.removesuffix(": ")))
    return 0


def _expiry(days: int, until: str | None) -> datetime:
    now = datetime.now(UTC)
    if until is None:
        if not 1 <= days <= _MOST_DAYS:
            raise UsageError(f"--days must be from 1 to {_MOST_DAYS}")
        return now + timedelta(days=days)
    try:
        last_day = date.fromisoformat(until)
    except ValueError:
        raise UsageError(f"--until should be a date such as 2027-01-31, not '{until}'") from None
    if not 0 <= (last_day - now.date()).days <= _MOST_DAYS:
        raise UsageError(f"--until must be from today to {_MOST_DAYS} days ahead")
    return datetime.combine(last_day, time.max, UTC)
