"""Secrets that fill a block of a YAML or JSON document."""

import re
from collections.abc import Iterator

from cisift.match.redaction.kind import SecretKind, Span, matching, within
from cisift.match.redaction.names import telling_word
from cisift.match.redaction.values import is_given

_VALUE_THEN_NAME = r"""(?x) [vV]alue\\*+["']:\ ?\\*+["'] ([^"'\\\n]{1,500}+) \\*+["'],\s{0,60}+  # "value": "x",
    \\*+["'](?:[nN]ame|[kK]ey)\\*+["']:\ ?\\*+["'] ([\w.-]{1,80}+)                       # "name": "DB_PASSWORD"
"""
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


def _values_before_names(text: str) -> Iterator[Span]:
    for pair in re.finditer(_VALUE_THEN_NAME, text):
        telling = telling_word(pair[2])
        if telling and telling.word != "hint" and is_given(pair[1]):
            yield pair.span(1)


KINDS = (
    SecretKind(
        "value before its name",
        r"""[vV]alue\\*["']: ?\\*["']""",
        _values_before_names,
        secrets=('{"value": "{word}", "name": "DB_PASSWORD"}', "{'Value': '{word}', 'Key': 'api_token'}"),
        harmless=('{"value": "eu", "name": "REGION"}', '[{"name":"REGION","value":"eu"},{"name":"DB_PASSWORD"}]'),
    ),
    SecretKind(
        "YAML block",
        r": [|>][+-]?\r*\n",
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
