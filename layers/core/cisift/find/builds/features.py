"""Lists the lines that may be the cause, and describes each to the ranker."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from math import log1p

from msgspec import Struct

from cisift.find.builds.catalog import VAGUE, shape_of
from cisift.find.builds.kinds import ABOUT_TESTS, CAUSES, IMMEDIATE, NAMING_TESTS, STRONG
from cisift.find.builds.prose import (
    is_advice,
    is_chatter,
    is_complaint,
    is_excuse,
    is_narration,
    is_wrapped,
    lacks_reason,
)
from cisift.find.builds.survey import ABOVE, BELOW, Survey
from cisift.find.builds.suspects import SuspectLine
from cisift.find.ci.step import Step
from cisift.match.regex import regex

_LAST_WORDS = 6
_NEARBY = 4
_MANY = 8
_SOON = 15  # lines
_SAME_REPORT = 3  # lines; an echo this close above a line is part of the same report
_METER = 3  # lines of one shape that make a progress meter
_FAR = 5000  # lines; further than this is no worse

_WEAK_TROUBLE = frozenset({"marked", "located", "mention"})
_PROVOKED = frozenset({"exception", "shell", "network", "error", "diagnostic", "resource", "crash", "tool"})

_RECORD = regex(
    rb"""\W{0,2}(?:\d{2,4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d|\d\d:\d\d:\d\d[.,]\d|[IWEF]\d{4} \d\d:|"\w+":|time=|level="""
    rb"|WebServer\] )"
)
_FATAL_WARNINGS = regex(rb"(?i)as.errors?|violation|(?:with|due to|too many|total:) (?:\d+ )?warning")
_WARNING_LEVEL = regex(rb"\bWARN(?:ING)?\b(?!: (?:DATA RACE|\w+Sanitizer))|\[W\d* |(?:^\s*|\d:? (?:- )?)[Ww]arning: ")
_CODE = regex(rb"""(?:[{;\\]|[)}\]"']\)|["'}\]],)$|^\s*(?:\} |// |if ?\(|return |const |def |import |\w+: ["'])""")
_TALLY = regex(rb"\d (?:files?|tests?|packages?|checks?)\b|[:=] +\d+$|\(\d+\):?$|\d ?(?:m?s|seconds|[kKM]i?B)\W*$")
_FILE = regex(rb"(?:^|[ '\"`])[\w.-]+/[\w./-]+\.[a-z]{1,5}\b")
_SPEAKS_OF_A_BUILD = regex(rb"(?i)compil|build|command|\bexit|\bmake\b|process|script")
_PLACE = regex(r"\s*(?:-->|┌─|╭─|╭▸|,-\[) ?\S".encode())
_BULLET = regex(r"\s*(?:[-*]|•|\d+[.):]|\[\w+\]|[MAD?]{1,2}) |\s*\S+$".encode())
_CLEAN_UP = regex(  # + dump_logs
    rb"\n\++ (?:\w+[_:])?(?:clean_?up|tear_?down|epilogue|on_(?:exit|err)|(?:dump|collect|export|print)_\w*logs)"
)
_TRACED_TEST = regex(rb"\++ (?:test|'?\[\[?'?|grep -\w*q\w*|cmp -s) ")
_WORD = regex(rb"[A-Za-z]{2}")


class LineFeatures(Struct):
    line: SuspectLine
    step: Step
    features: dict[str, float]


def describe_lines(survey: Survey) -> list[LineFeatures]:
    found = []
    for step, suspects in survey.steps.items():
        lines = {line.index: line for line in suspects.kept() if survey.kind(line.index) in CAUSES}
        at_end = last_words(survey, step, step.end) if step.has_failed and not survey.service_log else []
        at_echo = last_words(survey, step, suspects.echoes[0]) if at_end and suspects.echoes else []
        ends = [step.end, *suspects.echoes[:1]] if at_end else []
        at_task = [
            echo + down for echo in suspects.echoes[:_NEARBY] if _is_a_failed_task(survey, echo) for down in (1, 2)
        ]
        at_task = [index for index in at_task if survey.kind(index) in _WEAK_TROUBLE]
        for index in (*at_end, *at_echo, *at_task, *(index for end in ends for index in _unsought(survey, step, end))):
            is_one_of_many = survey.kind(index) in ("lint", "diagnostic") and survey.kind(index) in suspects.by_kind
            if index not in lines and not is_one_of_many and not suspects.excuses(index, survey.kind(index)):
                lines[index] = _late_suspect(survey, step, index)
        final = _final_error(survey, step, at_end)
        for index, line in sorted(lines.items()):
            features = {f"kind:{line.kind}": 1.0} | _of_step(survey, step, line) | _of_line(survey, line)
            features |= {"ends_on_another_error": final not in (None, line.kind) and _may_be_survived(step, line)}
            for name, words in (("last_words", at_end), ("before_first_echo", at_echo)):
                if index in words:
                    features[name] = 1 / (1 + words.index(index) / 2)
            found.append(LineFeatures(line, step, {name: float(value) for name, value in features.items() if value}))
    return found


def _late_suspect(survey: Survey, step: Step, index: int) -> SuspectLine:
    """A line that may be the cause only because of where it stands."""
    suspects = survey.steps[step]
    line = SuspectLine(index, survey.kind(index), shape_of(survey.logged(index)), strong_before=suspects.strong)
    if of_kind := suspects.by_kind.get(line.kind):
        line.burst, line.ordinal = of_kind.latest[-1].burst, of_kind.latest[-1].ordinal + 1
    return line


def _unsought(survey: Survey, step: Step, end: int) -> list[int]:
    """The first and the last words of trouble shortly before `end`. The scanner does not look for those."""
    known = survey.steps[step].by_kind.keys() | {"plain", "notice"}
    indexes = range(max(step.start, end - ABOVE), end + 1)
    found = [index for index in indexes if survey.kind(index) in CAUSES and survey.kind(index) not in known]
    return found[:_NEARBY] + found[_NEARBY:][-_NEARBY:]


def _final_error(survey: Survey, step: Step, at_end: Sequence[int]) -> str | None:
    """The kind of the error that a step stopped on, if no tool says after it or just before that something failed."""
    errors = [index for index in at_end[:3] if survey.kind(index) in STRONG]
    complaints = (index for index in at_end[:3] if survey.kind(index) in _WEAK_TROUBLE)
    last = errors[0] if errors else next((index for index in complaints if not lacks_reason(survey.words(index))), None)
    if last is None or step.end - last > _SOON:
        return None
    is_reported = any(survey.kind(index) in ("echo", "summary") for index in range(last - _SOON, step.end))
    return None if is_reported or _SPEAKS_OF_A_BUILD.search(survey.text(last)) else survey.kind(last)


def _may_be_survived(step: Step, line: SuspectLine) -> bool:
    return line.kind in _PROVOKED - {"resource"} and step.end - line.last_seen > ABOVE


def last_words(survey: Survey, step: Step, end: int) -> list[int]:
    """The lines up to `end` that say something of their own, last first."""
    if _TRACED_TEST.match(survey.logged(end - 1)):  # it failed without a word, and the words above are another's
        return []
    indexes = range(end, max(step.start, end - ABOVE) - 1, -1)
    spoken = [index for index in indexes if survey.kind(index) in CAUSES and _WORD.search(survey.text(index))]
    shapes = {index: shape_of(survey.logged(index)) for index in spoken if survey.kind(index) == "plain"}
    counts = Counter(shapes.values())
    spoken = [index for index in spoken if index not in shapes or counts[shapes[index]] < _METER]
    closing = takewhile(lambda index: _is_sign_off(survey, index), spoken)
    return (spoken[len(list(closing)) :] or spoken)[:_LAST_WORDS]


def _is_sign_off(survey: Survey, index: int) -> bool:
    """Whether it is what a tool says after its complaint, such as how long it took or what to try."""
    kind, words = survey.kind(index), survey.words(index)
    return (kind == "plain" and (is_narration(words) or words.endswith(":"))) or (
        kind in ("plain", "mention") and is_advice(words)
    )


def is_record(line: bytes) -> bool:
    """Whether a logger wrote the line, rather than a tool."""
    return bool(_RECORD.match(line))


def _of_step(survey: Survey, step: Step, line: SuspectLine) -> dict[str, float]:
    suspects = survey.steps[step]
    features: dict[str, float] = {
        f"step:{step.state}": 1,
        "step_survived": step.survived,
        "step_far_shorter": step.far_shorter,
        "step_aftermath": step.is_aftermath or step.cleanup,
        "step_after_failure": step.first_failure is not None and step.script is None,
        "repeats": log1p(line.repeats - 1),
        "first_of_kind": line.ordinal == 0 and line.kind in STRONG,
        "earlier_of_kind": log1p(min(line.ordinal, 20)),
        "success_follows": suspects.last_success > line.index,
        "recovered": suspects.recovered_from(line),
    }
    if not step.has_failed:
        ends = [later.end for later in survey.steps if later.has_failed and later.end > line.index]
        distance = log1p(min([_FAR, *(end - line.index for end in ends)]))
        return features | {"distance_to_end": distance, "distance_to_echo": distance}
    has_tests = "test" in suspects.by_kind or "verdict" in suspects.by_kind
    of_kind = suspects.by_kind.get(line.kind)
    distance = log1p(min(step.end - line.index, _FAR))
    position = bisect_left(suspects.echoes, line.index)
    earlier = suspects.echoes[:position]
    next_echo = suspects.echoes[position] if position < len(suspects.echoes) else step.end
    features |= _of_section(survey, step, line)
    return features | {
        "ends_a_hang": step.timed_out and (line.kind == "limit" or survey.rule(line.index).id == "cancelled"),
        "distance_to_end": distance,
        "distance_of_test": distance if line.kind in NAMING_TESTS | {"diagnostic", "crash", "lint"} else 0,
        "distance_to_echo": log1p(min(next_echo - line.index, _FAR)),
        "success_before_any_echo": line.kind not in ABOUT_TESTS and line.index < suspects.last_success < next_echo,
        "echoes_before": position > 0 and line.index - suspects.echoes[0] > _SAME_REPORT,
        "plain_after_exit": line.kind == "plain" and any(_has_just_exited(survey, echo, line) for echo in earlier[-1:]),
        "fatal_warning": line.kind in ("warning", "notice") and _warnings_are_fatal(survey, step, line),
        "strong_after": log1p(min(suspects.strong - line.strong_before, 50)),
        "many_of_kind": log1p(min(of_kind.count, 50)) if of_kind else 0,
        "later_bursts": log1p(min(of_kind.latest[-1].burst - line.burst, 20)) if of_kind else 0,
        "closing_diff": survey.rule(line.index).id == "diff" and _only_a_diff_follows(survey, step, line.index),
        "weak_among_strong": line.kind not in STRONG and suspects.strong > 0,
        "beside_failed_tests": has_tests and line.kind not in ABOUT_TESTS | NAMING_TESTS,
    }


def _of_line(survey: Survey, line: SuspectLine) -> dict[str, float]:
    index = line.index
    logged, text, words = survey.logged(index), survey.text(index), survey.words(index)
    below = list(_kinds(survey, range(index + 1, index + 12)))
    above = list(_kinds(survey, range(index - 1, index - 12, -1)))
    return {
        "record": is_record(logged),
        "under_record": index - 1 in survey.lines and is_record(survey.logged(index - 1)) and line.kind == "exception",
        "annotated": logged.startswith(b"##[error]") and line.kind != "summary",
        "vague": survey.rule(index) is VAGUE,
        "complaint": line.kind not in STRONG and line.kind != "summary" and is_complaint(words),
        "advice": line.kind not in STRONG and is_advice(words),
        "narration": is_narration(words) if line.kind == "plain" else line.kind == "mention" and is_chatter(words),
        "wrapped": line.kind not in STRONG and is_wrapped(survey.words(_printed_above(survey, index)), words),
        "first_row": line.kind not in STRONG and _is_first_row(survey, index),
        "later_row": line.kind not in STRONG and _is_later_row(survey, index),
        "code": line.kind not in STRONG and bool(_CODE.search(text)),
        "tally": line.kind in ("plain", "mention") and bool(_TALLY.search(text)),
        "names_a_file": line.kind in ("plain", "mention") and bool(_FILE.search(text)),
        "root_of_a_long_trace": text.startswith(b"Caused by: ") and _ends_a_long_trace(survey, index),
        "place_below": line.kind == "error" and bool(_PLACE.match(survey.text(index + 1))),
        "full_disk": survey.rule(index).id == "disk-full",  # nothing survives it, and no test provokes it
        "long": len(logged) > 300,
        "indented": survey.indent(index) > 0,
        "details_below": survey.indent(index + 1) > survey.indent(index),
        "bare_header": line.kind == "test" and not _has_report(survey, index, below),
        "frames_below": "frame" in below,
        "strong_below": any(kind in STRONG for kind in below),
        "strong_above": any(kind in STRONG for kind in above),
        "test_above": "test" in above,
        "summary_nearby": "summary" in above or "summary" in below,
        "passing_below": line.kind not in NAMING_TESTS and ("passed" in below or "success" in below),
        "outlived": line.kind in STRONG - ABOUT_TESTS and _goes_on(survey, index, "passed"),
        "work_resumed": line.kind in IMMEDIATE and _goes_on(survey, index, "progress"),
        "success_soon": line.kind in _PROVOKED and _goes_on_to_succeed(survey, index),
        "only_a_warning": line.kind in STRONG and line.kind != "lint" and _is_a_warning(survey, index),
        "progress_below": "progress" in below,
        "warning_nearby": not {"warning", "notice"}.isdisjoint(above + below),
        "announces_an_echo": survey.rule(index).heading and _announced(survey, index) in ("echo", "summary"),
        "of_a_failed_task": "echo" in above[:2]
        and line.kind not in STRONG
        and any(_is_a_failed_task(survey, index - up) for up in (1, 2)),
        "retry_below": "retry" in below,
        "excused": line.kind in IMMEDIATE
        and (is_excuse(words) or (above[:1] == ["plain"] and is_excuse(survey.words(index - 1)))),
    }


def _has_just_exited(survey: Survey, echo: int, line: SuspectLine) -> bool:
    """What follows a command's exit code is its caller's. Other echoes may come before the output."""
    return line.index - echo <= _SOON and echo in survey.lines and survey.rule(echo).id == "exit-code"


def _printed_above(survey: Survey, index: int) -> int:
    """A traced script shows each `echo` before its words."""
    return index - 2 if survey.logged(index - 1).startswith(b"+ echo ") else index - 1


def _is_a_warning(survey: Survey, index: int) -> bool:
    """Whether the line has that level, or is a detail under a warning sign."""
    is_under_one = survey.indent(index) > survey.indent(index - 1) and "⚠" in survey.words(index - 1)
    return is_under_one or bool(_WARNING_LEVEL.search(survey.logged(index)[:120]))


def _is_a_failed_task(survey: Survey, index: int) -> bool:
    """Gradle prints a task's output below this, and its own report much later."""
    return survey.text(index).startswith(b"> Task ") and survey.kind(index) == "echo"


def _of_section(survey: Survey, step: Step, line: SuspectLine) -> dict[str, float]:
    """What the nearest heading above says."""
    above = b"".join([b"\n", *survey.headings(max(step.start, line.index - ABOVE), line.index)])
    group = above.rpartition(b"##[endgroup]")[2].rpartition(b"\n##[group]")
    title = group[2].partition(b"\n")[0] if group[1] else b""
    return {
        "marked_group": ("❌".encode() in title) - ("✅".encode() in title),  # by a task runner such as Nx
        "in_clean_up": line.strong_before > 0 and bool(_CLEAN_UP.search(above)),
    }


def _only_a_diff_follows(survey: Survey, step: Step, index: int) -> bool:
    """As when a step ends in `git diff --exit-code`."""
    below = range(index + 1, min(step.end + 1, index + BELOW))
    return all(survey.kind(row) not in CAUSES or survey.rule(row).id == "diff" for row in below)


def _is_first_row(survey: Survey, index: int) -> bool:
    """Whether the line above announces problems, as "Errors:" and "Found 2 problems:" do."""
    above = index - 1 if survey.text(index - 1) else index - 2
    return survey.kind(above) == "summary" and survey.text(above).endswith(b":") and survey.kind(index) != "summary"


def _is_later_row(survey: Survey, index: int) -> bool:
    """Whether the line above is an entry of the same list. The first entry stands for them all."""
    bullets = [_BULLET.match(survey.text(row)) for row in (index - 1, index)]
    is_alike = survey.kind(index - 1) in (survey.kind(index), "mention") and survey.indent(index - 1) == survey.indent(
        index
    )
    return is_alike and all(bullets)


def _ends_a_long_trace(survey: Survey, index: int) -> bool:
    """Whether the exception that the line caused is too far above for one block to show both."""
    is_last = not any(survey.text(below).startswith(b"Caused by: ") for below in range(index + 1, index + BELOW))
    return is_last and all(survey.kind(above) == "frame" for above in range(index - BELOW + 1, index))


def _warnings_are_fatal(survey: Survey, step: Step, line: SuspectLine) -> bool:
    suspects = survey.steps[step]
    closing = (
        later.index
        for kind in ("summary", "tool")
        if kind in suspects.by_kind
        for later in suspects.by_kind[kind].latest
    )
    return any(index > line.index and _FATAL_WARNINGS.search(survey.text(index)) for index in closing)


def _goes_on(survey: Survey, index: int, routine: str) -> bool:
    """Whether many lines of a routine kind follow, before anything says that the step is failing."""
    count = 0
    for below in range(index + 1, index + BELOW):
        kind = survey.kind(below)
        if kind == routine:
            count += 1
        if kind in ("echo", "summary", "test", "verdict", "absent") or count == _MANY:
            break
    return count == _MANY


def _goes_on_to_succeed(survey: Survey, index: int) -> bool:
    """Whether a suite reports success just below, as it does when one of its tests provokes an error."""
    kinds = (survey.kind(below) for below in range(index + 1, index + _SOON))
    return next((kind for kind in kinds if kind in ("success", "summary", "script")), None) == "success"


def _has_report(survey: Survey, header: int, below: list[str]) -> bool:
    """Some runners print a failed test's header once as it happens, and again above the reason."""
    details = (STRONG | {"frame", "located"}) - {"test", "verdict"}
    return survey.logged(header).endswith(b":") or not details.isdisjoint(below) or survey.text(header)[:1] in b"_-"


def _announced(survey: Survey, heading: int) -> str:
    """The kind of the message under a heading, past any traceback."""
    lines = range(heading + 1, heading + BELOW)
    return next((survey.kind(index) for index in lines if survey.indent(index) <= survey.indent(heading)), "absent")


def _kinds(survey: Survey, indexes: range) -> Iterator[str]:
    return islice((kind for index in indexes if (kind := survey.kind(index)) != "blank"), _NEARBY)
