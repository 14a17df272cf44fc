"""Keys and tokens that are known by their own shape, wherever they stand."""

import re

from cisift.match.redaction.kind import SecretKind, matching

# Not inside a word; but an escaped newline, a percent escape and a colour code end in a letter or digit too.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=\dm)|(?<=\\u00[0-9a-f]{2}))"
_LIKE_WORDS = ("sk-", "xai-", "xapp-", "hv")  # prefixes that a name can have too
_BASE64_DOCKER_LOGIN = ("eyJhdXRocyI6", "ewoJImF1dGhz", "ewogICJhdXRo")


def _is_random(key: str) -> bool:
    """Branches, pods and packages can start like a key, but consist of words and numbers: `sk-101-Fix-total`."""
    for part in re.split(r"[-_./]", key):
        is_mixed = part not in (part.lower(), part.upper())
        in_words = sum(map(len, re.findall(r"[A-Z]?[a-z]{2,}", part)))
        if len(part) >= 32 or (len(part) >= 8 and in_words < len(part) * 0.7 if is_mixed else len(part) >= 16):
            return True
    return False


def _prefixed(name: str, prefixes: str, rest: str, harmless: tuple[str, ...], example: str = "{mixed}") -> SecretKind:
    """Tokens that start with one of `prefixes`, which are separated by spaces."""
    starts = "|".join(map(re.escape, prefixes.split()))
    examples = tuple(f"using {prefix}{example} for it" for prefix in prefixes.split())
    find = matching(f"{_START}(?:{starts}){rest}", lambda key: not key.startswith(_LIKE_WORDS) or _is_random(key))
    trigger = f"(?:{starts})" + re.sub(r"(?<=[*+}])\+", "", rest)  # RE2 has no possessive repeats
    return SecretKind(name, trigger, find, examples, harmless)


def _is_web_token(text: str) -> bool:
    return text.count(".") >= 2 or ".eyJ" in text or text.startswith(("eyJhbGci", *_BASE64_DOCKER_LOGIN))


KINDS = (
    _prefixed(
        "AWS access key id",
        "AKIA ASIA ABIA ACCA",
        r"[A-Z0-9]{16,}+",
        harmless=("region ASIA_PACIFIC_SOUTHEAST_TWO", "SLOVAKIANLOCALESETTINGSTEST"),
        example="{upper16}",
    ),
    _prefixed(
        "key of Google, DigitalOcean, Vault, Grafana or age",
        "AIza ya29. GOCSPX- doo_v1_ dop_v1_ dor_v1_ hvs. hvb. hvr. glsa_ glc_ AGE-SECRET-KEY-",
        r"[\w-][\w.+/-]{19,}+=*",
        harmless=("AIza is the prefix", "hvs.internal.example.com/v1/health"),
    ),
    _prefixed(
        "token of GitHub, GitLab or Bitbucket",
        "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ GR1348941 ATBB ATATT3 ATCTT3"
        " glpat- gldt- glrt- glptt- glcbt- glft- gloas- glsoat- glimt- glagent-",
        r"[\w=-]{16,}+(?:\.\w++)*+",
        harmless=("test_highs_and_lows_are_reported", "tokens start with ghp_ or glpat-"),
    ),
    _prefixed(
        "token of a package registry, Buildkite or Sonar",
        "npm_ hf_ rubygems_ AKCp bkua_ bkar_ bkct_ sqa_ sqp_ squ_",
        r"[A-Za-z0-9]{30,}+",
        harmless=("npm_config_registry=https://registry.example.com", "in hf_hub_download"),
    ),
    _prefixed(
        "token of PyPI, Docker, Slack or a model's API",
        "pypi-Ag dckr_pat_ dckr_oat_ xoxa- xoxb- xoxe- xoxo- xoxp- xoxr- xoxs- xapp- sk- xai-",
        r"[\w-]{16,}+",
        harmless=(
            "expected an xoxb- token",
            "xapp-controller-manager",
            "task-0123456789abcdef0123",
            "pod sk-learn-server-7d9f8c6b5-x2x4z",
            "sk-ecdsa-sha2-nistp256",
            "branch sk-101-Fix-total-of-UpgradeToNet8AndFixCI",
        ),
        example="01-{short}_{short}",
    ),
    _prefixed(
        "key of Stripe or Groq",
        "sk_live_ sk_test_ rk_live_ rk_test_ whsec_ gsk_",
        r"[A-Za-z0-9+/=]{16,}+",
        harmless=("disk_test_0123456789abcdef0123",),
    ),
    SecretKind(
        "key with its mark inside",
        r"\dQ~|\.atlasv1\.|dapi[0-9a-f]{32}|SG\.|\d:AA|[MNO][DTjz][\w-]{22,26}\.[\w-]{6}\.",
        matching(
            rf"""{_START}(?: [\w~.]{{3}}\dQ~[\w~.-]{{30,}}+                 # Azure
                | [A-Za-z0-9]{{14}}\.atlasv1\.[\w=-]{{30,}}+                # Terraform
                | dapi[0-9a-f]{{32}}                                        # Databricks
                | SG\.[\w-]{{20,24}}\.[\w-]{{30,}}+                         # SendGrid
                | (?<=\d{{8}}:)AA[\w-]{{30,}}+                              # Telegram
                | (?<![\w.-])[MNO][DTjz][\w-]{{22,26}}\.[\w-]{{6}}\.[\w-]{{27,}}+ )  # Discord
            """,
            _is_random,
        ),
        secrets=(
            "abc8Q~{mixed}",
            "{short}abcd.atlasv1.{mixed}",
            "keys:\\ndapi{hex32}",
            "SG.{short}{short}.{mixed}",
            "/bot123456789:AA{mixed}/sendMessage",
            "MT{short}{short}ab.abcdef.{mixed}",
        ),
        harmless=("MicrosoftExtensionsHosting.Server.ApplicationLifetimeCallbacks",),
    ),
    SecretKind(
        "JSON web token",
        "|".join(("eyJ", *_BASE64_DOCKER_LOGIN[1:])),
        matching(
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
        matching(r"sha256(?:~|%7[Ee])[\w-]{8,}+"),
        secrets=("oc login --token=sha256~{mixed}", "logged in with sha256~{short}-{short}"),
        harmless=("image@sha256:9f3c07be9f3c07be9f3c07be9f3c07be", "tokens look like sha256~..."),
    ),
)
