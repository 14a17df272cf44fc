"""Reads from a record such as "updated ConfigMap" which object was written, and on whose behalf."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from cisift.find.records import Record
from cisift.find.services.names import mask_names
from cisift.find.services.subjects import Subject, kind_in, subject_of

_READ_LENGTH = 300
_NAME = r"[a-z0-9][a-z0-9.-]{0,252}(?<!\.)"
_REFERENCE = re.compile(rf"(?:(?P<namespace>{_NAME})/)?(?P<name>{_NAME})")
_FOR = re.compile(r"\b(?:by|for|from|behalf[ ]of|to[ ]match)[ ]")
# Updated ConfigMap shop/settings for tenant "a"
_IN_MESSAGE = re.compile(
    rf"""(?x) (?P<for>{_FOR.pattern} (?:the[ ])?
      (?:[A-Za-z]++[ ](?=\S*+\s*+$|\S*?["'/\d-]))? )?       # the owner's kind
    (?<![\w./:@=-]) (?P<quote>["'])? (?P<reference>(?:{_NAME}/)?{_NAME}) (?![\w/=-])"""
)
_PAIRS_FOLLOW = re.compile(r" [\w.-]{1,64}=.*", re.DOTALL)
_OWNER_KEY = re.compile(
    r"""(?ix) (?:owner|owned.?by|(?:field.?)?manager|(?:managed|updated|requested|triggered).?by|by|writer|actor
    | parent|source|tenant) (?:.?(?:name|ref|id))?"""
)
_TARGET_KEYS = frozenset({"", "target", "object", "obj", "resource", "child", "key"})
_WHERE_IT_RUNS = frozenset({"pod", "node", "host", "cluster", "service", "namespace", "container"})


class Owner(NamedTuple):
    """Who wrote, in each way that a record can say it. The first in which the writers alternate names them."""

    stated: str
    namespace: str  # of the object that was being reconciled
    object: str
    controller: str


class Write(NamedTuple):
    kind: str  # or, where none is given, whatever tells this write from others to an object of that name
    target: str
    owner: Owner


def write_of(record: Record) -> Write | None:
    """None if the record does not say both what was written and by whom."""
    fields, message = record.fields, _PAIRS_FOLLOW.sub("", record.message[:_READ_LENGTH])
    if not any(map(_names_a_writer, fields)) and not _FOR.search(message):
        return None
    reconciled = subject_of(record)
    kind = str(fields.get("kind") or "").rpartition(".")[2][:64] or kind_in(message)
    target, stated = _named_in_message(message)
    for key, value in fields.items():
        if not stated and _is_owner_key(key):
            stated = str(_reference(value) or (value if isinstance(value, str) else ""))[:_READ_LENGTH]
    if target is None:
        in_fields = [each for each in _named_in_fields(fields, message, kind) if str(each) != stated]
        others = [each for each in in_fields if not reconciled or each.name != reconciled.name]
        target = next(iter(others or in_fields), reconciled)
    if target is None:
        return None
    if not target.namespace and reconciled and not kind.startswith("Cluster"):
        target = target._replace(namespace=reconciled.namespace)
    is_own = reconciled is None or str(reconciled) == str(target)
    namespace, owner = ("", "") if reconciled is None or is_own else (reconciled.namespace, str(reconciled))
    controller = str(fields.get("controller") or "")[:_READ_LENGTH]
    if not (stated or owner or controller):
        return None
    # Two controllers can each tend their own part of the object that both reconcile.
    kind = kind or ("" if is_own else target.kind) or (f"{mask_names(message)}." if is_own and not stated else "")
    return Write(kind, str(target), Owner(stated, namespace, owner, controller))


@lru_cache(maxsize=1024)
def _names_a_writer(key: str) -> bool:
    return key.lower() in ("controller", "controllerkind", "name", "request.name") or _is_owner_key(key)


@lru_cache(maxsize=1024)
def _is_owner_key(key: str) -> bool:
    return _OWNER_KEY.fullmatch(key) is not None


@lru_cache(maxsize=1024)
def _named_in_message(message: str) -> tuple[Subject | None, str]:
    target, owner = None, ""
    for found in _IN_MESSAGE.finditer(message):
        reference, before = found["reference"], message[: found.start()].rstrip().rpartition(" ")[2]
        is_name = not reference[0].isdigit() and (found["quote"] or "/" in reference or "-" in reference)
        if found["for"]:
            owner = owner or (reference if is_name or found["for"].count(" ") > 1 or found["for"] == "by " else "")
        elif is_name and target is None and (found["quote"] or "/" in reference or kind_in(before)):
            target = _reference(reference)
    return target, owner


def _named_in_fields(fields: dict[str, Any], message: str, kind: str) -> Iterator[Subject]:
    """A field names what was written if it is called so, or after the kind of thing that the message speaks of."""
    words = message.lower().replace("config map", "configmap").split()
    for key, value in fields.items():
        stem = key.lower().removesuffix("name").rstrip("._-")
        is_named_for_it = (
            stem == kind.lower() if kind else stem in words or (kind_in(stem) and stem not in _WHERE_IT_RUNS)
        )
        if (is_named_for_it or stem in _TARGET_KEYS) and (reference := _reference(value)):
            prefix = key[: -len("name")] if key.lower().endswith("name") else key
            spellings = (f"{prefix}Namespace", f"{prefix}namespace", "namespace")
            namespace = reference.namespace or next((str(fields[each]) for each in spellings if each in fields), "")
            yield Subject(
                "" if kind.startswith("Cluster") else namespace[:64],
                reference.name,
                kind="" if stem in _TARGET_KEYS else stem,
            )


def _reference(value: object) -> Subject | None:
    if isinstance(value, dict) and isinstance(name := value.get("name") or value.get("Name"), str):
        namespace = value.get("namespace") or value.get("Namespace")
        value = f"{namespace}/{name}" if namespace else name
    if isinstance(value, str) and value.count("/") == 2:  # ConfigMap/shop/settings
        value = value.partition("/")[2]
    found = _REFERENCE.fullmatch(value.lower()) if isinstance(value, str) else None
    return Subject(found["namespace"] or "", found["name"]) if found else None
