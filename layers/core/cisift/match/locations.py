"""Finds places in the user's code, such as `src/cart.ts:12`, in the ways that tools write them."""

import re
from collections.abc import Iterator

from cisift.match.regex import regex
from cisift.model.result import Location

_FILE = r"""
    (?<![\w@+~./\\-]) (?:file://|webpack://[\w@.-]*/)?
    (?P<file> (?:[A-Za-z]:(?=[/\\]))?
        (?: [\w@+~.-]*+ [/\\] | [\[(] [\w.-]++ [\])] [/\\] )*+   # folders, also /app/[id]/ and /app/(shop)/
        (?: [\w@+.-]* \. [A-Za-z]\w{0,9} | Dockerfile | Makefile | Gemfile | BUILD ) (?![\w/\\-])
    )
"""
_LINE = r"""
    (?: :\[? | \( | \ \((?=\d+:) | \[              # a.c:12  A.java:[12,5]  a.ts(12,5)  a.md (12:5)
      | "?,?\ line\ | :\ ?line\ | \ on\ line\ )   # "a.py", line 12
    (?P<line> [1-9]\d{0,6} ) (?![\w-]|\.\d)
"""
_LOCATION = regex(f"{_FILE}(?:{_LINE})?", re.VERBOSE)
_HOST = regex(r"^//|\.(?:com|org|net|io|dev|local|internal|svc|example|cloud)$")
_NO_FILE_FOLLOWS = regex(r"(?:node|https?://[\w.-]++):\Z")  # node:internal/main.js, http://localhost:3000/main.js
_CHECKOUT = regex(
    r"""^(?: .*?/(?:_?work|__w|[A-Z]:/a)/([^/]+)/\1/ | [A-Z]:/a/[^/]+/[^/]+/   # GitHub Actions
           | /github/workspace/ | /tmp/lint/ | /checkout/                    # its container actions
           | /builds/[^/]+/[^/]+/                                            # GitLab
           | .*?/travis/build/[^/]+/[^/]+/
           | .*?/workspace/[^/]+/                                            # Jenkins
           | .*?/(?:vsts/|_)work/\d+/s/                                      # Azure Pipelines
           | .*?/circleci/project/
           | (?:\./)+ )""",
    re.VERBOSE,
)
_NOT_THE_USERS = regex(
    r"""(?:^|/) (?: (?:site|dist)-packages | node_modules | vendor | gems | \.cargo | \.rustup | \.gradle | \.m2
                  | \.next | \.cache | pkg/mod | hostedtoolcache | _temp | _actions | lib/python[\d.]+ | Xcode[^/]*
                  | MSBuild | Sdks | Pester | src/lib(?:std|core) ) /
      | ^/(?: usr/(?!src/) | opt | rustc | nix | tmp | System | Library )""",
    re.VERBOSE,
)


def locations(text: str) -> Iterator[Location]:
    """Each file of the user's that a line names, with its line number if it has one."""
    for found in _LOCATION.finditer(text):
        path = repository_path(found["file"])
        is_no_file = _NO_FILE_FOLLOWS.search(text, max(0, found.start() - 100), found.start())
        if not (_HOST.search(path) or _NOT_THE_USERS.search(path) or is_no_file):
            yield Location(path, int(found["line"]) if found["line"] else None)


def repository_path(path: str) -> str:
    """Without the folder that a CI system checks the repository out to."""
    return _CHECKOUT.sub("", path.replace("\\", "/"))
