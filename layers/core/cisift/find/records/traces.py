"""Stack traces of Go, Python, Java and Node: which lines continue a record, and which open a crash."""

import re

from cisift.find.records.record import Level, Record
from cisift.match.regex import regex

_HEAD_LINES = 150
_TAIL_LINES = 50
_LINE_BYTES = 4096

CRASH_OPENING = r"""
    panic:[ ] | fatal[ ]error:[ ]                                   # Go
  | Exception[ ]in[ ]thread[ ]" | Unhandled[ ]exception\.[ ]        # Java, .NET
  | Traceback[ ]\(most[ ]recent[ ]call[ ]last\):
  | thread[ ]'[^'\n]+' (?:[ ]\(\d+\))? [ ]panicked[ ]at             # Rust
  | \[ERROR\][ ] [\w.]+(?:Error|Exception) :[ ]                     # Python in Lambda
  | FATAL[ ]ERROR:[ ] | (?:Uncaught[ ])? [A-Za-z]*Error (?:[ ]\[\w+\])? :[ ]    # Node: TypeError [ERR_X]: ...
"""
_CRASH = regex(CRASH_OPENING.encode(), re.VERBOSE)
_ALWAYS_A_CRASH = (b"panic: ", b"fatal error: ", b"Exception in thread", b"thread '", b"FATAL ERROR: ", b"Unhandled ")
_CONTINUES = regex(
    rb"""(?x) [ \t] | [}\])>][,;]?$
    | Traceback\ \(most | Caused\ by:[ ] | During\ handling\ of[ ] | The\ above\ exception[ ] | stack\ backtrace:
    | \[stacktrace\] | \#\d++[ ][/{\[] | "\}[ ]*+$ | \S++\.rb:\d++:in[ ]                # PHP, Ruby
    | goroutine\ \d | created\ by[ ] | \[signal[ ] | runtime\ stack: | panic\( | Node\.js\ v\d
    | (?:[\w.~%@-]++/)++ [\w%-]++ \. \S++ (?:[ ][^()]*+\))? $       # example.com/shop/cart.(*Store).Save
    | [a-z]\w*+ \. (?: \(\*?\w | \w++(?:\.\w++)*+ (?:\(.*\))? $ )   # main.main()
    | (?:[\w$]++\.)*+ [\w$]* (?:Error|Exception|Throwable|Failure|Exit|Interrupt) (?:[ ]\[\w++\])? (?::|$)"""
)


def crash_record(line: bytes, after: Record | None) -> Record | None:
    """The record that `line` opens, if it is a runtime's report of a crash and not the trace of the entry before."""
    if not _CRASH.match(line):
        return None
    explains_entry = after is not None and after.level >= Level.WARNING
    if explains_entry and not line.startswith((*_ALWAYS_A_CRASH, b"[ERROR] ")):
        return None
    return Record(Level.FATAL, line.decode("utf-8", "replace").removeprefix("[ERROR] "), line, crash=True)


def continues(record: Record | None, line: bytes) -> bool:
    """Whether a line that is no entry belongs to the entry before. That is None if nobody kept it."""
    if _CONTINUES.match(line[:_LINE_BYTES].rstrip()):
        return True
    if record is None:
        return False
    if not record.trace:
        # Rust and Rails give the message on the next line.
        return record.text.startswith(b"thread '") or (record.text.startswith(b"F, [") and not record.message)
    # Python names the exception, which can be called anything, on the first line that is not indented.
    return record.trace[-1].startswith(b" ") and any(frame.startswith(b'  File "') for frame in record.trace[-5:])


def extend(record: Record, line: bytes) -> None:
    record.trace.append(line[:_LINE_BYTES].rpartition(b" ")[0] if len(line) > _LINE_BYTES else line)
    if len(record.trace) > _HEAD_LINES + _TAIL_LINES:
        del record.trace[_HEAD_LINES]
