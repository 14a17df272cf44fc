"""Secrets that fill a block of a YAML or JSON document."""

import re

from cisift.match.redaction.kind import SecretKind, masking
from cisift.match.redaction.names import NAME_END


def _mask_blocks(text: str) -> str:
    """Every line of a YAML block under a secret's name."""
    block = rf"(?im)^([ \t]{{0,60}})([\w.-]{{0,80}}?{NAME_END}: [|>][+-]?\r?\n)((?:\1[ \t][^\n]*+\n?)++)"
    mask_lines = masking(r"\S[^\r\n]*+", lambda line: not line.startswith("-----"))
    return re.sub(block, lambda match: match[1] + match[2] + mask_lines(match[3]), text)


def _mask_secret_data(text: str) -> str:
    """In a Kubernetes Secret every value is one, whatever its name."""
    in_yaml = masking(r"(?m)^[ \t]*+(?:[\w.-]++:[ \t]++)?(?![\w.-]++:)([^\s|>][^\r\n]*+)")
    in_json = masking(r""": ?\\{0,7}"([^"\\]++)""")
    text = re.sub(
        r"(?m)^([ \t]{0,60})((?:data|stringData):\r?\n)((?:\1[ \t][^\n]*+\n?)++)",
        lambda match: match[1] + match[2] + in_yaml(match[3]),
        text,
    )
    return re.sub(r'("(?:data|stringData)\\{0,7}": ?\{)([^{}]*+)', lambda match: match[1] + in_json(match[2]), text)


KINDS = (
    SecretKind(
        "YAML block",
        rf"(?i){NAME_END}: [|>]",
        _mask_blocks,
        secrets=("db:\n  password: |\n    {word}\n    {short}\n  host: db",),
        harmless=("key: |\n  two lines\n  of text",),
    ),
    SecretKind(
        "Kubernetes Secret",
        r"""kind\\*"?: ?\\*"?Secret\b""",
        _mask_secret_data,
        secrets=("data:\n  dsn: {short}\nkind: Secret", '{"data":{"dsn":"{short}"},"kind":"Secret"}'),
        harmless=("data:\n  colour: blue\nkind: ConfigMap", '{"kind":"Secret","name":"db-login"}'),
    ),
)
