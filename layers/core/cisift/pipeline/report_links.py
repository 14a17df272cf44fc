"""Links to a report's page: into the S3 console, under the team's own address, or signed for the viewer."""

import hmac
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote

from cisift.model.config import Config
from cisift.pipeline import clock, storage
from cisift.pipeline.pointers import RunRef
from cisift.pipeline.settings import PostSettings

_CONSOLES = {"cn-": "console.amazonaws.cn", "us-gov-": "console.amazonaws-us-gov.com"}
_DAY = 86_400


@dataclass(frozen=True)
class ReportLinks:
    settings: PostSettings
    signing_key: Callable[[], str]  # asked only if the stack has a viewer

    def of_run(self, run: RunRef, config: Config) -> str:
        return self.of_page(storage.report_key(run.job, run.id, run.attempt, "html"), config)

    def of_page(self, key: str, config: Config) -> str:
        if config.report_base_url:  # it stands for the top of the bucket
            return f"{config.report_base_url.rstrip('/')}/{quote(key)}"
        if viewer := self.settings.viewer_url:
            expires = str(int(clock.now()) + self.settings.viewer_link_days * _DAY)
            signature = _signature(key, expires, self.signing_key())
            return f"{viewer.rstrip('/')}/{quote(key)}?expires={expires}&signature={signature}"
        bucket, region = self.settings.bucket_name, self.settings.aws_region
        host = next((host for start, host in _CONSOLES.items() if region.startswith(start)), "console.aws.amazon.com")
        return f"https://{host}/s3/object/{bucket}?region={region}&prefix={quote(key)}"


def check_link(key: str, query: Mapping[str, str], signing_key: str) -> Literal["valid", "expired", "invalid"]:
    expires, given = query.get("expires", ""), query.get("signature", "")
    if not given.isascii() or not hmac.compare_digest(given, _signature(key, expires, signing_key)):
        return "invalid"
    return "valid" if clock.now() < int(expires) else "expired"


def _signature(key: str, expires: str, signing_key: str) -> str:
    # Quoted, so that no other key and expiry give the same text.
    signed = f"{quote(key, errors='replace')} {quote(expires, errors='replace')}"
    return hmac.digest(signing_key.encode(), signed.encode(), "sha256").hex()
