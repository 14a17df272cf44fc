"""Finds the place in the user's code that a block's message is about. Tools put it in the line, below it or above."""

import re
from collections.abc import Iterator, Sequence

from cisift.judge.builds.statement import Statement
from cisift.judge.builds.wording import unmarked
from cisift.match.locations import locations, repository_path
from cisift.model.result import Location

_POINTER_BELOW = re.compile(
    r"""\s*(?: -->[ ] | [┌╭└,][─-] | │?\s+on\ \S+\ line   # rustc, Ruff; oxlint, SWC, Elixir; Terraform
             | (?:at|from|in|\#|❯|File:?|Location:|file:)\ | ┃\ +\S+:\d | \#\d+[ ]    # a stack frame
             | \S+\.\w+:\d+\S*(?:\ \+0x\w+)?$ )                # a place alone""",
    re.VERBOSE,
)
_POINTER_ABOVE = re.compile(
    r"""\s*(?: File\ " | In\ \S+\ line | FILE:\ | Line\ +\S+\.php | (?:ERROR|WARNING)\ in[ ]   # Python; ShellCheck; PHP
             | \w+:\ \S+\.psm?1:\d+ | At\ \S+:\d+\ char | \S+\#test_   # PowerShell; Minitest
             | (?:\[warn\]\ |at\ |\#\#\[group\]|>>>\ Lint\ for\ )?\S+\.\w+(?::\d+)*:?$    # a file alone, as a heading
             | \S+\.\w+(?::\d+)*\ \S+\ .*━ )               # Biome""",
    re.VERBOSE,
)
_LISTED_FILE = re.compile(r"\s*(?:[MAD?]{1,2} +|modified: +|[-*] |from )?\S+\.\w+:?")  # alone, or as git status has it
_LIBRARY_FRAME = re.compile(
    r"\b(?:javax?|jdk|sun|kotlin|scala|junit|groovy|worker\.org|org\.[a-z]\w+|spock|System)[./]"
)
_ROW_OF_A_FILE = re.compile(r"\s*(?:Line )?(\d+)(?::\d+:?\s| +\||  +\w)")  # ESLint's "  12:5  error"
_SPEAKS_OF_A_FILE = frozenset({"lint", "diagnostic", "located", "warning"})
_FILE_EXTENSION = re.compile(  # cart.py or shop/cart.tpl, but not os.path
    r"/.*\.\w+$|\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|c|cc|cpp|h|cs|php|md|ya?ml|json|s?css|toml)$"
)
_NO_PLACE = re.compile(
    r"""^diff\ (?: --git\ a/\S+\ b/ | current/\S+\ tidy/ )   # the old side of a diff
      | \b[Rr]un\ \S+\.sh\b                                # advice: Please run hack/update.sh
      | \[Context:\ .* | \.{3,} | \(\w+\.go:\d+:\d+s\)""",
    re.VERBOSE,
)
_NEAR = 5  # lines
_FRAMES = 25


def location_of(statement: Statement) -> Location | None:
    return next(_places(statement), None)


def _places(statement: Statement) -> Iterator[Location]:
    message = statement.message
    if message.infrastructure:
        return
    own = [place for line in reversed(statement.lines) for place in _named_in(line.text)]
    yield from (place for place in own if place.line)
    above = [line.text for line in reversed(statement.above)]
    if row := _ROW_OF_A_FILE.match(unmarked(message.text)):
        heading = next((text for text in above if _POINTER_ABOVE.match(text)), "")
        yield from (Location(place.file, int(row[1])) for place in _named_in(heading))
    if statement.lines[0].kind in _SPEAKS_OF_A_FILE:
        yield from (place for place in own if _FILE_EXTENSION.search(place.file))
    if statement.lines[0].kind in ("network", "resource", "limit", "dependency", "summary", "echo", "plain", "mention"):
        return
    if message.rule == "formatter":  # "Generated files are out of date", beside a list of them
        near = (*(line.text for line in statement.below[:_NEAR]), *above[:_NEAR])
        yield from (place for text in near if _LISTED_FILE.fullmatch(text) for place in _named_in(text))
    frames = [text for text in above if text.lstrip().startswith('File "')]
    if frames and frames[0] in above[:_NEAR]:  # Python prints the innermost frame last
        yield from (place for text in frames for place in _named_in(text) if place.line)
    below = [line.text for line in statement.below[:_FRAMES]]
    yield from (place for text in _pointers(below) for place in _named_in(text) if place.line)
    for text in above[:_NEAR]:
        if _POINTER_ABOVE.match(text):
            yield from (place for place in _named_in(text) if place.line or message.kind in _SPEAKS_OF_A_FILE)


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
    return list(locations(_NO_PLACE.sub(" ", text)))
