"""What the uploader says of a run: in a manifest, in S3 metadata, or in the object's key."""

from cisift.read.facts.fields import read_fields
from cisift.read.facts.key import check_key_pattern, from_key
from cisift.read.facts.manifest import MANIFEST_NAME, Manifest, read_manifest
from cisift.read.facts.metadata import from_metadata

__all__ = [
    "MANIFEST_NAME",
    "Manifest",
    "check_key_pattern",
    "from_key",
    "from_metadata",
    "read_fields",
    "read_manifest",
]
