"""Values that are secret because of the name they are given, in shell, JSON, YAML, XML or a program's own output.

The same words fill error messages and source code, so each value is judged with its name and its surroundings.
"""

import re
from typing import NamedTuple

from cisift.match.patterns import compile_pattern
from cisift.match.redaction import values
from cisift.match.redaction.kind import MASK, SecretKind, masking
from cisift.match.redaction.names import KEY, NAME_END, PASSWORD

_QUOTE = r"""\\{0,7}["'`]"""
_SEPARATORS = (
    # name: DB_PASSWORD, value: ... as Kubernetes and JUnit properties have it
    rf"(?P<pair>(?:{_QUOTE})?,?(?:\s|\\n){{0,60}}(?:{_QUOTE})?value(?:{_QUOTE})? ?[:=] ?)",
    rf"(?P<quoted>{_QUOTE}\]?)?(?P<sign>[ \t]{{0,40}}(?::=|=>|=(?![=~])|:(?!:)|%3D)[ \t]{{0,40}})(?:\[(?={_QUOTE}))?",
    r"(?P<element>>)(?=[^<\n]{1,200}</)",
    rf"(?P<flag> {{1,4}}|{_QUOTE}, ?(?={_QUOTE}))",
)
_ASSIGNMENT = rf"(?i)(?P<end>{NAME_END})(?:{'|'.join(_SEPARATORS)})(?:(?-i:[bu])?(?P<quote>{_QUOTE}))?"
_NAMED = rf"""(?i){NAME_END}([\\"'`\] \t]*([:=>]|%3D)|[\\"'`,\sn]*value)"""
_BARE_VALUE = r"""(?:(?![&;,][\w.-]{1,40}[=:]|</|%26|["'`](?!\w))[^\s\\]|\\(?![\\nrt"'u]))"""
_JUDGED_CHARS = 200
_NOT_SECRET_NAMES = (
    r"(?i)(?:(?:next|page|continu\w+|cancel\w+|request|publickey|[be]os|pad)[_-]?token"
    r"|(?:cache|sort|primary|public)_key)\Z"
)
_PARSER_WORDS = r"(?i)(?:expected|illegal|unknown|unrecogni[sz]ed|near|stray) \Z"


class _Assignment(NamedTuple):
    name: str
    before: str  # what precedes the name on its line
    value: str
    after: str  # what follows the value on its line
    quoted: bool
    loose: bool  # the separator is one that sentences have too: a colon or a space
    tight: bool  # it is an equals sign without spaces

    @property
    def is_environment(self) -> bool:
        return self.tight and self.name.isupper()


def _mask_assignments(text: str) -> str:
    pieces, done = [], 0
    assignment = re.compile(_ASSIGNMENT)
    # RE2 finds the names thirty times as fast, but has no look-ahead. One byte a character keeps the positions.
    for name in compile_pattern(rf"(?i){NAME_END}[^a-z0-9_.-]").finditer(text.encode("ascii", "replace")):
        match = assignment.match(text, name.start()) if name.start() >= done else None
        if match and (end := _secret_end(text, match)):
            pieces += [text[done : match.end()], MASK]
            done = end
    return "".join([*pieces, text[done:]])


def _secret_end(text: str, match: re.Match[str]) -> int | None:
    start = match.end()
    lead = re.split(r"\n|\\n", text[max(0, match.start() - 100) : match.end("end")])[-1]
    before = lead[: -len(match["end"])].rstrip("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-")
    name = lead[len(before) :]
    if match["flag"] and not (name.startswith("-") and text[start : start + 1] != "-"):
        return None
    end = _value_end(text, match, start + _JUDGED_CHARS)
    value = text[start:end]
    if match["quote"] and not match["quoted"] and re.match(r"[,}\]\s]", value):
        return None  # that quote closed the string that the name was in
    after = re.split(r"[\r\n]|\\n", text[end : end + _JUDGED_CHARS], maxsplit=1)[0]
    loose = bool(match["flag"] or (match["sign"] and match["sign"].strip() == ":" and not match["quoted"]))
    found = _Assignment(name, before, value, after, bool(match["quote"]), loose, tight=match["sign"] == "=")
    if _is_passphrase(found):
        return end + len(after.rstrip())
    if not _is_secret(found):
        return None
    return _value_end(text, match, len(text))


def _value_end(text: str, match: re.Match[str], limit: int) -> int:
    start = match.end()
    if quote := match["quote"]:
        inner = rf"(?:(?!{re.escape(quote)})(?:\\{{1,16}}[^\r\n]|[^\r\n]))*+"
    else:
        inner = r"[^<\r\n]*+" if match["element"] else _BARE_VALUE + "*+"
    found = re.compile(inner).match(text, start, limit)
    value = found[0] if found else ""
    if value.startswith(MASK) and not quote:
        return start + len(MASK)
    return start + len(value if quote else value.rstrip(",;:.)]}"))


def _is_passphrase(found: _Assignment) -> bool:
    """A password of several words that fills its line of an environment dump or a YAML file."""
    return (
        not found.quoted
        and re.search(rf"(?i)(?:{PASSWORD})\Z", found.name) is not None
        and _starts_line(found)
        and re.fullmatch(r"(?: [\w!@%^*]+){2,8}\s*", found.after) is not None
        and not re.match(r"(?:test_|Test|-)", found.name)
        and not values.is_placeholder(found.value)
        and not any(map(values.is_prose, [found.value, *found.after.split()]))
    )


def _starts_line(found: _Assignment) -> bool:
    return re.fullmatch(r"[ \t]*(?:- )?", found.before) is not None


def _is_secret(found: _Assignment) -> bool:
    name, value = found.name, found.value
    if values.is_placeholder(value) or values.is_prose(value) or values.is_path(value):
        return False
    if re.search(_NOT_SECRET_NAMES, name) or (not found.quoted and _is_code(found)):
        return False
    if re.fullmatch(r"[A-Z_]+_(?:TOKEN|PASSWORD|SECRET|KEY)", value):
        return False  # the variable that holds it
    is_password = re.search(rf"(?i)(?:{PASSWORD})(?:_?\d)?\Z", name) is not None
    if found.loose and (found.before.endswith(("/", ":")) or re.search(_PARSER_WORDS, found.before)):
        return values.changes_case_often(value) and len(value) >= 20  # a path, an ARN, or a parser's token
    if found.loose and not found.quoted:
        return _is_secret_in_sentence(found, is_password)
    return is_password or _is_key(found)


def _is_secret_in_sentence(found: _Assignment, is_password: bool) -> bool:
    value = found.value
    if (
        found.after.startswith(":")
        or "://" in value
        or re.fullmatch(r"\d{1,3}|[\d.]+m?s|\w+/\d|[\w/.-]+\.[a-z]+:[\d:]+", value)
    ):
        return False  # the next link in a chain of errors, a status, a duration or a place in the code
    is_setting = found.name.startswith("-") or found.name.isupper() or not found.after.strip(" ,;)}]\"'\\")
    if is_password:
        return is_setting or values.looks_generated(value) or re.match(r",? \w+[:=]", found.after) is not None
    if is_setting and (_starts_line(found) or found.name.startswith("-")):
        return _is_key(found)
    return _is_key(found) and values.looks_generated(value) and not values.is_object_name(value)


def _is_key(found: _Assignment) -> bool:
    """Names such as `token` and `secret` also label things that are not secret, so the value has to fit."""
    name, value = found.name.lstrip("-"), found.value
    if re.fullmatch(r"https?://[^?@]*", value) or (" " in value and any(map(values.is_prose, value.split()))):
        return False
    if re.search(r"(?i)(?:auth|credentials?|pat|_key)\Z", name) and not re.search(rf"(?i){KEY}\Z", name):
        is_opaque = values.changes_case_often(value) or re.fullmatch(r"\w+:\S+|[A-Za-z0-9+/=]{24,}", value)
        return len(value) >= 12 and bool(is_opaque)
    if re.fullmatch(r"[sS]ecret|(?i:.*(?:tls|pull|cert|ca|existing|source|target|token)[_-]?secret)", name):
        return len(value) >= 6 and not values.is_object_name(value)
    if name.lower() == "token":
        shortest_word = 6 if found.name.startswith("-") else 8 if found.tight else 12
        return len(value) >= 6 and (values.looks_generated(value) or len(value) >= shortest_word)
    return len(value) >= 4 and not (value.isdigit() and len(value) < 6)


def _is_code(found: _Assignment) -> bool:
    """True for the right-hand side in a line of source, which tracebacks and compilers quote."""
    value = found.value
    if found.is_environment:
        return False
    if re.match(r"[\[{(<]|&?[A-Za-z_][A-Za-z_.:]*(?:\d\d)?[A-Za-z_.]*[(\[{<]", value):
        return not values.changes_case_often(value) and not re.fullmatch(r"\w+[(\[{<]\w*\d\w*\W*", value)
    if not re.fullmatch(r"[A-Za-z_][A-Za-z_.]*", value) or found.name.isupper() or found.name.startswith("-"):
        return False
    if value in ("await", "new", "lambda") or re.match(r"(?:self|this|os|process|settings|config|cfg|args)\.", value):
        return True
    is_variable = value == found.name or re.search(rf"(?:[_.]|[a-z](?=[A-Z]))(?i:{NAME_END})\Z", value) is not None
    return is_variable and found.after.startswith((",", ")", ";"))


def _is_secret_after_a_word(value: str) -> bool:
    """With no separator, only quotes or the look of the value say that it is one."""
    return not values.is_placeholder(value) and not values.is_prose(value) and not values.is_path(value)


KINDS = (
    SecretKind(
        "value after a word",
        r"""(?i)(password|identified by) ('|[^\s"]*\d)|(secret_access_key|token|api key) [\w+/=-]{20}""",
        masking(
            r"(?i)(?<![\w/-])(?:password|identified by) (?:'([^'\s]{1,100})'|(?=[a-z]{1,40}\d)([^\s\"'\\:]{6,}+)(?!:))"
            r"|(?:secret_access_key|(?<![a-z-])token|api key) (?=[\w+/]{0,16}\d)(?=[\w+/]{20})([\w+/=-]++)",
            _is_secret_after_a_word,
        ),
        secrets=(
            "CREATE USER shop WITH PASSWORD '{word}';",
            "machine example.com login ci password {short}",
            "aws configure set aws_secret_access_key {mixed}",
            "the token {hex32} has expired",
        ),
        harmless=("password must have 8 characters", "token sa-default-token-x7k2p not found", "password argon2: bad"),
    ),
    SecretKind(
        "named value",
        rf"""{_NAMED}|(^|\W|\\n)--?[\w.-]*{NAME_END}[ \\"'`]""",
        _mask_assignments,
        secrets=(
            "PGPASSWORD={word} psql -h db",
            "DB_PASS={word}&{short}",
            "DB_PASSWORD=Ab({word})!",
            "STRIPE_KEY={hex32}",
            "url=/a token={word} status=403",
            "ADMIN_PASSWORD={word} {word} {word}",
            "export AWS_SECRET_ACCESS_KEY='/{mixed}'",
            "aws_secret_access_key = {mixed}",
            "Server=db;Pwd={word};Encrypt=true",
            "GET /login?user=ann&access_token={short}&page=2",
            "helm install --set db.password={word} --api-key {short}",
            '["--password", "{word}"]',
            "oc login --token {word}",
            "java -Djavax.net.ssl.keyStorePassword={word}",
            '{"client_secret": "{word} \\" {word}", "n": 1}',
            '{"body":"{\\"password\\":\\"{word}\\"}"}',
            "{'api_key': b'{short}'}",
            '{"auths":{"example.com":{"auth":"{mixed}"}}}',
            '"X-Api-Key":["{short}"]',
            "config {User:ann Password:{word} Port:5432}",
            "  password: {word}",
            "could not log in with token: {mixed} (401)",
            "- name: DB_PASSWORD\n  value: {word}",
            '{"name":"API_TOKEN","value":"{short}"}',
            '<property name="db.password" value="{word}"/>',
            "<password>{word}</password>",
            "//registry.example.com/:_authToken={short}",
        ),
        harmless=(
            "token: expired",
            'failed to get secret: secrets "foo" not found',
            'FATAL: password authentication failed for user "shop"',
            "invalid password: too short",
            "password: must have at least 8 characters",
            "refreshing token: oauth2: cannot fetch token: 401 Unauthorized",
            'fetching token: Post "https://sso.example.com/token": EOF',
            "test_reset_password: AssertionError: expected 200, got 403",
            "tests/test_auth.py::test_token::test_refresh FAILED",
            "LoginTest.testPassword:42 expected:<200> but was:<403>",
            "--- PASS: TestToken (0.01s)",
            "SyntaxError: Unexpected token: 'identifier2'",
            "error: expected ';' before '}' token",
            "assert token == 'abc123def'",
            "-  {'token': 'abc'}\n+  {'token': 'abd'}",
            "token = fetch_token(user)",
            "login(user, password=password)",
            'password = os.environ["DB_PASSWORD"]',
            "def login(password: str) -> None:",
            '{"msg":"enter password:","level":"info"}',
            '{"secret":"shop/db-login","Secret":{"name":"tls"}}',
            "arn:aws:secretsmanager:eu-west-1:111122223333:secret:shop-Ab12Cd",
            "open /etc/passwd: permission denied",
            "PWD=/home/runner/work",
            "token: ${{ secrets.GITHUB_TOKEN }}",
            "GITHUB_TOKEN: ***",
            "id-token: write",
            "server-password: DEPLOY_TOKEN",
            "Shop.Core, Version=1.0.0.0, PublicKeyToken=0a1b2c3d4e5f6a7b",
            "in shop_lint_pass:run/2",
            "persist-credentials: true",
            "max_tokens=4096 eos_token=endoftext",
            "docker login --password-stdin",
            "--token is required",
        ),
    ),
)
