"""Finds where in the user's code a failure was raised."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain

from cisift.match.locations import locations, repository_path
from cisift.match.regex import regex
from cisift.model.result import Location

_HAS_PLACE = regex(
    r"\.(?:py|go|rs|java|kts?|scala|groovy|rb|cs|php|c(?:c|pp)?|exs?|swift|dart|bats|lua|vue|[cm]?[jt]sx?)"
    r'(?::|"?, line )'
)
_DEBUG_PRINT = regex(r"\s*+\[\S+\.rs:[\d:]+\] ")  # Rust's dbg!
_PYTHON_FRAME = regex(r'\s*+(?:E\s+)?File "|\S+\.py:\d+:')
_SCRIPT_FRAME = regex(r"\s*+(?:at|❯) .*\.[cm]?[jt]sx?:\d")
_DOTNET_FRAME = regex(r"\s*+at [^)]*+\) in (.+):line (\d{1,7})$")  # its path may have spaces
_JVM_FRAME = regex(
    r"""\s*+ at\ (?:\S*/)?                                    # at app//org.shop.Cart.add(Cart.java:5)
        ((?:[a-z_]\w*+\.)*+) [^(]++                          # its package
        \( (\w++\.(?:java|kt|scala|groovy)) : (\d{1,7}) \)   # its file and line
    """,
    re.VERBOSE,
)
_JVM_LIBRARY = regex(
    r"""(?: javax? | jakarta | jdk | sun | com\.sun\.proxy | junit | kotlinx? | scala | groovy | spock
          | org\.(?:junit|opentest4j|testng|hamcrest|assertj|mockito|spockframework|gradle|codehaus|springframework)
        )\.""",
    re.VERBOSE,
)
_JVM_TEST_FILE = regex(r"^Test|(?:Tests?|IT|Spec)\.")
_GO_LIBRARY = regex(
    r"/src/(?:runtime|testing|reflect|sync|net|internal)/|_testmain|\.go:\d+: (?:race detected|test panicked)"
)
_GO_FOLDER = regex(r"(?:github\.com|gitlab\.com|bitbucket\.org)/[^/]+/[^/]+/(?:v\d+/)?(.+)")


def raise_site(texts: Sequence[str], key: int, package: str = "") -> Location | None:
    """`key` is the line with the reason. `package` is the test's Go package or JVM class."""
    # Python lists the innermost frame last. The others list it first, below the message or just above it.
    in_python = (text for text in texts[::-1] if (".py:" in text or 'File "' in text) and _PYTHON_FRAME.match(text))
    if innermost := next(in_python, None):
        return _first_place(text for text in chain([innermost], in_python) if "-packages/" not in text)
    # The frames of .NET's own libraries start with /_/, as do all of a deterministic build.
    if frames := [frame for text in texts if ":line " in text and (frame := _DOTNET_FRAME.match(text))]:
        frame = min(frames, key=lambda frame: frame[1].startswith("/_/"))
        return Location(repository_path(frame[1]), int(frame[2]))
    texts = [text if _HAS_PLACE.search(text) and not _DEBUG_PRINT.match(text) else "" for text in texts]
    above = texts[:key][::-1]
    nearest_first = [*texts[key : key + 1], *above[:1], *texts[key + 1 :], *above[1:]]
    if jvm_frames := [frame for text in (*texts[key:], *above) if (frame := _JVM_FRAME.match(text))]:
        return _jvm_place(jvm_frames, package)
    nearest_first.sort(key=lambda text: not _SCRIPT_FRAME.match(text))  # a message may name other places
    place = _first_place(text for text in nearest_first if text and not _GO_LIBRARY.search(text))
    if place and place.file.endswith(".go") and "/" not in place.file and (folder := _GO_FOLDER.match(package)):
        return Location(f"{folder[1]}/{place.file}", place.line)
    return place


def _first_place(texts: Iterable[str]) -> Location | None:
    return next(filter(None, map(_place_in, texts)), None)


@lru_cache(maxsize=256)  # many tests fail in one place
def _place_in(text: str) -> Location | None:
    return next((place for place in locations(text) if place.line), None)


def _jvm_place(frames: Sequence[re.Match[str]], test_class: str) -> Location | None:
    """The user's code is taken to share the first two parts of its package with the test."""
    frames = [frame for frame in frames if not _JVM_LIBRARY.match(frame[1])]
    in_tests = (frame[1] for frame in reversed(frames) if _JVM_TEST_FILE.search(frame[2]))
    own = next(in_tests, test_class).split(".")[:-1][:2]
    frame = next((frame for frame in frames if frame[1].split(".")[:-1][: len(own) or None] == own), None)
    return frame and Location(frame[1].replace(".", "/") + frame[2], int(frame[3]))
