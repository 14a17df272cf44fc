"""Keys and tokens that are known by their own shape, wherever they stand."""

import re

from cisift.match.redaction.kind import SecretKind, masking

# Not inside a word; but an escaped newline, a percent escape and a colour code end in a letter or digit too.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=\dm)|(?<=\\u00[0-9a-f]{2}))"
_BASE64_DOCKER_LOGIN = ("eyJhdXRocyI6", "ewoJImF1dGhz", "ewogICJhdXRo")


def _is_random(key: str) -> bool:
    """Pod and package names can start like a key, but are short lower-case words."""
    return re.search(r"[A-Za-z0-9]{16}|[A-Z][\w-]{0,40}\d|\d[\w-]{0,40}[A-Z]", key) is not None


def _is_web_token(text: str) -> bool:
    return text.count(".") >= 2 or ".eyJ" in text or text.startswith(("eyJhbGci", *_BASE64_DOCKER_LOGIN))


KINDS = (
    SecretKind(
        "AWS access key id",
        r"AKIA|ASIA|ABIA|ACCA",
        masking(_START + r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16,}+"),
        secrets=("using AKIA{upper16} in eu-west-1", "keys:\\nASIA{upper16}"),
        harmless=("region ASIA_PACIFIC_SOUTHEAST_TWO", "SLOVAKIANLOCALESETTINGSTEST"),
    ),
    SecretKind(
        "Google, Azure and other cloud keys",
        r"AIza|ya29\.|GOCSPX-|\dQ~|do[opr]_v1_|hv[sbr]\.|\.atlasv1\.|dapi[0-9a-f]{32}|glsa_|glc_|AGE-SECRET-KEY-",
        masking(
            _START + r"(?:(?:AIza|ya29\.|GOCSPX-|do[opr]_v1_|hv[sbr]\.|glsa_|glc_|AGE-SECRET-KEY-)[\w-][\w.+/-]{19,}+=*"
            r"|[\w~.]{3}\dQ~[\w~.-]{30,}+|[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{30,}+|dapi[0-9a-f]{32})",
            _is_random,
        ),
        secrets=("AIza{mixed}", "ya29.{mixed}", "GOCSPX-{mixed}", "abc8Q~{mixed}", "dop_v1_{hex32}", "hvs.{mixed}"),
        harmless=("AIza is the prefix", "hvs.internal.example.com/v1/health"),
    ),
    SecretKind(
        "Git host token",
        r"gh[pousr]_|github_pat_|gl(pat|dt|rt|ptt|cbt|ft|oas|soat|imt|agent)-|GR1348941|ATBB|AT[AC]TT",
        masking(
            r"gh[pousr]_[A-Za-z0-9]{20,}+|github_pat_\w{20,}+|GR1348941[\w-]{20,}+|(?:ATBB|AT[AC]TT3)[\w=-]{24,}+"
            r"|gl(?:pat|dt|rt|ptt|cbt|ft|oas|soat|imt|agent)-[\w-]{16,}+(?:\.\w++)*+"
        ),
        secrets=("ghp_{mixed}", "\\nghs_{mixed}", "github_pat_{mixed}_{mixed}", "glpat-{mixed}", "ATBB{mixed}"),
        harmless=("test_highs_and_lows_are_reported", "tokens start with ghp_ or glpat-"),
    ),
    SecretKind(
        "package registry token",
        r"npm_[A-Za-z0-9]{30}|pypi-Ag|dckr_[op]at_|hf_|rubygems_|AKCp|bk[a-z]{2}_|sq[apu]_",
        masking(
            _START + r"(?:(?:npm_|hf_|rubygems_|AKCp|bk(?:ua|ar|ct)_|sq[apu]_)[A-Za-z0-9]{30,}+"
            r"|(?:pypi-Ag|dckr_[op]at_)[\w-]{20,}+)"
        ),
        secrets=("npm_{mixed}", "pypi-Ag{mixed}", "dckr_pat_{mixed}", "hf_{mixed}"),
        harmless=("npm_config_registry=https://registry.example.com", "in hf_hub_download"),
    ),
    SecretKind(
        "chat token",
        r"xox[a-z][-.]|xapp-|\d:AA|\b[MNO][\w-]{23,27}\.[\w-]{6}\.",
        masking(
            r"(?:xox[abeoprs]|xapp)-[A-Za-z0-9-]{10,}+|(?<=\d{8}:)AA[\w-]{30,}+"
            r"|(?<![\w.-])[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}+",
            lambda token: token.startswith("xox") or (re.search(r"\d", token) and _is_random(token)),
        ),
        secrets=("xoxb-1234-5678-{mixed}", "xapp-1-A01-{hex32}", "/bot123456789:AA{mixed}/sendMessage"),
        harmless=("expected an xoxb- token", "xapp-controller-manager"),
    ),
    SecretKind(
        "sk- style key",
        r"(^|[^a-z]|\\[nrt]|\dm|\\u00..)(sk-|[sr]k_(live|test)_|whsec_|gsk_|xai-|SG\.)",
        masking(
            _START + r"(?:(?:sk-|xai-)[\w-]{16,}+|(?:[sr]k_(?:live|test)_|whsec_|gsk_)[A-Za-z0-9+/=]{16,}+"
            r"|SG\.[\w-]{20,24}\.[\w-]{30,}+)",
            _is_random,
        ),
        secrets=("key sk-{mixed} refused", "sk-oai-{short}_{short}", "sk-ant-api03-{mixed}", "sk_live_{mixed}"),
        harmless=("task-0123456789abcdef0123", "pod sk-learn-server-7d9f8c6b5-x2x4z", "sk-ecdsa-sha2-nistp256"),
    ),
    SecretKind(
        "JSON web token",
        "|".join(("eyJ", *_BASE64_DOCKER_LOGIN[1:])),
        masking(
            _START
            + f"(?:(?:{'|'.join(_BASE64_DOCKER_LOGIN)})"
            + r"[\w+/=]*+|eyJ[\w-]{8,}+=*+(?:\.\.?[\w-]++=*+){0,4})",
            _is_web_token,
        ),
        secrets=("got eyJ{short}.eyJ{mixed}.{mixed}", "cut short: eyJ{short}.eyJ{short}", "eyJhdXRocyI6{line}"),
        harmless=("at org.shop.SurveyJsonSerializer.write(Survey.java:12)", "at KeyJsonAdapterFactory.Impl.create"),
    ),
    SecretKind(
        "OpenShift token",
        r"sha256(~|%7[Ee])",
        masking(r"sha256(?:~|%7[Ee])[\w-]{8,}+"),
        secrets=("oc login --token=sha256~{mixed}", "logged in with sha256~{short}-{short}"),
        harmless=("image@sha256:9f3c07be9f3c07be9f3c07be9f3c07be", "tokens look like sha256~..."),
    ),
)
