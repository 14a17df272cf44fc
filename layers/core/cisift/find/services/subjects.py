"""Which object a record is about, and which piece of work it belongs to."""

from functools import lru_cache
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from cisift.find.records import Record
from cisift.find.records.json_format import decode
from cisift.match.regex import regex

_INCIDENT_KEYS = (
    *("reconcileID", "reconcile_id", "reconcileId", "loopID", "request_id", "requestID", "requestId", "req_id"),
    *("reqId", "trace_id", "traceID", "traceId", "TraceId", "trace.id", "correlation_id", "correlationId"),
    *("x-request-id", "x_request_id", "request-id", "RequestId", "request.id", "http.request.id", "trace-id"),
)
_NAME_KEYS = (("Request.Name", "Request.Namespace"), ("requestName", "requestNamespace"), ("name", "namespace"))
_REFERENCE_KEYS = ("object", "request", "resource", "pod", "key", "name", "namespacedName", "NamespacedName")
# Fields that are called after the kind of object that they name, as Kubernetes' logging conventions have it.
_KIND_KEYS = frozenset(
    {"object", "resource", "pod", "deployment", "statefulset", "statefulSet", "daemonset", "daemonSet", "replicaSet"}
    | {"pvc", "PVC", "volume", "certificate", "ingress", "gateway", "configmap", "configMap", "machine"}
)
# These name an object only with its namespace. Alone, `service=shop` is the program that logs.
_KIND_KEYS_WITH_NAMESPACE = frozenset(
    {"secret", "service", "application", "kustomization", "release", "route", "job", "endpoints", "HPA", "hpa"}
)
_ANY_KIND_KEYS = _KIND_KEYS | _KIND_KEYS_WITH_NAMESPACE
_REFERENCE_PARTS = frozenset({"name", "namespace", "kind", "apiVersion", "uid", "resourceVersion"})
_BARE_NAME = regex(r"[a-z][a-z0-9.-]{0,252}")
_REFERENCE = regex(r"([a-z0-9][a-z0-9-]{0,62})/([a-z0-9][a-z0-9.-]{0,252})")
# "ns/name" in prose, where a hyphen, a digit or the verb before it tells it from "read/write".
_NAMED_IN_TEXT = regex(
    r"""(?x) (?: (?:sync|reconcil)(?:ed|ing)[ ]['"]? | (?<![\w./:@-]) (?=[a-z/]{0,80}[\d-]) )
    ([a-z][a-z0-9-]{1,62}) / ([a-z][a-z0-9-]{0,200}) (?![\w/-]|\.\w)    # syncing shop/gift, Cart shop/cart-1"""
)
_SPELLED_LIKE_A_KIND = regex(
    r"(?<![\w/=-])(?:[A-Z]++[a-z]++(?:[A-Z]++[a-z]*+)++|[A-Z]{3,}+[a-z]{3,}+)(?![\w/=-])"  # ConfigMap, HTTPRoute
)
_COMMON_KIND = regex(
    r"""(?ix) (?<![\w/=-]) (?: pod|node|service|deployment|daemonset|statefulset|replicaset|(?:cron)?job|secret
    | configmap| volume|pvc|role|rolebinding|gateway|route|certificate|ingress|database|endpoints|policy|machine )
    (?![\w/=-])"""
)
_CONTROLLERS_LOGGER = regex(r"\bcontrollers?[._]([A-Za-z]{1,64})$")
_CAPITALISED = regex(r"[A-Z][a-z]++(?<!ed)(?<!ing)")
_NAME_BYTES = 253
_NO_KEY = "-"


class Subject(Struct, frozen=True, cache_hash=True, gc=False):
    namespace: str
    name: str
    keys: tuple[str, str] | None = None  # the fields for the name and the namespace, unless it was named in prose
    kind: str = ""  # in lower case, where the record says

    def spelled(self) -> tuple[str, str]:
        """What those two fields hold in records about it."""
        return (str(self), "") if self.keys and self.keys[1] == _NO_KEY else (self.name, self.namespace)

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}" if self.namespace else self.name


def incident_of(record: Record) -> str | None:
    fields = record.fields
    for key in _INCIDENT_KEYS:
        if key in fields and isinstance(value := fields[key], (str, int)) and (text := str(value)).strip("0"):
            return text[:128]
    trace = fields.get("trace")  # ECS
    return str(trace["id"])[:128] if isinstance(trace, dict) and trace.get("id") else None


def subject_of(record: Record) -> Subject | None:
    fields = record.fields
    if isinstance(kind := fields.get("controllerKind"), str) and (subject := _reconciled(record, kind)):
        return subject
    subject = _object_of(fields)
    kind = kind or fields.get("reconciler kind") or fields.get("controller") or fields.get("kind")
    kind = kind or fields.get("resource_kind")
    if subject is None or subject.kind:
        return subject
    if not isinstance(kind, str):
        of_logger = _CONTROLLERS_LOGGER.search(str(fields["logger"])) if "logger" in fields else None
        return replace(subject, kind=of_logger[1].lower()) if of_logger else subject
    return replace(subject, kind=kind[:64].lower().removesuffix("controller").rstrip("-_ "))


@lru_cache(maxsize=1024)
def kind_in(text: str) -> str:
    """The first word that is a kind of Kubernetes object, or is spelled like one."""
    found = _SPELLED_LIKE_A_KIND.search(text) or _COMMON_KIND.search(text)
    return found[0] if found else ""


def _object_of(fields: dict[str, Any]) -> Subject | None:
    for name_key, namespace_key in _NAME_KEYS:
        name, namespace = fields.get(name_key), fields.get(namespace_key)
        # Without a namespace or a controller beside it, `name` is the logger's.
        if isinstance(name, str) and name and (isinstance(namespace, str) or "controller" in fields):
            return Subject(str(namespace or "")[:_NAME_BYTES], name[:_NAME_BYTES], (name_key, namespace_key))
    for key in _REFERENCE_KEYS:
        if isinstance(value := fields.get(key), str) and (reference := _REFERENCE.fullmatch(value)):
            return Subject(reference[1], reference[2], (key, _NO_KEY), kind_in(key).lower())
    return _in_a_field_of_its_own(fields)


def _in_a_field_of_its_own(fields: dict[str, Any]) -> Subject | None:
    """These get no `keys`: a logger may add its own pod to every record, and then every record would be followed."""
    for key, value in fields.items():
        if isinstance(value, dict):
            if _REFERENCE_PARTS >= value.keys() >= {"name", "namespace"}:
                kind = str(value.get("kind") or (key if key[:1].isupper() else ""))[:64].lower()
                return Subject(str(value["namespace"])[:_NAME_BYTES], str(value["name"])[:_NAME_BYTES], kind=kind)
        elif key in _ANY_KIND_KEYS and isinstance(value, str):
            if reference := _REFERENCE.fullmatch(value):
                return Subject(reference[1], reference[2], kind=kind_in(key).lower())
            is_bare_name = key in _KIND_KEYS and _BARE_NAME.fullmatch(value)
            if is_bare_name and not (key in ("object", "resource") and value.isalpha()):
                return Subject(str(fields.get("namespace") or "")[:_NAME_BYTES], value, kind=kind_in(key).lower())
    return None


def named_in(text: str) -> Subject | None:
    """The first "namespace/name" that a message spells out."""
    found = _NAMED_IN_TEXT.search(text, 0, 1000) if "/" in text else None
    if not found:
        return None
    earlier, _, before = text[: found.start()].rstrip(" '\"").rpartition(" ")
    kind = kind_in(before) or (before if earlier[-1:].isalpha() and _CAPITALISED.fullmatch(before) else "")
    return Subject(found[1], found[2], kind=kind.lower())


def _reconciled(record: Record, kind: str) -> Subject | None:
    # Keys repeat, and a decoder keeps the last. The reconciled object is the first.
    reference = record.text.partition(f'"{kind}":'.encode())[2]
    if subject := _from_json(reference[: reference.find(b"}", 0, 600) + 1], kind):
        return subject
    value = record.fields.get(kind)
    parts = _REFERENCE.fullmatch(value) if isinstance(value, str) else None
    return Subject(parts[1], parts[2], _NAME_KEYS[-1], kind.lower()) if parts else None


@lru_cache(maxsize=1024)
def _from_json(text: bytes, kind: str) -> Subject | None:
    reference = decode(text) or {}
    name = reference.get("name")
    return (
        Subject(str(reference.get("namespace") or ""), name, _NAME_KEYS[-1], kind.lower())
        if isinstance(name, str)
        else None
    )
