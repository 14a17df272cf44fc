"""Secrets that a sentence or a prompt introduces. Most words that follow "token" or "password" there are just words."""

from cisift.match.redaction import values
from cisift.match.redaction.kind import SecretKind, matching
from cisift.match.regex import regex

_WORD = r"""[^\s"'`\\:]"""
_WITH_A_DIGIT = rf"""\\*["']?{_WORD}*\d"""
_TECHNICAL = regex(
    r"""(?x) (?i: v\d\w* | 0x\w+ | (?:sha|md|base|utf|oauth|argon|pbkdf|pkcs|x|[ehr]s|aes|rsa|u?int)-?\d+[a-z]*\d* )
    | [A-Z0-9]+(?:_[A-Z0-9]+)+ | [a-z0-9]+(?:_[a-z]+\d?)+ | Test[A-Z]\w*      # a variable, a test
    | \d[\d.TZ-]*[a-z]{0,3} | .*\.[a-z]{2,4} | \W.* | .*[(=].+               # an amount, a file, code
    """
)


def _is_like_a_password(value: str) -> bool:
    value = value[:200].rstrip(".,;)")
    if len(value) < 6 or not values.is_given(value) or values.is_object_name(value):
        return False
    return values.looks_generated(value) and not _TECHNICAL.fullmatch(value)


KINDS = (
    SecretKind(
        "quoted password",
        r"""(?i)(password|passphrase|by) \\*["']""",
        matching(
            r"""(?i) (?<![a-z/-])(?:pass(?:word|phrase)(?:\ by)?|identified\ by) [ ]
                \\{0,7}["'] ([^\s"'\\,:}\]][^\s"'\\]{0,100}+) \\{0,7}["']""",
            values.is_given,
        ),
        secrets=(
            "CREATE USER shop WITH PASSWORD '{word}';",
            "CREATE USER shop IDENTIFIED BY '{word}';",
            'wrong password "{word}" for ci',
        ),
        harmless=("ALTER USER shop PASSWORD '$NEW'", '{"label":"Your password ","size":4}'),
    ),
    SecretKind(
        "value after a word",
        rf"(?i)(password|passphrase|token|secret|api key:?)( is)? {_WITH_A_DIGIT}",
        matching(
            rf"""(?i) (?: pass(?:word|phrase)(?<![a-z/]password) | api\ key:?
                | token (?<![a-z]token) (?<!expected\ token) (?<!recogni[sz]ed\ token) (?<!illegal\ token)  # a parser's
                | secret (?=\ \S{{0,40}}?(?-i:[A-Z])) )                           # Kubernetes names one in lower case
                (?:\ is)? [ ] (?={_WITH_A_DIGIT}) \\*["']? ({_WORD}*[^\s"'`\\:.,;)]) (?![^\s"'`\\.,;)])""",
            _is_like_a_password,
        ),
        secrets=(
            "machine example.com login ci password {short}",
            "the token {hex32} has expired",
            "the password is {mixed}",
            "login with token {word}7 failed",
            'invalid token "{word}-2026!"',
            "signed with secret {short}.",
            "invalid API key: {mixed}",
        ),
        harmless=(
            "password must have 8 characters",
            "token sa-default-token-x7k2p not found",
            "password argon2: bad",
            "token base64 decoding failed",
            "Unexpected token 'column12'",
            "secret db2login not found",
            "secret DEPLOY_KEY_2 is not set",
        ),
    ),
    SecretKind(
        "answer to a prompt",
        r"Password for |\] password for |Enter .*pass ?phrase",
        matching(
            r"""(?m) (?: (?:Password|\]\ password)\ for\ [^\n]{1,200}? | Enter\ [\w ]{0,20}pass\ ?phrase[^\n]{0,200}? )
                :\ ([^\s"\\]{0,200}[^\s"\\:.]) (?=[ \t\r]*+$|")""",
            values.is_given,
        ),
        secrets=(
            "Password for 'https://ci@example.com': {word}",
            "Password for user shop: {word}",
            "[sudo] password for ci: {word}",
            "Enter passphrase for key '/home/ci/.ssh/id_rsa': {word}",
            "Enter PEM pass phrase: {word}",
        ),
        harmless=(
            "fatal: could not read Password for 'https://example.com': terminal prompts disabled",
            "[sudo] password for ci: Sorry, try again.",
            "Password for 'https://ci@example.com':\nremote: denied",
        ),
    ),
)
