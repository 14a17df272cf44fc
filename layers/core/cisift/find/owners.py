"""Reads a CODEOWNERS file, in GitHub's or GitLab's form, and says who owns a path."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from cisift.find.ci.documents import MAX_DOCUMENT_BYTES, read_start
from cisift.match.regex import regex
from cisift.model.result import OwnerRule
from cisift.read.archive import Member
from cisift.read.text import decode_document

_FOLDERS = (".github", ".gitlab", "docs")
_MAX_RULES = 10_000
_MAX_SEGMENTS = 50
_MAX_OWNERS = 10
_SECTION = regex(r"\^?\[([^]]+)\](?:\[\d+\])?(?=\s|$)")  # GitLab's: ^[Payments][2] @shop/payments
_WORD = regex(r"(?:\\.|\S)+")  # a backslash keeps a space in a path


def is_code_owners(member: Member) -> bool:
    """At the top of the upload, in a folder there, or where a repository keeps it; not deep in a dependency."""
    *folders, name = member.path
    return name.upper() == "CODEOWNERS" and (len(folders) <= 1 or (len(folders) == 2 and folders[1] in _FOLDERS))


def read_code_owners(member: Member) -> list[OwnerRule]:
    data = read_start(member)
    rules = _rules(decode_document(data)) if len(data) <= MAX_DOCUMENT_BYTES else None
    member.coverage.read = False
    if rules is None or len(rules) > _MAX_RULES:
        # The last rule wins, so a part of the file could name the wrong owner.
        member.coverage.note = f"not used: it is past the limit of 1 MiB or {_MAX_RULES:,} rules"
        return []
    member.coverage.note = "the repository's code owners"
    return rules


def owners_of(file: str, rules: Sequence[OwnerRule]) -> str | None:
    """Those of the last matching rule of each section, separated by spaces."""
    path = file.replace("\\", "/").removeprefix("./").split("/")
    if not path[0] or path[0] == ".." or path[0].endswith(":") or len(path) > _MAX_SEGMENTS:  # not in the repository
        return None
    by_section = {rule.section: rule.owners for rule in rules if _matches(rule.pattern, path)}
    return " ".join(dict.fromkeys(owner for owners in by_section.values() for owner in owners)) or None


def _rules(text: str) -> list[OwnerRule]:
    rules: list[OwnerRule] = []
    section, section_owners = "", list[str]()
    for line in text.splitlines():
        line = re.split(r"(?:^|\s)#", line.strip(), maxsplit=1)[0]
        if heading := _SECTION.match(line):
            section, section_owners = heading[1].lower(), _owners(line[heading.end() :].split())
        elif words := _WORD.findall(line):
            rules.append(OwnerRule(words[0].replace("\\", ""), _owners(words[1:]) or section_owners, section))
    return rules


def _owners(words: Sequence[str]) -> list[str]:
    return [word for word in words if "@" in word][:_MAX_OWNERS]


def _matches(pattern: str, path: Sequence[str]) -> bool:
    segments = pattern.strip("/").split("/")
    if any(segment not in path for segment in segments if segment.isalnum()):
        return False
    if "/" not in pattern.rstrip("/"):
        segments.insert(0, "**")
    depths = {0}  # how many of the path's segments the pattern may have matched so far
    for segment in segments:
        if segment == "**":
            depths = set(range(min(depths), len(path) + 1))
        else:
            depths = {depth + 1 for depth in depths if depth < len(path) and fnmatchcase(path[depth], segment)}
        if not depths:
            return False
    if pattern.endswith("/"):
        return min(depths) < len(path)
    # A pattern that names a folder covers all below it, but `docs/*` does not reach into docs' own folders.
    return len(path) in depths or segments[-1] != "*"
