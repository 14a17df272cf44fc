"""Tells a value that may be a secret from a placeholder, a name or a word of a sentence."""

import re

_PLACEHOLDER = (
    r"(?i)\W*|x{3,}|\W*(?:redacted|masked|secure|hidden|filtered|sensitive(?: value)?)\W*|\*{3}.*"
    r"|null|nil|none|true|false|yes|no|undefined|%[sqvdr]|%\w+%|<[\w .-]*>?|\$?\{\{.*|\$\{.*|\{[\w.]*\}?|\$\(.*"
    r"|\$(?-i:[A-Z_][A-Z0-9_]*|[a-z_]+|\d|env:\w+)"
)
_PROSE = (
    r"(?i)(?:a|an|the|is|are|was|has|have|not|no|or|and|to|for|from|in|of|on|with|via|as|at|be|it|this|that|if|when"
    r"|must|should|can|cannot|can't|could|does|did|will|may|too|ok|eof|bad|empty|null|set|unset|found|valid|invalid"
    r"|missing|unknown|wrong|incorrect|unable|unavailable|forbidden|timeout|mismatch|failure|permission|context|input"
    r"|flag|option|argument|value|field|requires|needs|using|instead|string|str|bytes|int|bool|read|write|include"
    r"|same-origin|omit|bearer|basic|required|expired|failed|passed|skipped|denied|refused|rejected|revoked|changed"
    r"|updated|created|deleted|accepted|provided|enabled|disabled|(?:un|mal)[a-z]+ed|expected|\w*(?:error|exception))"
    r"[.,:;!]?"
)
_WORDS = r"(?:[A-Z]?[a-z]++|[A-Z]++|[-_./:' ])++"
_OBJECT_NAME_PART = r"[a-z]+\d{0,2}|[a-z0-9]{1,5}"


def is_placeholder(value: str) -> bool:
    return re.fullmatch(_PLACEHOLDER, value) is not None and not re.fullmatch(r"[!-)+-/:-@^-`~]{6,}", value)


def is_prose(word: str) -> bool:
    return re.fullmatch(_PROSE, word) is not None


def is_path(value: str) -> bool:
    return re.fullmatch(r"(?:~|\.{0,2})/[a-z0-9_./-]*|[A-Z]:[\\/].*|/(?:Users|home|tmp|var|etc)/.*", value) is not None


def is_object_name(value: str) -> bool:
    """True for `shop/db-login`, as Kubernetes names a Secret."""
    if re.fullmatch(r"[a-z][a-z0-9-]*/[a-z][a-z0-9.-]*", value):
        return True
    parts = re.split(r"[-/.]", value)
    return len(parts) > 1 and all(re.fullmatch(_OBJECT_NAME_PART, part) for part in parts)


def looks_generated(value: str) -> bool:
    """False for words, identifiers and numbers."""
    if not re.search(r"[A-Za-z]", value):
        return len(value) >= 12 and value.isdigit()
    if re.fullmatch(_WORDS, value):
        return changes_case_often(value) or re.search(r"[a-z]{20}|[A-Z]{20}", value) is not None
    return True


def changes_case_often(value: str) -> bool:
    """True for base64 and the like, false for CamelCase and paths."""
    sample = value[:200]
    return len(sample) >= 12 and len(re.findall(r"[a-z]+|[A-Z][a-z]{2,}|[A-Z]+|\d+", sample)) > len(sample) * 0.34
