"""Tells what a message advises from what it says is wrong."""

import re

from cisift.match.regex import regex

REMEDY_WORDS = r"""please(?!\ (?:add|sign|link|remove|rebase|provide|include|set|use\ [A-Z])\b)
    | (?:re-?)?run(?!\ fail) | try | see | view | visit | refer\ to | consider | make\ sure | forgot\ to
    | if\ (?:you|this) | you\ (?:can|may|might|should) | (?:learn|read)\ (?:more|about) | example(?=:)
    | for\ (?:example|more|full|further|help|details|reference)
    | to\ [a-z]+(?=[ ,]) | (?:add|remove|fix|update|install|delete|commit)\ (?:them|it|these|those|the)\b"""
GIVES_A_REASON = regex(
    r"""\b(?: not(?!\ (?:pass|(?:\w+\ )?success)) | no(?<!oh\ no)\ \w | cannot | unable | missing | invalid
            | un\w{3,}ed(?!\ error) | denied | refused | time[d\ ]*out | exceed | too | already | mismatch | conflict
            | broken )
      | n't | \w(?:error|exception)\b""",
    re.VERBOSE,
)
_CLOSING_ADVICE = regex(
    rf"""(?<=[.!?])\ +(?=[A-Z])
         (?: (?i: {REMEDY_WORDS} | check | use | verify | fix )\b.*   # . See the docs.
           | (?: For | If | Add\ an?\ (?:timeout|provider) | Ensure\ the\ done\S* | Pay\ attention
               | Operating\ system\ logs
               | This\ (?:could|can|may|might|usually|is\ (?:likely|usually|probably)) ) \ (?!.*:\ (?!http)) .* )
       | (?<=[\])])\ https?://\S+$   # a rule's page in the manual""",
    re.VERBOSE,
)
_MAY_ADVISE = regex(r"[.!?\])] ")  # far quicker to rule out
_COMPARED = regex(r"(?i)\b(?:expected|received|actual|got|want|but was):")
_QUOTE_MARK = regex(r"""["`]|(?<!\w)'|'(?!\w)""")


def without_advice(line: str) -> str:
    """Unless it is quoted, or a reason is wrapped in it: "You may need to run helm build: redis is missing"."""
    found = _MAY_ADVISE.search(line) and _CLOSING_ADVICE.search(line)
    if not found or GIVES_A_REASON.search(found[0].partition(": ")[2]) or _COMPARED.search(found[0]):
        return line
    return line if len(_QUOTE_MARK.findall(line, 0, found.start())) % 2 else line[: found.start()]
