"""Secrets that fill a block of a YAML or JSON document."""

import re
from collections.abc import Iterator

from cisift.match.redaction.kind import SecretKind, Span, matching, within
from cisift.match.redaction.names import TELLING_PART, telling_word

_INDENTED_LINES = r"((?:\1[ \t][^\n]*+\n?)++)"  # further than the indentation in the pattern's first group


def _named_blocks(text: str) -> Iterator[Span]:
    """Every line of a YAML block under a secret's name."""
    for heading in re.finditer(r"(?m)^([ \t]{0,60})([\w.-]{1,80}+): [|>][+-]?\r*\n(?=" + _INDENTED_LINES + ")", text):
        if telling_word(heading[2]):
            lines = re.compile(r"\S[^\r\n]*+").finditer(text, *heading.span(3))
            yield from (line.span() for line in lines if not line[0].startswith("-----"))


def _secret_data(text: str) -> Iterator[Span]:
    """In a Kubernetes Secret every value is one, whatever its name."""
    yield from within(
        r"(?m)^([ \t]{0,60})(?:data|stringData):\r*\n" + _INDENTED_LINES,
        matching(r"(?m)^[ \t]*+(?:[\w.-]++:[ \t]++)?(?![\w.-]++:)([^\s|>][^\r\n]*+)"),  # "  dsn: x", or a line of x
    )(text)
    yield from within(r'"(?:data|stringData)\\{0,7}":\ ?\{([^{}]*+)', matching(r':\ ?\\{0,7}"([^"\\\n]++)'))(text)


KINDS = (
    SecretKind(
        "YAML block",
        rf"(?i){TELLING_PART}: [|>]",
        _named_blocks,
        secrets=("db:\n  password: |\n    {word}\n    {short}\n  host: db",),
        harmless=("key: |\n  two lines\n  of text",),
    ),
    SecretKind(
        "Kubernetes Secret",
        r"""kind\\*"?: ?\\*"?Secret\b""",
        _secret_data,
        secrets=("data:\n  dsn: {short}\nkind: Secret", '{"data":{"dsn":"{short}"},"kind":"Secret"}'),
        harmless=("data:\n  colour: blue\nkind: ConfigMap", '{"kind":"Secret","name":"db-login"}'),
    ),
)
