"""Tells a line of source, as tracebacks, compilers and linters quote it, from a setting with a secret in it."""

import re

from cisift.match.redaction.names import telling_word
from cisift.match.redaction.values import changes_case_often, looks_generated
from cisift.match.regex import regex

_NAME = r"[$@]?[A-Za-z_]+\d{0,2}[A-Za-z_]*"
_REFERENCE = regex(rf"{_NAME}(?:(?:\??\.|->|::){_NAME})*")  # "token", "req.body.password", "$this->token"
_CALL = regex(rf"[\[{{(<]|&?{_REFERENCE.pattern}[(\[{{<]")  # "fetch(", "os.environ[", "{"
_KNOWN_START = regex(r"(?:await|new|lambda)\Z|\$?(?:self|this|os|process|settings|config|cfg|args)(?:\.|->)")
_DECLARES = regex(r"(?:\b(?:const|let|var|val|mut|final|String) |\$|\d \| +)\Z")  # also a compiler's "12 | "


def is_code(before: str, name: str, sign: str, quote: str | None, value: str, after: str) -> bool:
    """Whether the value is an expression. The arguments are the parts of its line, in their order."""
    is_spaced = sign.startswith(" ")
    if quote:  # a literal can be a secret that was written into the code
        return quote == "`" and is_spaced and ("${" in value or not looks_generated(value))
    if (value.isalnum() and not value.isalpha()) or (sign == "=" and name.isupper()):
        return False  # a password, or an environment variable
    if _CALL.match(value):
        return not changes_case_often(value) and not re.fullmatch(r"\w+[(\[{<]\w*\d\w*\W*", value)
    if not _REFERENCE.fullmatch(value):  # Rust's "*mut c_char", or the time that Minitest gives for a test
        return value in ("*mut", "*const", "&mut", "&str") or after.startswith(" s = ")
    if _KNOWN_START.match(value) or (is_spaced and (_DECLARES.search(before) or _KNOWN_START.match(name))):
        return True
    # What is left can be a weak password too, so it must be named like a secret's variable or type.
    parts = re.split(r"\W+", value)
    is_word = value.isalpha() and value.islower()
    if name.isupper() or not (value == name or (not is_word and any(map(telling_word, parts)))):
        return False
    is_type = value.startswith(("Secret", "Token")) and value.isalpha()
    return after.startswith((",", ")", ";")) or (is_spaced and (len(parts) > 1 or before.isspace())) or is_type
