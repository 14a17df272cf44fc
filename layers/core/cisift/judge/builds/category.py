"""Sorts a build's cause into a category: by its rule or kind if that tells, or else by its words and its step."""

import re
from collections.abc import Iterator

from cisift.find.builds.catalog import rule_named
from cisift.judge.builds.running import running_test
from cisift.judge.builds.statement import Statement
from cisift.match.regex import regex
from cisift.model.result import BuildLine, Category

_OF_KIND: dict[str, Category] = {
    "resource": "resource",
    "limit": "timeout",
    "network": "network",
    "dependency": "dependency",
    "lint": "lint",
    "warning": "lint",
    "diagnostic": "compile",
    "assertion": "test",
}
_OF_TITLE: dict[Category, str] = {
    "policy": r"""\b(?:PR|pull\ request|merge\ request|commit)(?:'s)?
                  \ (?:title|message|description|body|must|should|is|has|needs)   # The PR title is too long
        | \blabels?\b | change\ ?log | changeset | release\ note | sign(?:ed)?-?off | \bDCO\b | \bCLA\b | milestone
        | conventional\ commit | link(?:ed)?\ (?:an\ )?issue | approv(?:al|ed) | licen[sc]e\ (?:header|type)""",
    "permission": r"""permission | \bdenied | unauthori[sz]ed | forbidden(?!\ ?API|\ method) | credential | authenticat
        | not\ authori | not\ permitted
        | (?:_|--|(?:access|auth\w*|api|github|npm|no|invalid|missing)\ )token | token\ (?:is|has|was|req|not|exp)
        | secret | api.?key | password | \b40[13]\b""",
    "compile": r"""SyntaxError | IndentationError | (?:cannot|failed\ to|could\ not)\ compile | compilation\ [fe]
        | (?:exist\ on|assignable\ to)\ type | parse\ failed | undefined\ (?:variable|mixin) | import\ cycle
        | LinkingError | error\ compiling""",
    "dependency": r"""ModuleNotFound | No\ module\ named | Cannot\ find\ (?:module|package)
        | (?<!circular\ )dependenc(?:y|ies)(?!\ failed) | vulnerabilit | lock\ ?file | \bgo\.(?:mod|sum)
        | required\ class\ was\ missing | required\ package | requires\ (?:rustc|node|go|python)""",
    "timeout": r"\btimed?\ ?out | TimeoutE | deadline",
    "lint": r"""\blint | format(?:ted|ting) | fmt\b | spell | \btypos?\b | coverage | ^git\ diff | broken\ link
        | checkstyle | violation | unused | alphabetical | whitespace | newline | undocumented | budget
        | forbidden\ API | API\ (?:check|report) | out\ of\ (?:date|sync) | circular\ dep
        | dead\ link""",
}
_OF_STEP: dict[Category, str] = {
    "policy": r"semantic-pull | pr-title | commitlint | label | changelog | danger | \bdco\b | \bcla\b",
    "lint": r"""lint | clippy | zizmor | \btidy | fmt | format | prettier | pre-commit | ruff | flake8 | \bblack\b
        | mypy | pyright | spell | typos | style | rubocop | \bvet\b | biome | git\ (?:diff|status) | type-?check
        | i18n""",
    "test": r"\btest | [a-z](?<!la)test | rspec | \be2e | \btox\b | jest | cypress | playwright | mocha | \bava\b",
    "dependency": r"(?:npm|yarn|pip3?|poetry|uv|bundle|composer|apt-get|mod)\ (?:ci|install|sync|download|add) | audit",
    "setup": r"setup | checkout | install | configure",
}
_FOLDERS = regex(r"(?:[\w.-]++/)++(?:[\w-]++(?!\.))?")  # third_party/fmt says nothing of formatting
_VALIDATES = regex(r"^(?!(?:\./)?(?:mvn|gradle|cargo)).*(?:check(?!out|sum)|validat|verify)")  # scripts/check-links.sh
_BUILDS = regex(r"build|compile")
_NOT_THE_TOOL = regex(r" -\S+|^(?:[\w.-]++/){2,}(?=[\w.-]+@)")  # -Dcheckstyle.skip; the folders of an action
_LINTS_OF_A_COMPILER = regex(
    r"-D warnings|clippy|-warnings-as-errors|#\[deny|-D [a-z-]+` implied|\[(?:[a-z]+-)+[a-z]+\]$"
)
_TEST_FRAME = regex(r"^\s+at .*(?:Tests?|Spec)\.\w+:\d")
_NOT_THERE = regex(
    r"""not\ found | no\ such | unknown\ revision | not\ (?:set|installed) | missing | \brequired | config
      | (?:n[o']t|unable\ to)\ (?:find|exist)""",
    re.VERBOSE | re.IGNORECASE,
)


def category_of(statement: Statement, title: str, fault: BuildLine | None) -> Category:
    if fault and not statement.is_time_out:
        return rule_named(fault.rule).category or _OF_KIND.get(fault.kind, "network")
    return next(_categories(statement, title), "other")


def _categories(statement: Statement, title: str) -> Iterator[Category]:
    """Every category that something speaks for, surest first."""
    block, message, first = statement.block, statement.message, statement.lines[0]
    of_step = list(_matching(_OF_STEP, _NOT_THE_TOOL.sub("", block.step_name or "")))
    if statement.is_time_out:
        yield "timeout"
    if message.kind == "resource":
        yield "resource"
    if message.kind == "crash" and running_test(statement):
        yield "test"
    if header := next(
        (
            line
            for line in (first, *(statement.above[-2:] if message.kind == "exception" else ()))
            if line.kind == "test"
        ),
        None,
    ):
        yield rule_named(header.rule).category or "test"
    if message.kind in ("diagnostic", "error") and not rule_named(message.rule).category:
        near = [message, *statement.below[:15]]
        has_place = message.kind == "diagnostic" or any("--> " in line.text for line in near[:2])
        if has_place:
            is_lint = "lint" in of_step or any(_LINTS_OF_A_COMPILER.search(line.text) for line in near)
            yield "lint" if is_lint else "compile"
    if message.rule == "formatter" and re.search(r"(?i)lock|go\.(?:mod|sum)", message.text):
        yield "dependency"
    for line in reversed(statement.lines):
        if category := rule_named(line.rule).category or _OF_KIND.get(line.kind):
            yield category
    yield from _by_words(statement, title, of_step)


def _by_words(statement: Statement, title: str, of_step: list[Category]) -> Iterator[Category]:
    """What the title and the step's command suggest, where no rule tells."""
    block, message, first = statement.block, statement.message, statement.lines[0]
    yield from _matching(_OF_TITLE, _FOLDERS.sub("", title))
    if first.kind == "shell" or (first.kind == "tool" and _NOT_THERE.search(title)):
        yield "setup"
    if message.kind == "located" and "test" not in title.lower():
        yield "compile" if not of_step and _BUILDS.search(block.step_name or "") else "lint"
    yield from of_step
    if re.search(r"(?i)(?<!`)\btests?\b", title) or any(_TEST_FRAME.search(line.text) for line in statement.below):
        yield "test"
    if message.kind != "exception" and _VALIDATES.search(block.step_name or ""):
        yield "lint"
    if _NOT_THERE.search(title):
        yield "setup"


def _matching(patterns: dict[Category, str], text: str) -> Iterator[Category]:
    return (name for name, pattern in patterns.items() if re.search(pattern, text, re.VERBOSE | re.IGNORECASE))
