"""Credentials in the parts of a request: URLs, headers, and the options of common clients."""

import re

from cisift.match.redaction.kind import MASK, SecretKind, masking
from cisift.match.redaction.values import is_placeholder, is_prose, looks_generated

_AFTER_HEADER = r"""\\{0,7}["']?\]?(?: ?(?::|=>?) {0,8}|, ?(?=b?["']))(?:\[\]string\{|\[)?(?:b?\\{0,7}["'])?"""
_CREDENTIAL = r"""[^\s"'\\,;<>()\[\]{}]++"""
_SCHEMES = r"bearer|basic|token|negotiate|ntlm|api-?key|bot|oauth|ssws|splunk|sharedkey|dpop|key"
_ARGUMENT = r"""(?:\\?"([^"\\\n]{1,200}+)|'([^'\n]{1,200}+)|([^\s"'\\-][^\s"'\\]*+))"""
_SAME_COMMAND = r"[^\n|;&]{0,200}?"


def _is_given(value: str) -> bool:
    return not is_placeholder(value[:200]) and not is_prose(value[:200])


def _is_credential(value: str) -> bool:
    return len(value) >= 8 and _is_given(value) and looks_generated(value[:200])


def _is_url_password(value: str) -> bool:
    return not is_placeholder(value) and not re.match(r"\d{1,5}[/?#,]", value)  # a port, and an @ further on


def _mask_cookies(text: str) -> str:
    mask_values = masking(r"(?i)(?:domain|path|expires|samesite)=[^;]*+|=([^\s;]++)", _is_cookie)
    return re.sub(rf"""(?i)(cookie{_AFTER_HEADER})([^\n"'\\\]]*+)""", lambda m: m[1] + mask_values(m[2]), text)


def _is_cookie(value: str) -> bool:
    return len(value) >= 6 and not re.match(r"(?i)(?:domain|path|expires|samesite)=", value) and MASK[:-1] not in value


KINDS = (
    SecretKind(
        "password in a URL",
        r":\\?/\\?/[^\s/:]*:[^\s@]+@|@(tcp|unix)\(",
        masking(
            r""":\\?/\\?/[^\s/:"'\\\[]{0,100}+:((?:[^\s"\\@]{1,300}+)(?:@[^\s"'\\@/,]{0,100}+(?=@)){0,4})@(?!sha\d+:)"""
            r"""|(?<=\w):([^\s:"'\\@]{1,100}+)@(?:tcp|unix)\(""",
            _is_url_password,
        ),
        secrets=(
            "dial postgres://shop:{word}@db:5432/shop failed",
            "redis://:{short}@cache",
            "amqp://bob@corp:{word}@{short}@mq/",
            "mysql://root:{word}/{short}@db",
            "shop:{word}@tcp(db:3306)/shop",
        ),
        harmless=(
            "GET http://registry:4873/@shop/ui",
            "ssh://git@example.com:22/shop.git",
            "docker://alpine:3.20@sha256:9f3c07be",
            "https://ci:${CI_JOB_TOKEN}@example.com/shop.git",
        ),
    ),
    SecretKind(
        "password in an Oracle URL",
        r"jdbc:oracle:",
        masking(r"jdbc:oracle:\w{1,8}:\w{1,60}/([^\s@]{1,100})@", _is_given),
        secrets=("jdbc:oracle:thin:shop/{word}@db:1521/shop",),
        harmless=("jdbc:oracle:thin:@db:1521/shop",),
    ),
    SecretKind(
        "token as a URL's user",
        r"://[\w-]{20,}(:x-oauth-basic|:)?@",
        masking(r"://([\w-]{20,200}+)(?::[^\s@]{0,20})?@", _is_credential),
        secrets=("https://{hex32}@example.com/shop.git",),
        harmless=("ssh://continuous-integration@example.com",),
    ),
    SecretKind(
        "signed URL",
        r"(?i)(signature|credential|[?&;6](sig|key|code|hmac|jwt|auth))(=|%3D)",
        masking(
            r"(?i)(?:[?&;]|\\u0026|%26|%3F|, ?(?=signature=)|HMAC-SHA256 )"
            r"(?:(?:x-amz-|x-goog-|oauth_)?(?:signature|credential)|sig|key|code|hmac|jwt|auth)(?:=|%3D)"
            r"""((?:(?!%26)[^\s&"'\\<>,;)])++)""",
            lambda value: len(value) >= 10 and _is_credential(value) and not re.search(r"\.[a-z]{2,4}\Z", value),
        ),
        secrets=(
            "https://b.s3.amazonaws.com/k?X-Amz-Expires=60&X-Amz-Signature={hex32}",
            "https://a.blob.core.windows.net/c?sv=2024-05-04\\u0026sig={mixed}%3D",
            "https://cdn.example.com/f?Expires=1&amp;Signature={mixed}",
        ),
        harmless=("/objects?key=report-2026.html", "/callback?code=404", "method signature=(Ljava/lang/String;)V"),
    ),
    SecretKind(
        "webhook URL",
        r"hooks\.slack\.com|/api/(v\d+/)?webhooks/|office(365)?\.com/webhook|/hooks/[a-z0-9]{26}",
        masking(
            r"(?:hooks\.slack\.com\\?/[a-z]{1,20}\\?/|discord(?:app)?\.com/api/(?:v\d+/)?webhooks/"
            r"|office(?:365)?\.com/webhook(?:b2)?/)((?:[\w@/-]|\\/){16,}+)|/hooks/([a-z0-9]{26})(?![\w.-])"
        ),
        secrets=(
            "POST https://hooks.slack.com/services/T01/B02/{mixed}",
            "https://discord.com/api/webhooks/1234/{mixed}",
            "https://shop.webhook.office.com/webhookb2/{hex32}@{hex32}/IncomingWebhook/{hex32}",
        ),
        harmless=("dial tcp: lookup hooks.slack.com: no such host", ".git/hooks/pre-commit"),
    ),
    SecretKind(
        "Authorization header",
        r"""(?i)authorization[\\"'\] ]*[:=,]""",
        masking(
            rf"(?i)authorization{_AFTER_HEADER}(?:{_SCHEMES})(?: {{1,8}}|%20)({_CREDENTIAL})",
            lambda value: _is_given(value) and value.lower() not in ("token", "header", "auth", "authentication"),
        ),
        secrets=(
            "curl -H 'Authorization: Bearer {word}' localhost",
            '{"Authorization":["Basic {short}=="]}',
            '{\\"proxy-authorization\\": \\"token {short}\\"}',
            "map[Authorization:[Bearer {short}]]",
        ),
        harmless=("Authorization: Bearer $TOKEN", "AUTHORIZATION: basic ***", "authorization: token expired"),
    ),
    SecretKind(
        "Authorization header with no usual scheme",
        r"""(?i)authorization[\\"'\] ]*[:=,]""",
        masking(
            rf"(?i)authorization{_AFTER_HEADER}(?!AWS4)(?:(?-i:[A-Z])[a-z-]{{2,20}} )?({_CREDENTIAL})",
            lambda value: len(value) >= 12 and _is_credential(value) and "://" not in value,
        ),
        secrets=("Authorization: {mixed}", "Authorization: Custom {hex32}"),
        harmless=("authorization: denied by policy", "Authorization: SubjectAccessReview failed"),
    ),
    SecretKind(
        "Digest response",
        r"Digest username=",
        masking(r"""response=\\{0,7}"?([0-9a-f]{16,}+)"""),
        secrets=('Authorization: Digest username="ann", response="{hex32}"',),
        harmless=('Digest username="ann" response=401',),
    ),
    SecretKind(
        "bearer token",
        r"(?i)bearer( |%20)",
        masking(r"(?i)bearer(?: {1,8}|%20)([\w.~+/-]{8,}+=*+)", _is_credential),
        secrets=("sent Bearer {mixed}",),
        harmless=("invalid bearer token", 'WWW-Authenticate: Bearer realm="shop"', "Bearer authentication failed"),
    ),
    SecretKind(
        "cookie",
        r"""(?i)cookie[\\"' ]*[:=]""",
        _mask_cookies,
        secrets=("Cookie: theme=dark; session={mixed}", '"set-cookie":"sid={short}; Path=/; Domain=example.com"'),
        harmless=("failed to parse cookie: missing name", "Set-Cookie: theme=dark; Path=/checkout"),
    ),
    SecretKind(
        "password option of a client",
        r"(login|sshpass|mysql\w*|mariadb|mongo\w*|redis-cli|curl) .*-[pauU]",
        masking(
            rf"\b(?:(?:login|mongo(?:sh|dump|restore)?)(?= ){_SAME_COMMAND} -p[ =]|sshpass -p ?"
            rf"|(?:mysql(?:dump|admin)?|mariadb)(?= ){_SAME_COMMAND} -p|redis-cli(?= ){_SAME_COMMAND} -a ){_ARGUMENT}"
            rf"""|\bcurl(?= ){_SAME_COMMAND} (?:-[A-Za-z]{{0,5}}[uU]|--user|--proxy-user)[ =]?\\?["']?"""
            r"""[^\s:"']{0,100}+:([^\s"'\\]++)""",
            _is_given,
        ),
        secrets=(
            "docker login -u ci -p {word} registry.example.com",
            "mysql -h db -p{short} shop",
            "sshpass -p '{word} {word}' ssh host",
            "curl -sS -u admin:{word} localhost",
        ),
        harmless=("docker run mysql -p 3306:3306", "oc login -u ci -p $PASSWORD", "login && mkdir -p out"),
    ),
)
