"""How the name of a secret ends, as patterns that both `re` and RE2 accept."""

PASSWORD = r"pass(?:word|wd|phrase|code)|pwd|[_.-]pass|[_.-]pw"
KEY = r"(?:api|access|secret|private|account|signing|encryption|master|license|client|app|auth|admin)[_.-]?key"
NAME_END = (
    rf"(?:{PASSWORD}|{KEY}(?:[_-]?(?:data|base|id))?|api key|secret(?:[_-]?(?:string|value))?|token|credentials?"
    r"|auth|[_-]pat|(?-i:_KEY))(?:_?\d|_b64|_base64)?"
)
