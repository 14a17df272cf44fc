"""Recognises, in any tool's words, a line that says that something failed but not what or why."""

import re

_LONGEST = 200
_FAILURE = re.compile(r"\b(?:fail|error|issue|problem|violation|went wrong|unsuccessful|non-zero|exit(?:ed)? with)")
_LABEL = re.compile(r"^\W*(?:(?:(?:runtime)?(?:error|exception)|fatal|err)\b\W*)+")  # "Error: Error: "
_POINTS_ELSEWHERE = re.compile(r"\b(?:see|check|review|inspect|fix)\b.*\b(?:above|below|logs?|output|details)\b")
_WORD = re.compile(r"[^\W\d_][\w./-]*\w")
_GENERIC = frozenset(
    """
    a about above action after again all an and any are as at be because been before below build builds but by check
    checking checks code command commands complete completed completing continue detail details detected did due
    during emitted encountered error errors execute executing execution exit exited exiting fail failed failing fails
    failure failures fatal file files finished fix following for found from further had has have in info information
    inspect is issue issues it job jobs lint linter linters linting log logs message messages more ms non-zero not
    occured occurred of on one oops or output pass performing please previous problem problems process processing
    refer reported result results returned review run running script see some something status step steps successfully
    summary task tasks terminated test tests the them there these this to total try unexpected unknown unsuccessful
    validating validation violation violations warning warnings was we went were when while with wrong you your
    """.split()  # noqa: SIM905
)


def is_vague(line: bytes) -> bool:
    """True of "Lint failed with 3 errors" and "shipit: see the errors above", but not of "error: empty cart"."""
    if len(line) > _LONGEST:
        return False
    whole = line.decode("utf-8", "replace").lower()
    text = _LABEL.sub("", whole)
    if not (_FAILURE.search(text) or re.fullmatch(r"\s*[✖✗❌] *(?:lint|check|test|build)\w*\W*", whole)):
        return False
    own_words = list({word for word in _WORD.findall(text) if word not in _GENERIC})
    if any(word.endswith(("error", "exception")) for word in own_words):  # the type is a reason
        return False
    if _POINTS_ELSEWHERE.search(text):
        return len(own_words) <= 3
    # One word of its own is usually a tool's name. After a colon it is the reason.
    return not own_words or (len(own_words) == 1 and own_words[0] in text.partition(": ")[0])
