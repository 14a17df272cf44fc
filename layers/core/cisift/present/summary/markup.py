"""Keeps untrusted text from becoming a mention, a link or Markdown.

Escaping alone is not enough: services find mentions and addresses in text after they have unescaped it.
So those are also broken up with a zero-width space, which a reader does not see.
"""

import re

BREAK = "\u200b"

_MENTION_OR_URL = re.compile(
    r"(?i)(?<=@)(?=\S)|(?<=<)(?=[!@#:/]|[a-z]{1,12}[:/]|at>)|(?<=:)(?=//)|(?<=mailto)(?=:)|(?<=www)(?=\.)|(?<=\])(?=\()"
)
# A dot of what may be a bare host name. These file extensions are not top-level domains.
_HOST = re.compile(
    r"(?i)(?<=\w\.)(?!(?:log|txt|xml|json|ya?ml|toml|go|[jt]sx?|rb|cpp|kt|gz|tar)\b)"
    r"(?=[^\W\d_]{2}|\d{1,3}\.\d{1,3}\.\d{1,3}\b)"
)
# A lone underscore within a word is no emphasis in any dialect.
_MARKUP = re.compile(r"[\\`*~\[\]<>|&$]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|(?<=\d)[.)](?=\s|$)")
_EMOJI_OR_CHANNEL = re.compile(r"(?<=:)(?=[\w+-]{1,60}:)|(?<=~)(?=\w)|(?<=#)(?=[^\W\d])")


def defuse_code(text: str) -> str:
    """For text set as code or as a literal, where a service should not look for anything, but might."""
    return _MENTION_OR_URL.sub(BREAK, text)


def defuse(text: str) -> str:
    """For running text, where even a bare host name may become a link."""
    return _HOST.sub(BREAK, defuse_code(text))


def escape_markdown(text: str) -> str:
    """For one line of running text."""
    return _MARKUP.sub(r"\\\g<0>", _EMOJI_OR_CHANNEL.sub(BREAK, defuse(text.strip())))
