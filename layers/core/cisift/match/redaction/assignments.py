"""Values that are secret because of the name they are given, in shell, JSON, YAML, XML or a program's own output.

The same words fill error messages and source code, so each value is judged with its name and its surroundings.
"""

import re
import string
from collections.abc import Iterator

from msgspec import Struct

from cisift.match.patterns import verbose
from cisift.match.redaction import values
from cisift.match.redaction.kind import SecretKind, Span
from cisift.match.redaction.names import STEMS, Telling, telling_word
from cisift.match.redaction.source_code import is_code
from cisift.match.redaction.values import QUOTE
from cisift.match.regex import regex

# "token" is the one stem that fills sentences, so by itself it needs a value that is more than a word.
_TRIGGER = rf"""(?i)
    (?: (?:{STEMS}|pass[a-df-hj-z0-9_.-]|[\w.-]token|token[\w.-]) [\w.-]* | pass )
        (?: [\\"'`\] \t]*(?:[:=>]|%3D) | [\\"'`,\sn]*(?:parameter)?value | [ \t] | \\*["'][, ] )
    | token (?: [\\"'`\]=>] | %3D | :[^ ] | [ \t]+[:=] | ,?\s+value | :\ (?-i:[a-z]*[^a-z\n :"]|["\ ]|[a-z]{{12}}) )
"""


def _from_a_rare_letter(word: str) -> str:
    """A search stops at every letter that can begin a match, so "token" is sought as "ken" after "to"."""
    start = next((word.index(letter) for letter in "jkbpucl" if letter in word), 0)
    return f"{word[start:]}(?<={word})"


_STEM = "|".join(map(_from_a_rare_letter, f"pass|token|{STEMS}".split("|")))
# From a name's telling word to the start of its value, in lower case.
_ASSIGNMENT = regex(rf"""(?x)(?:{_STEM})[\w.-]{{0,60}}+(?P<name_end>)
    (?! (?:(?<=token)|(?<=secret)) :\ (?:[\w-]{{0,5}}|[a-z]{{1,11}}):? \ \w )  # "token: not valid", quickly
    (?:
        # name: A_TOKEN, value: x
        (?P<pair> (?:{QUOTE})?,?(?:\s|\\n){{0,60}}(?:{QUOTE})?(?:parameter)?value(?:{QUOTE})?\ ?[:=]\ ? )
        | (?P<quoted_name> {QUOTE}\]? | \](?=\ =>) )?                                   # PHP: [token] => x
            (?P<sign> [ \t]{{0,40}}+(?::=|=>|=(?![=~])|:(?!:)|%3d)[ \t]{{0,40}}+ ) (?:\[(?={QUOTE}))?  # "token": ["x"]
        | (?P<element> > )(?=[^<\n]{{1,200}}</)                                         # <password>x</password>
        # --token x, or "--token", "x" in a list
        | (?P<space> [ \t]{{1,80}}+(?:\|\ ++|is\ |set\ to\ )? | {QUOTE},?\s{{0,40}}+(?<=[,\s])(?=b?{QUOTE}) )
    )(?>(?:[bu]?(?P<quote>{QUOTE}))?)(?!\[redacted\]|\*\*\*)
    (?P<key> [a-z0-9]{{16,}}+ (?(quote)(?=(?P=quote))|(?!\S)) )?""")
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_.-"
_JUDGED_CHARS = 200
_NAMES_A_KEY = frozenset(Telling(word, ends_name=True) for word in ("token", "secret", "key"))
_PARSER_WORDS = ("expected ", "illegal ", "unknown ", "unrecognized ", "unrecognised ", "near ", "stray ")
_SETTING_COMMAND = regex(  # before a name and its value, with no sign between them
    r"""\b(?:ENV|ARG|setx?|setenv|config|login\b.*)(?:[ ',]+-[\w-]+)*[ ',]+\S*\Z"""
)
_NOT_A_VALUE = regex(
    r"""(?x) \d{1,3} | [\d.]+m?s | [~^v]?\d+(?:\.\d+){1,3}(?:-\w+)?      # a status, a duration, a version
    | \w+/\d | [\w/.-]+\.[a-z]+:[\d:]+ | .*://.* | id=.*      # "run/2", "cart.go:12", a URL, `--secret id=npm`
    """
)
_VARIABLE = regex(r"[A-Z_]+_(?:TOKEN|PASSWORD|SECRET|KEY)")
_OPAQUE = regex(r"[\w.@-]+:[^\s/]\S{3,}|[A-Za-z0-9+/=]{24,}")  # "user:password", or a long key
_KEY_OF_DATA = regex(r"(?:PROJECT|ISSUE|PARTITION|FOREIGN|OBJECT|ROUTING|GROUP|HASH|RANGE|LABEL|BUILD|PLAN|S3)_KEY\Z")
_KUBERNETES_SECRET = regex(r"[sS]ecret|(?i:.*(?:tls|pull|cert|ca|existing|source|target|token)[_-]?secret)")


class _Assignment(Struct):
    name: str
    telling: Telling
    before: str  # what precedes the name on its line
    sign: str  # "" where only space, or markup, comes before the value
    value: str
    after: str  # what follows the value on its line
    quoted: bool

    @property
    def starts_line(self) -> bool:
        return self.before.lstrip(" \t") in ("", "- ")

    @property
    def ends_line(self) -> bool:
        return not self.after.strip(" ,;)}]|\"'\\") or self.after.startswith(("']", "')"))  # or a list of arguments

    @property
    def is_flag(self) -> bool:
        return self.name.startswith("-")


def _named_values(text: str) -> Iterator[Span]:
    done = 0
    # Searching a lower-case copy is several times as fast as ignoring case. One byte a character keeps the positions.
    for match in _ASSIGNMENT.finditer(text.encode("ascii", "replace").lower().decode()):
        start, name_end = match.start("key") if match["key"] else match.end(), match.end("name_end")
        if start <= done:
            continue
        lead = text[name_end - 120 if name_end > 120 else 0 : name_end]
        before = lead.rstrip(_NAME_CHARACTERS)
        name = lead[len(before) :]
        if (telling := telling_word(name)) is None:
            continue
        if (key := match["key"]) and telling in _NAMES_A_KEY and match["sign"] in ("=", ": ") and not key.isalpha():
            done = match.end()  # the usual secret, which needs no look at its surroundings
            yield start, done
            continue
        quote = match["quote"]
        end = values.value_end(text, start, quote, start + _JUDGED_CHARS)
        if end - start < (1 if telling.word == "password" else 4 if telling.word == "key" else 6):
            continue
        before = before.rpartition("\n")[2]
        after = text[end : end + _JUDGED_CHARS].partition("\n")[0].partition("\\n")[0].rstrip("\r")
        found = _Assignment(name, telling, before, match["sign"] or "", text[start:end], after, bool(quote))
        if telling.word == "password" and match["sign"] and _is_passphrase(found):
            done = end + len(after.rstrip())
            yield start, done
        elif _is_secret(found, match):
            done = end if end - start < _JUDGED_CHARS // 2 else values.value_end(text, start, quote, len(text))
            yield start, done


def _is_passphrase(found: _Assignment) -> bool:
    """A password of several words that fills its line of an environment dump or a YAML file."""
    return (
        found.starts_line
        and (found.telling.ends_name or found.name.isupper())
        and not found.quoted
        and re.fullmatch(r"(?: [\w!@%^*]+){2,8}\s*", found.after) is not None
        and not found.name.startswith(("test_", "Test", "-"))
        and found.name != "PASS"
        and all(map(values.is_given, [found.value, *found.after.split()]))
    )


def _is_secret(found: _Assignment, match: re.Match[str]) -> bool:
    if match["space"] and not found.is_flag:
        is_secret = _is_secret_after_a_space(found, match["space"])
    elif match["space"]:
        is_secret = not values.is_option(found.value) and not _NOT_A_VALUE.fullmatch(found.value) and _fits(found)
    elif found.quoted and not match["quoted_name"] and found.value[0] in ",}] \t":
        return False  # that quote closed the string that the name was in
    elif found.sign.strip() == ":" and not match["quoted_name"]:
        is_secret = _is_secret_after_a_colon(found)
    else:
        is_secret = _fits(found)
    return (
        is_secret
        and values.is_given(found.value)
        and not _VARIABLE.fullmatch(found.value)
        and (
            found.is_flag or not is_code(found.before, found.name, found.sign, match["quote"], found.value, found.after)
        )
    )


def _is_secret_after_a_space(found: _Assignment, space: str) -> bool:
    """`ENV DB_PASSWORD x`, `npm config set _authToken x`, a row of a table. Most such words are in a sentence."""
    is_word = found.name.isalpha() and found.name[1:].islower()
    if is_word and found.telling.word != "password":
        return False
    is_row = found.name.isupper() and "_" in found.name and len(space) > 1 and not found.before.strip(" |")
    if is_row and found.ends_line:
        return _fits(found)
    if _SETTING_COMMAND.search(found.before):
        is_plain = found.ends_line and not is_word
        is_near = found.ends_line or found.telling.ends_name
        return (is_plain and _fits(found)) or (is_near and values.looks_generated(found.value))
    is_random = values.changes_case_often(found.value) and not re.search(r"[:/(]|\.[a-z]+\Z", found.value)
    return is_random and not values.is_object_name(found.value) and _fits(found)


def _is_secret_after_a_colon(found: _Assignment) -> bool:
    """A colon also joins the parts of an error message, a package's coordinates, a path and an ARN."""
    value = found.value
    is_coordinate = found.sign == ":" and ("." in found.name or ":" in value)  # "io.jsonwebtoken:jjwt"
    if is_coordinate or found.before.endswith(("/", ":")) or found.before.lower().endswith(_PARSER_WORDS):
        return len(value) >= 20 and values.changes_case_often(value) and not re.search(r":|\d\.\d", value)
    if found.quoted:
        return _fits(found)
    if found.after.startswith(":") or found.name == "PASS" or _NOT_A_VALUE.fullmatch(value):
        return False
    is_header = "-" in found.name and found.before.endswith(("'", '"')) and found.after.startswith(("'", '"', '\\"'))
    is_setting = is_header or (found.ends_line and (found.starts_line or found.name.isupper()))
    if not found.telling.ends_name and not found.name.isupper():  # it may be a test or a service: "password_form: "
        return (values.changes_case_often(value) or (is_setting and not found.name.startswith("test"))) and _fits(found)
    if found.telling.word == "password":
        is_field = re.match(r",? \w+[:=]", found.after) is not None  # "{User:ann Password:x Port:5432}"
        return found.ends_line or is_field or values.looks_generated(value)
    return (is_setting or (values.looks_generated(value) and not values.is_object_name(value))) and _fits(found)


def _fits(found: _Assignment) -> bool:
    """Names with `token` or `secret` also label things that are not secret, so the value has to fit."""
    name, value = found.name.lstrip("-"), found.value
    word, ends_name = found.telling
    if word == "password" and ends_name and (found.is_flag or name.lower() not in ("pass", "pw")):
        return True
    if value.startswith(("http://", "https://")) and "?" not in value and "@" not in value:
        return False
    if (" " in value and any(map(values.is_prose, value.split()))) or (value.isdigit() and len(value) < 6):
        return False
    if word == "hint":
        is_setting = (name.isupper() or found.is_flag) and not _NOT_A_VALUE.fullmatch(value) and "/" not in value
        if is_setting and values.looks_generated(value) and not values.is_object_name(value):
            return True
        if is_setting and name.endswith("_KEY") and found.ends_line and value.replace("-", "").isalpha():
            return len(value) >= 6 and not _KEY_OF_DATA.search(name)  # words, but no file's name such as "id_rsa"
        return values.changes_case_often(value) or _OPAQUE.fullmatch(value) is not None
    if not ends_name or word == "password":
        is_sure = name.isupper() or (word == "password" and name.lower() != "pass" and not name.startswith("test"))
        is_generated = values.looks_generated(value) and not values.is_object_name(value)
        if len(value) < 6:
            return len(value) >= 4 and is_sure and is_generated and not _NOT_A_VALUE.fullmatch(value)
        return is_sure or is_generated
    if word == "secret" and _KUBERNETES_SECRET.fullmatch(name):
        return not values.is_object_name(value)
    if name.lower() == "token":
        return len(value) >= (6 if found.is_flag else 8 if found.sign == "=" else 12) or values.looks_generated(value)
    return True


KINDS = (
    SecretKind(
        "named value",
        verbose(_TRIGGER),
        _named_values,
        secrets=(
            "PGPASSWORD={word} psql -h db",
            "DB_PASS={word}&{short}",
            "DB_PASSWORD_PROD={short}",
            "DB_PASSWORD=Ab({word})!",
            "STRIPE_KEY={hex32}",
            "+ export DEPLOY_KEY={word}",
            "    [db_password] => {word}",
            "url=/a token={word} status=403",
            "ADMIN_PASSWORD={word} {word} {word}",
            "export AWS_SECRET_ACCESS_KEY='/{mixed}'",
            "aws_secret_access_key = {mixed}",
            "Server=db;Pwd={word};Encrypt=true",
            "GET /login?user=ann&access_token={short}&page=2",
            "helm install --set db.password={word} --api-key {short}",
            '["--password", "{word}"]',
            "oc login --token {word}",
            "[\n  '--password',\n  '{word}'\n]",
            'command failed: "keytool" "-storepass" "{word}" "-list"',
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
            "DB_PASSWORD_PROD={word} SECRET_STRIPE={word} SSHPASS={word} REGISTRY_CREDS_PSW={word}",
            "VAULT_SECRET_ID={hex32} STRIPE_KEY_LIVE={hex32} REGISTRY_CREDS=ci:{word} JWT_SALT={mixed}",
            '{"apiKeyStaging": "{short}", "db_pass_old": "{short}"}',
            "  GITHUB_TOKEN_RO: {word}",
            'DB_PASSWORD=ab"!{word}',
            "+ DB_PASSWORD='it'\\''s {word}'",
            "Step 4/9 : ENV DB_PASSWORD {word}",
            "DB_PASSWORD                    {word}",
            "| API_TOKEN | {word} |",
            "poetry config pypi-token.pypi {short}",
            "npm config set //registry.example.com/:_authToken {short}",
            "aws configure set aws_secret_access_key {mixed} --profile ci",
            "[('DB_PASSWORD', '{mixed}')]",
            "ParameterKey=DbPassword,ParameterValue={word}",
            "API_TOKENS={short} CLIENTSECRETPROD={short} SESSION_COOKIE={short} GH_PAT_CI={short} CARD_PIN={short}",
            "machine example.com login ci password {word}!",
            "TF_VAR_db_password_prod={word} SECRET_FOR_TESTS={word} DB_PASSWORD_SERVER={short}",
            "curl -H 'PRIVATE-TOKEN: {word}' localhost; redis-cli --pass {word}",
            "Command '['yarn', 'config', 'set', 'npmAuthToken', '{word}']' returned non-zero exit status 1.",
            '  12 |   const token = "{short}";',
            "keytool -importkeystore -srcstorepass {word} -keypass {word}",
            "skopeo copy --dest-creds ci:{word} a b",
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
            "./deploy.sh: line 4: DB_PASSWORD: unbound variable",
            "API_TOKEN: parameter null or not set",
            "deploy.sh: SIGNING_KEY_PASSWORD: Variable ist nicht gesetzt",
            "DB_PASSWORD not set",
            "Could not find io.jsonwebtoken:jjwt:0.9.1.",
            "Could not resolve org.shop:auth-token:jar:2.1",
            "jsonwebtoken: ^9.0.2",
            "TokenExpiredError: jwt expired",
            "test_password_form: mismatch2",
            "PASSWORD_FILE=secrets.txt TOKEN_TTL=3600000 SECRET_NAME=shopdatabase REGISTRY_CREDS_USR=deployer",
            "BYPASS=everything PASS_RATE=0.951234 AUTHOR=somebody AUTH_MODE=kerberos",
            "CACHE_KEY=9f3c07be9f3c07be9f3c07be",
            "SONAR_PROJECT_KEY=bakery\nSSH_KEY=id_rsa\nSHARD_KEY=customer is not a column",
            "tokenizer=wordpiece passwordless=always",
            "PASS src/cart2.test.ts",
            '{"password":["is too short"]}',
            '{"job-token":true,"proxy-cached":true}',
            "docker build --secret id=GIT_AUTH_TOKEN,src=/run/a .",
            "TOKEN_SERVICE=accounts NODE_AUTH_TOKEN=XXXXX-XXXXX",
            "token.value = `/${value.pattern}/${value.flags}`;",
            "  12 |   const token = response.data.accessToken",
            "    self.password = hashed_password",
            "$token = $this->getToken();",
            "  API_TOKEN: process.env.API_TOKEN,",
            "    password: SecretStr",
            "53 |     pub group_passwd: *mut c_char,",
            "ServerTest#test_with_api_key = 0.14 s = .",
            "Untagged: shop/test-auth:3.0.0-dev.0.20260302101504-9f3c07be9f3c",
        ),
    ),
)
