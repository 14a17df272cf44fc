"""Finds the place in the user's code that a block's message is about. Tools put it in the line, below it or above."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from cisift.find.builds.kinds import STRONG
from cisift.judge.builds.statement import Statement
from cisift.judge.builds.wording import unmarked
from cisift.match.locations import locations, repository_path
from cisift.match.regex import regex
from cisift.model.result import BuildLine, Location

_POINTER_BELOW = regex(
    r"""\s*(?: -->[ ] | [┌╭└,][─▸-] | │?\s+on\ \S*\ ?line   # rustc, Ruff; oxlint, SWC, Elixir; Terraform
             | (?:at|from|in|\#|❯|File:?|Location:|file:)\ | ┃\ +\S+:\d | \#\d+:?[ ]  # a stack frame
             | ==\d+==\ +(?:at|by)\ 0x                         # Valgrind's
             | \S+:\d+\ \(\w+\)$                               # CMake
             | \S+\.ya?ml:\d+\ Task/ | ›\ file: | \S+\.s[ac]ss\ \d+:\d+                  # Ansible; AVA; Sass
             | \S+\.\w+:\d+\S*(?:\ \+0x\w+)?$ )                # a place alone""",
    re.VERBOSE,
)
_POINTER_ABOVE = regex(
    r"""\s*(?: File\ " | In\ \S+\ line | FILE:\ | Line\ +\S+\.php | (?:ERROR|WARNING)\ in[ ]   # Python; ShellCheck; PHP
             | \w+:\ \S+\.psm?1:\d+ | At\ \S+:\d+\ char | \S+\#test_   # PowerShell; Minitest
             | \S+\.py:\d+:\ in\ \S+$                                      # pytest
             | (?:\[warn\]\ |at\ |\#\#\[group\]|>>>\ Lint\ for\ )?\S+\.\w+(?::\d+)*:?$    # a file alone, as a heading
             | ==\ \[\S+\]\ FAIL | \S+:\ +required\ from\ here    # SQLFluff; a template that GCC instantiates
             | \S+\.\w+(?::\d+)*\ \S+\ .*━ )               # Biome""",
    re.VERBOSE,
)
_LISTED_FILE = regex(
    r"\s*(?:[MAD?]{1,2} +|modified: +|[-*] |from |\[warn\] |--- a/)?\S+\.\w+:?"
)  # alone, or as git status has it
_LIBRARY_FRAME = regex(r"\b(?:javax?|jdk|sun|kotlin|scala|junit|groovy|worker\.org|org\.[a-z]\w+|spock|System)[./]")
_ROW_OF_A_FILE = regex(r"\s*(?:Line |L: +)?(\d+)(?::\d+[:\s-]|: [A-Z]| +\||  +\w)")  # ESLint's "  12:5  error"
_SPEAKS_OF_A_FILE = frozenset({"lint", "diagnostic", "located", "warning"})
_FILE_EXTENSION = regex(  # cart.py or shop/cart.tpl, but not os.path
    r"/.*\.\w+$|\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|c|cc|cpp|h|cs|php|md|ya?ml|json|s?css|toml)$"
)
_NO_PLACE = regex(
    r"""^diff\ (?: --git\ a/\S+\ b/ | current/\S+\ tidy/ ) | ^---\ (?:a|old|current)/   # the old side of a diff
      | \b[Rr]un\ \S+\.sh\b | copy\ the\ file\ \S+ | (?<=:)docstring\ of\ \S+
                                     # advice: Please run hack/update.sh
      | \[Context:\ .* | \.{3,} | \(\w+\.go:\d+:\d+s\)""",
    re.VERBOSE,
)
_FILE_AND_LINE = regex(r"File: *(\S+)\n\s*Line: *(\d+)")
_NEAR = 5  # lines
_FRAMES = 25


def location_of(statement: Statement) -> Location | None:
    return next(_places(statement), None)


def _places(statement: Statement) -> Iterator[Location]:
    message = statement.message
    if message.infrastructure:
        return
    texts = (line.text.replace(statement.label, "", 1) for line in reversed(statement.lines))
    own = [place for text in texts for place in _named_in(text)]
    yield from (place for place in own if place.line)
    above = [line.text for line in reversed(statement.above)]
    if row := _ROW_OF_A_FILE.match(unmarked(message.text)):
        heading = next((text for text in above if _POINTER_ABOVE.match(text)), "")
        yield from (Location(place.file, int(row[1])) for place in _named_in(heading))
    below = [line.text for line in _own_report(statement)]
    pointed_at = [place for text in _pointers(below) for place in _named_in(text) if place.line]
    if statement.lines[0].kind in _SPEAKS_OF_A_FILE:
        yield from pointed_at if message.kind == "diagnostic" else ()
        yield from (place for place in own if _FILE_EXTENSION.search(place.file))
    if statement.lines[0].kind in ("network", "resource", "limit", "dependency", "summary", "echo", "plain"):
        return
    if message.rule == "formatter":  # "Generated files are out of date", beside a list of them
        listed = list(takewhile(_LISTED_FILE.fullmatch, above))[::-1]
        near = (*(line.text for line in statement.below[:_NEAR]), *listed, *above[:_NEAR])
        yield from (place for text in near if _LISTED_FILE.fullmatch(text) for place in _named_in(text))
    frames = [text for text in above if text.lstrip().startswith('File "')]
    if frames and frames[0] in above[:_NEAR]:  # Python prints the innermost frame last
        callers = [text for text in frames if not re.search(r", in _?assert\w*$", text)]
        yield from (place for text in callers for place in _named_in(text) if place.line)
    yield from pointed_at
    if fields := _FILE_AND_LINE.search("\n".join([*above[:_NEAR][::-1], *below[:_NEAR]])):
        yield from _named_in(f"{fields[1]}:{fields[2]}")
    for text in above[:_NEAR]:
        if _POINTER_ABOVE.match(text):
            yield from (place for place in _named_in(text) if place.line or message.kind in _SPEAKS_OF_A_FILE)
    if message.kind == "exception":  # under a tool's own word on what it could not read
        errors = (line.text for line in statement.above[::-1][:_NEAR] if line.kind == "error")
        yield from (place for text in errors for place in _named_in(text) if place.line)


def _own_report(statement: Statement) -> Iterator[BuildLine]:
    """The lines below the message, short of the trace of a script that only noticed the failure."""
    is_raised = statement.message.kind in STRONG
    below = statement.below[:_FRAMES]
    return takewhile(lambda line: line.kind != "echo" and (is_raised or line.rule != "traceback"), below)


def _pointers(below: Sequence[str]) -> Iterator[str]:
    """The lines that point at code, if they begin soon after the message."""
    pointers = [text for text in below if _POINTER_BELOW.match(text)]
    if pointers and pointers[0] in below[: 2 * _NEAR]:
        yield from (text for text in pointers if not _LIBRARY_FRAME.search(text))


def _named_in(text: str) -> list[Location]:
    if frame := re.search(r"\) in (\S.*):line (\d+)$", text):  # .NET's, whose path may have spaces
        return [Location(repository_path(frame[1]), int(frame[2]))]
    if found := re.search(r'(?:::error\b[^:]*\bfile=|"path":")([^,:"]+)(?:.*?\bline(?:=|":)(\d+))?', text):
        text = f"{found[1]}:{found[2]}"  # a workflow command, or reviewdog's JSON
    elif found := re.search(r"(\S+\.[a-z]+)(?:: .* \(| )(\d+):\d+(?:\)$|$|  )", text):
        text = f"{found[1]}:{found[2]}"  # "cart.js: Unexpected token (12:5)", "cart.scss 12:5"
    elif found := re.search(r"\bline (\d+) of (\S+)", text):
        text = f"{found[2]}:{found[1]}"
    return list(locations(_NO_PLACE.sub(" ", unmarked(text))))
