"""The ways in which a record can say who wrote: in a field, in its message, or in what stands before the message."""

from cisift.find.records import Record
from cisift.find.records.record import level_named
from cisift.find.services.phrases import READ_LENGTH
from cisift.find.services.subjects import Subject
from cisift.match.regex import regex

# Who wrote, in each way that the record says it: (("manager", "helm"), ("namespace", "shop"), ("object", "shop/a")).
# The first way in which the writers alternate names them.
Owner = tuple[tuple[str, str], ...]

GUESSED = "?"  # starts a way that may as well tell apart two things that one owner does: "?profile"

OWNER_KEY = regex(
    r"""(?ix) (?:owner|owned.?by|(?:field.?)?manager|(?:managed|updated|requested|triggered).?by|by|writer|actor
    | parent|source|origin|tenant|team|release|app|application|operator|reconciler|component|kustomization|claim)
    (?:.?(?:name|ref|id|key))? | controller.?name"""
)
# Any other field is a guess, unless its last word says how the work was done, why, where, on what, or with what result.
_NO_OWNER_WORD = regex(
    r"""(?x) (?: ts | t | level | severity | text | number | msg | message | body | caller | logger | time\w*
    | controller | reconcile | request | trace | span | loop | worker | thread | (?:go)?routine | func\w* | method
    | handler | shard | partition | replica | leader | attempt | reason | cause | trigger | event | action | op | verb
    | direction | mode | step | stage | phase | cluster | context | env\w* | site | datacenter | account | zone | region
    | namespace | container | port | protocol | family | field | key | label | annotation | path | file | section | rule
    | metric | kind | type | result | state | status | outcome | value | image | tag | version | revision | hash
    | checksum | operation | digest | diff | patch | ur[li] | from | to | old | new ) s?"""
)
_WORD_OF_KEY = regex(r"[A-Z]?[a-z]++|[A-Z]++(?![a-z])")
_STATED = regex(
    r"""(?x) (?i:owner|manager|\bactor|\(tenant|\(release) (?::[ ]|[ ](?=\S+\))) ["']? ([\w./-]++)   # (owner: shop)
    | ^\[ ([\w./-]++) (?<!\d) \]                                                     # [autoscaler] scaled
    | (?<![^\s"']) (?!\w+ly\b|(?i:and|then|has|was|is|now|just|been)\b)
      ([\w./-]++) ["']? [ ] (?:\w+(?:ed|wrote) | is[ ]\w+ing)                       # helm overwrote
      [ ] (?!(?:on|in|for|to|at|by|of|with|from)\b)"""
)
_PREFIX = regex(r"([A-Za-z][\w./-]++): ")  # an owner, or one step of its work
_PLACE_IN_CODE = regex(r"\.\w{1,4}:\d|^[\w.]+\(")  # which some loggers call the source: sync.go:42
_HEAD_WORD = regex(r"(?<![\w:./-])[A-Za-z](?:[\w./-]|::)++(?!:\d)")
_OBJECT_IN_HEAD = regex(r"\[([a-z0-9-]++)/([a-z0-9.-]++)\]")  # kopf: [shop/cart]
_OBJECT_IN_SPAN = regex(rb'object\.ref"?[=:]"?\w[\w.-]*+/([\w-]++)\.([\w-]++)')  # kube-rs: Cart.v1.example.io/a.shop


def may_name_an_owner(key: str) -> bool:
    words = [word for word in map(str.lower, _WORD_OF_KEY.findall(key)) if word not in ("name", "id")]
    return bool(words) and (words[0] in ("source", "origin") or not _NO_OWNER_WORD.fullmatch(words[-1]))


def stated_in(message: str, target_at: int) -> str:
    """Only what stands before the written object can be the subject of its verb."""
    for stated in _STATED.finditer(message):
        if owner := stated[1] or stated[2] or (stated.end() <= target_at and stated[3]):
            return owner
    return ""


def prefix_of(message: str) -> str:
    return found[1] if (found := _PREFIX.match(message)) else ""


def is_in_code(value: str) -> bool:
    return _PLACE_IN_CODE.search(value) is not None


def named_around(record: Record) -> tuple[str, Subject | None]:
    """The logger and the object being reconciled, where they are neither in the message nor in a field."""
    span = _OBJECT_IN_SPAN.search(record.text, 0, 10 * READ_LENGTH) if b"object.ref" in record.text else None
    reconciled = Subject(span[2].decode(), span[1].decode()) if span else None
    if record.text.startswith((b"{", b"time=", b"ts=", b"level=")) or b"\t" in record.text:
        return "", reconciled
    head = record.text[:READ_LENGTH].decode("utf-8", "replace").partition(record.message[:20])[0]
    if found := _OBJECT_IN_HEAD.search(head):
        head, reconciled = head[: found.start()], Subject(found[1], found[2])
    # A numbered one is a thread.
    names = [word for word in _HEAD_WORD.findall(head) if level_named(word) is None and not word[-1].isdigit()]
    return names[-1] if names and "=" not in head else "", reconciled
