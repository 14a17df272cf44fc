"""What makes a test the same test, in a JUnit file, in a console and in the next run."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from cisift.match.masks import fingerprint
from cisift.match.redaction import redact
from cisift.match.regex import regex

# Narrower than the masks for messages: `test_pages[1]` and `test_pages[2]` are different tests.
_GENERATED = regex(
    r"""[0-9a-fA-F]{8} (?:-[0-9a-fA-F]{4}){3} -[0-9a-fA-F]{12}   # a UUID
      | (?<=\bat\ ) 0x[0-9a-fA-F]{6,} | 0xc0[0-9a-f]{8}          # <Cart at 0x7f3a91c2>, or Go's pointer
      | (?<=\w@) [0-9a-f]{6,8}\b                                 # Cart@5c1f6d57
      | (?<=/tmp/) [^\s\])'"]+
      | (?: (?<=localhost:) | (?<=127\.0\.0\.1:) ) \d{5}\b
    """,
    re.VERBOSE,
)
_GINKGO_NODE = regex(r"\[(?:It|(?:Just)?(?:Before|After)(?:Each|All)|DeferCleanup \(\w+\))\]")
_INNER_NODE = regex(r" \[(?:It|(?:Just)?(?:Before|After)(?:Each|All))\] ")  # before the spec's own title
_INCIDENTAL = regex(r" [›>](?= )|\(\)$| \(line \d+\)")
_NAME_CHARS = 300


@dataclass(frozen=True)
class TestName:
    __test__ = False

    scope: str  # the class, module, package or file, with dots between its parts; may be empty
    name: str  # as shown to the reader
    variant: str = ""  # the project, browser or framework that it ran in
    heading: str = field(default="", compare=False)  # stands for the name in a title, where it says more

    @classmethod
    def of(cls, scope: str, name: str, variant: str = "") -> "TestName":
        marked = _GENERATED.sub("<id>", redact(name)[:_NAME_CHARS])
        name = " ".join(_GINKGO_NODE.sub("", marked).split())
        heading = _INNER_NODE.sub(" › ", marked) if _INNER_NODE.search(marked) else ""
        scope = re.sub(r"[/\\:]+", ".", redact(scope)[:_NAME_CHARS]).strip(".")
        return cls(scope, name, redact(variant)[:_NAME_CHARS], heading)

    @cached_property
    def path(self) -> str:
        """Scope and name as one, without the punctuation on which reporters differ."""
        name = _INCIDENTAL.sub("", self.name).replace("::", ".")
        return f"{self.scope}.{name}" if self.scope else name

    @property
    def label(self) -> str:
        """A method such as `saved` means little without its class."""
        if self.heading:
            return self.heading
        owner = self.scope.rpartition(".")[2].partition("$")[0]
        is_method = owner[:1].isupper() and owner.isidentifier() and not self.name.startswith("test_")
        label = f"{owner}.{self.name.removesuffix('()')}" if is_method and owner not in self.name else self.name
        return f"{label} [{self.variant}]" if self.variant else label

    @property
    def parent(self) -> "TestName":
        return TestName(self.scope, self.name.rpartition("/")[0], self.variant)

    @property
    def fingerprint(self) -> str:
        return fingerprint("test", self.path)
