"""Invented overviews."""

from dataclasses import replace

from cisift.model.overview import CauseRow, FirstMatch, FlakyRow, JobRow, Overview, RedSpell, Totals

SINCE, UNTIL = "2026-11-09T00:00:00Z", "2026-11-16T00:00:00Z"


def totals(runs, failed, **fields):
    by_origin = {"code": failed - 2 * (failed // 3), "flake": failed // 3, "infrastructure": failed // 3, "unknown": 0}
    defaults = {"since": SINCE, "until": UNTIL, "lost_seconds": 100 * failed, "failed_untimed": 0, "red_seconds": 7200}
    return {"runs": runs, "failed": failed, "failed_by": by_origin} | defaults | fields


def overview_with(text, rows=12):
    """Every field that an upload or a user can set holds `text`."""
    cause = CauseRow(
        cause="v1-52b3cc40d1e07a93",
        kind="build",
        title=text,
        blame="change",
        runs=24,
        previous_runs=2,
        jobs=[text] * 2,
        lost_seconds=5400,
        first_seen=SINCE,
        last_seen=SINCE,
    )
    red = [RedSpell("2026-11-10T00:00:00Z", "2026-11-10T02:00:00Z")]
    return Overview(
        **totals(163, 41),
        pattern=text,
        search=text,
        default_branch=text,
        previous=Totals(**totals(100, 10)),
        jobs=[JobRow(job=text, runs=40, failed=9, lost_seconds=60, red_seconds=7200, red_now=True, red=red)] * rows,
        causes=[cause, *(replace(cause, blame=blame) for blame in ("flaky", "infrastructure", "default_branch"))]
        * rows,
        cause_count=4 * rows + 3,
        flaky_tests=[FlakyRow("v1-3b26e738feea237d", text, f"{text} again", of=23, runs=5)] * rows,
        flaky_test_count=rows,
        intervals=[Totals(**totals(day, day // 2, since=f"2026-11-{day:02}T00:00:00Z")) for day in range(9, 16)],
        first_match=FirstMatch(at=SINCE, job=text, run_id=text, title=text),
    )
