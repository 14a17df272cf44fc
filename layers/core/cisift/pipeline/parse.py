"""The first step: an upload becomes a stored result, and a pointer to it."""

import re
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Literal, get_args

from cisift.find.archive import ANALYZER_VERSION, analyze
from cisift.model.codec import from_json, to_json
from cisift.model.config import Config
from cisift.model.errors import UsageError
from cisift.model.history import identify
from cisift.model.result import MemberCoverage, Result
from cisift.model.run import first_known
from cisift.pipeline import clock, storage
from cisift.pipeline.events import Upload, uploads_in
from cisift.pipeline.pointers import ResultPointer
from cisift.pipeline.ports import Objects, OpenUpload, Queue, Telemetry
from cisift.pipeline.settings import ParseSettings
from cisift.pipeline.stored_config import read_config
from cisift.read.archive import Source
from cisift.read.facts import check_key_pattern, from_key, from_metadata

RESERVE_SECONDS = 30  # before the function's deadline, for finishing the analysis and storing it

_NAMED_BY_CONTENT = re.compile(r"[0-9a-f]{12}\.tar\.gz")

Handled = Literal["analyzed", "known", "skipped"]


@dataclass(frozen=True)
class Parser:
    settings: ParseSettings
    objects: Objects
    results: Queue
    telemetry: Telemetry

    def handle(self, event: Mapping[str, Any], seconds_left: Callable[[], float]) -> dict[str, int]:
        handled = [self._parse(upload, lambda: seconds_left() < RESERVE_SECONDS) for upload in uploads_in(event)]
        return {way: handled.count(way) for way in get_args(Handled)}

    def _parse(self, upload: Upload, out_of_time: Callable[[], bool]) -> Handled:
        upload_id = storage.upload_id(upload.bucket, upload.key)
        self.telemetry.concerns(upload=upload_id)
        if reason := self._reason_to_skip(upload):
            self.telemetry.info(f"skipped: {reason}", bucket=upload.bucket, key=upload.key)
            return "skipped"
        config = read_config(self.objects, self.telemetry).config
        read_at = clock.microseconds()
        opened = self.objects.open_upload(upload.bucket, upload.key, upload.etag)
        if opened is None:
            self.telemetry.warning("skipped: deleted, archived, or replaced by a newer upload", key=upload.key)
            return "skipped"
        with closing(opened.stream):
            key = self._result_key(upload, opened, config, read_at)
            stored = self.objects.read(key)
            result = from_json(Result, stored) if stored else self._analyze(upload, opened, config, out_of_time)
        if not stored:
            self.objects.create(key, to_json(result), "application/json")

        job, run_id, attempt = identify(result)
        self.telemetry.concerns(job=job, run_id=run_id, attempt=attempt)
        pointer = ResultPointer(
            upload=upload_id,
            result=key,
            read_at=read_at,
            uploaded_at=upload.uploaded_at or clock.sortable(opened.modified),
            quiet=upload.backfill,
            part=_part(upload.key, attempt),
        )
        # Also when the result was there: whoever wrote it may have died before sending this.
        self.results.send(to_json(pointer), group=storage.short_hash(job))
        handled: Handled = "known" if stored else "analyzed"
        self.telemetry.info(handled, key=upload.key, bytes=opened.size, records=result.coverage.records)
        return handled

    def _reason_to_skip(self, upload: Upload) -> str | None:
        if upload.bucket not in (self.settings.bucket_name, self.settings.existing_bucket):
            return "unknown bucket"
        if not upload.key.startswith(self._prefix(upload)):
            return "not under the upload prefix"
        return "a folder" if upload.key.endswith("/") else None

    def _prefix(self, upload: Upload) -> str:
        is_existing = upload.bucket == self.settings.existing_bucket
        return self.settings.existing_bucket_prefix if is_existing else storage.UPLOAD_PREFIX

    def _key_pattern(self, upload: Upload, config: Config) -> str | None:
        is_where_ci_uploads = upload.bucket == (self.settings.existing_bucket or self.settings.bucket_name)
        return config.key_pattern or (self.settings.key_pattern if is_where_ci_uploads else None) or None

    def _result_key(self, upload: Upload, opened: OpenUpload, config: Config, read_at: int) -> str:
        """Derived from all that the result depends on, so that a result never has to be overwritten."""
        content = storage.content_id(opened.etag, opened.metadata)
        prefix = storage.results_prefix(storage.upload_id(upload.bucket, upload.key), content)
        if upload.backfill and not upload.force and (earlier := self.objects.newest(prefix)):
            return earlier
        method = (
            ANALYZER_VERSION,
            config.limits,
            config.rules,
            self._prefix(upload),
            self._key_pattern(upload, config),
        )
        return f"{prefix}{storage.short_hash(method, upload.force and read_at)}.json"

    def _analyze(self, upload: Upload, opened: OpenUpload, config: Config, out_of_time: Callable[[], bool]) -> Result:
        pattern, notes = self._key_pattern(upload, config), []
        try:
            if pattern:
                check_key_pattern(pattern)
        except UsageError as error:  # CloudFormation cannot check the parameter
            pattern, notes = None, [MemberCoverage("KeyPattern", note=f"parameter ignored: {error}", read=False)]
            self.telemetry.warning("the stack's KeyPattern is broken, and is ignored", problem=str(error))
            self.telemetry.count("ConfigurationBroken")
        facts = first_known(from_metadata(opened.metadata), from_key(upload.key, self._prefix(upload), pattern))
        source = Source.from_stream(upload.key.rpartition("/")[2], opened.stream, opened.size)
        result = analyze([source], config, uploaded=facts, out_of_time=out_of_time)
        result.coverage.members += notes
        self.telemetry.count("ArchivesAnalyzed")
        if not result.coverage.complete:
            self.telemetry.count("ArchivesIncomplete")
        return result


def _part(key: str, attempt: int) -> str | None:
    """`cisift upload` calls an archive `<attempt>-<name>.tar.gz`, with a hash of its content for want of a name."""
    name = key.rpartition("/")[2].removeprefix(f"{attempt}-")
    return None if _NAMED_BY_CONTENT.fullmatch(name) else storage.short_hash(name)
