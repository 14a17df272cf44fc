"""Credentials in the parts of a request: URLs and headers."""

import re
from base64 import b64decode

from cisift.match.redaction.kind import MASK, SecretKind, matching, within
from cisift.match.redaction.values import is_given, is_placeholder, looks_generated

_AFTER_HEADER = r"""
    \\{0,7}["']?\]? (?:\ ?(?::|=>?)\ {0,8} | ,\ ?(?=b?["']))     # `": ` in JSON, `', ` in a tuple
    (?:\[\]string\{|\[)? (?:b?\\{0,7}["'])?                      # Go prints a list of values
"""
_CREDENTIAL = r"""[^\s"'\\,;<>()\[\]{}]++"""
_SCHEMES = ("Bearer", "Basic", "Token", "Negotiate", "NTLM", "ApiKey", "Api-Key", "Bot", "OAuth", "SSWS", "Key")


def _is_credential(value: str) -> bool:
    return len(value) >= 8 and is_given(value[:200]) and looks_generated(value[:200])


def _is_url_password(value: str) -> bool:
    return not is_placeholder(value) and not re.match(r"\d{1,5}[/?#,]", value)  # a port, and an @ further on


def _is_login_in_base64(value: str) -> bool:
    return len(value) % 4 == 0 and re.fullmatch(rb"[!-~]*:[ -~]+\n?", b64decode(value + "==")) is not None


def _is_cookie(value: str) -> bool:
    return len(value) >= 6 and not re.match(r"(?i)(?:domain|path|expires|samesite)=", value) and MASK[:-1] not in value


KINDS = (
    SecretKind(
        "password in a URL",
        r":\\?/\\?/[^\s/:]*:[^\s@]+@|@(tcp|unix)\(",
        matching(
            r""":\\?/\\?/[^\s/:"'\\\[]{0,100}+:                             # "://user:"
                ([^\s"\\@]{1,300}+(?:@[^\s"'\\@/,]{0,100}+(?=@)){0,4})      # the password, which may hold an @
                @(?!sha\d+:)
            | (?<=\w):([^\s:"'\\@]{1,100}+)@(?:tcp|unix)\(                  # Go's MySQL driver
            """,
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
        matching(r"jdbc:oracle:\w{1,8}:\w{1,60}/([^\s@]{1,100})@", is_given),
        secrets=("jdbc:oracle:thin:shop/{word}@db:1521/shop",),
        harmless=("jdbc:oracle:thin:@db:1521/shop",),
    ),
    SecretKind(
        "token as a URL's user",
        r"://[\w-]{20,}(:x-oauth-basic|:)?@",
        matching(r"://([\w-]{20,200}+)(?::[^\s@]{0,20})?@", _is_credential),
        secrets=("https://{hex32}@example.com/shop.git",),
        harmless=("ssh://continuous-integration@example.com",),
    ),
    SecretKind(
        "signed URL",
        r"(?i)(signature|credential|[?&;6](sig|key|code|hmac|jwt|auth))(=|%3D)",
        matching(
            r"""(?i) (?:[?&;]|\\u0026|%26|%3F|,\ ?(?=signature=)|HMAC-SHA256\ )      # where a parameter starts
            (?:(?:x-amz-|x-goog-|oauth_)?(?:signature|credential)|sig|key|code|hmac|jwt|auth) (?:=|%3D)
            ((?:(?!%26)[^\s&"'\\<>,;)])++)""",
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
        matching(
            r"""(?: hooks\.slack\.com\\?/[a-z]{1,20}\\?/ | discord(?:app)?\.com/api/(?:v\d+/)?webhooks/
                | office(?:365)?\.com/webhook(?:b2)?/ ) ((?:[\w@/-]|\\/){16,}+)
            | /hooks/([a-z0-9]{26})(?![\w.-])                                       # Mattermost
            """
        ),
        secrets=(
            "POST https://hooks.slack.com/services/T01/B02/{mixed}",
            "https://chat.example.com/hooks/9f3c07be9f3c07be9f3c07be12",
            "https://discord.com/api/webhooks/1234/{mixed}",
            "https://shop.webhook.office.com/webhookb2/{hex32}@{hex32}/IncomingWebhook/{hex32}",
        ),
        harmless=("dial tcp: lookup hooks.slack.com: no such host", ".git/hooks/pre-commit"),
    ),
    SecretKind(
        "Authorization header",
        r"""(?i)authorization[\\"'\] ]*[:=,]""",
        matching(
            rf"(?i)authorization{_AFTER_HEADER}(?:{'|'.join(_SCHEMES)})(?:\ {{1,8}}|%20)({_CREDENTIAL})",
            lambda value: is_given(value[:200]) and value.lower() not in ("token", "header", "auth", "authentication"),
        ),
        secrets=(
            *(f"curl -H 'Authorization: {scheme} {{word}}' localhost" for scheme in _SCHEMES),
            '{"Authorization":["Basic {short}=="]}',
            '{\\"proxy-authorization\\": \\"token {short}\\"}',
            "map[Authorization:[Bearer {short}]]",
        ),
        harmless=("Authorization: Bearer $TOKEN", "AUTHORIZATION: basic ***", "authorization: token expired"),
    ),
    SecretKind(
        "Authorization header with no usual scheme",
        r"""(?i)authorization[\\"'\] ]*[:=,]""",
        matching(
            rf"(?i)authorization{_AFTER_HEADER}(?!AWS4)(?:(?-i:[A-Z])[A-Za-z-]{{2,20}}\ )?({_CREDENTIAL})",
            lambda value: len(value) >= 12 and _is_credential(value) and "://" not in value,
        ),
        secrets=("Authorization: {mixed}", "Authorization: Custom {hex32}"),
        harmless=("authorization: denied by policy", "Authorization: SubjectAccessReview failed"),
    ),
    SecretKind(
        "Artifactory's header",
        r"(?i)x-jfrog-art-api",
        matching(rf"(?i)x-jfrog-art-api{_AFTER_HEADER}({_CREDENTIAL})", is_given),
        secrets=("curl -H 'X-JFrog-Art-Api: {short}' localhost",),
        harmless=("curl -H 'X-JFrog-Art-Api: $KEY' localhost",),
    ),
    SecretKind(
        "Digest response",
        r"Digest username=",
        matching(r"""response=\\{0,7}"?([0-9a-f]{16,}+)"""),
        secrets=('Authorization: Digest username="ann", response="{hex32}"',),
        harmless=('Digest username="ann" response=401',),
    ),
    SecretKind(
        "bearer token",
        r"(?i)bearer( |%20)",
        matching(r"(?i)bearer(?:\ {1,8}|%20)([\w.~+/-]{8,}+=*+)", _is_credential),
        secrets=("sent Bearer {mixed}",),
        harmless=("invalid bearer token", 'WWW-Authenticate: Bearer realm="shop"', "Bearer authentication failed"),
    ),
    SecretKind(
        "cookie",
        r"""(?i)cookie[\\"' ]*[:=]""",
        within(
            rf"""(?i)cookie{_AFTER_HEADER}([^\n"'\\\]]*+)""",
            matching(r"(?i)(?:domain|path|expires|samesite)=[^;]*+|=([^\s;]++)", _is_cookie),
        ),
        secrets=("Cookie: theme=dark; session={mixed}", '"set-cookie":"sid={short}; Path=/; Domain=example.com"'),
        harmless=("failed to parse cookie: missing name", "Set-Cookie: theme=dark; Path=/checkout"),
    ),
    SecretKind(
        "basic credentials",
        r"[Bb]asic [A-Za-z0-9+/]{8}",
        matching(r"[Bb]asic\ ([A-Za-z0-9+/]{8,}+={0,2})", _is_login_in_base64),
        secrets=("HEADER='Basic {login}'",),
        harmless=("Basic authentication is not supported", "basic settings"),
    ),
)
