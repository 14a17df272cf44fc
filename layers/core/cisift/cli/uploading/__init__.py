"""Packs logs for upload, with the facts of their run. Sending them is left to the caller."""

from cisift.cli.uploading.code_owners import CODE_OWNERS, find_code_owners
from cisift.cli.uploading.environment import facts_from_environment
from cisift.cli.uploading.naming import upload_key
from cisift.cli.uploading.pack import Packing, gather, manifest_of, pack

__all__ = [
    "CODE_OWNERS",
    "Packing",
    "facts_from_environment",
    "find_code_owners",
    "gather",
    "manifest_of",
    "pack",
    "upload_key",
]
