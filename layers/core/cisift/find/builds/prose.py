"""Judges a line by its English alone, so that a tool with no rule of its own is understood too."""

import re

from cisift.match.regex import regex
from cisift.match.titles.advice import GIVES_A_REASON, REMEDY_WORDS, without_advice

_LONGEST = 200
_FEW_WORDS = 3
_FAILURE = regex(
    r"""\b(?: fail | error | (?<!an\ )issue | problem | violation | went\ wrong | unsuccessful | non-zero | abort
            | panicked | oh\ no | not\ (?:\w+\ )?successful | exit(?:ed)?\ (?:with|\() | with\ (?:\d+\ )?warnings
            | found\ warnings )""",
    re.VERBOSE,
)
_LABEL = regex(r"^\W*(?:(?:(?:runtime)?(?:error|exception)|fatal|err)\b\W*)+")  # "Error: Error: "
_POINTS_ELSEWHERE = regex(r"\b(?:see|check|review|inspect|fix)\b.*\b(?:above|below|logs?|output|details|root cause)\b")
_EXCEPTION_TYPE = regex(r"^\W*[\w.]+(?:error|exception): ")
_WORD = regex(r"[^\W\d_][\w./-]*\w")
_NAME = regex(
    r"""(?<!\w) (['"`]) \S*? \1                              # a quoted word
      | (?<!\S) (?=\S*?(?:\w[/\\.:\#@_=]\w|\d)) \S+   # a path, a task or a number""",
    re.VERBOSE,
)
_NO_NAME = regex(
    r"\(os error \d+\)|(?<!\S)\d+ (?=[a-z]+s\b)|(?::|^Error) \d+$"
)  # counts: "3 files", "Invalid pages: 1"
_GENERIC = frozenset(
    """
    a abort aborted aborting about above action after again all an and any are as at be because been before below build
    builds but by check checking checks ci code command commands compilation compiled complete completed completing
    continue detail details detected did done due during emitted encountered error errored errors execute executing
    execution exit exited exiting fail failed failing fails failure failures fatal file files finished fix following for
    found from further had has have identified in info information inspect is issue issues it job jobs lint linter
    linters linting log logs message messages more ms non-zero not occured occurred of oh on one oops or output panicked
    pass performing please previous problem problems process processing refer reported result results returned review
    run running script seconds see some something status step steps successfully summary task tasks terminated test
    tests the them there these this thread to total try unexpected unknown unsuccessful validating validation violation
    violations warning warnings was we went were when while with wrong you your
    """.split()  # noqa: SIM905
)
_ANY_ERROR = regex(
    r"\b[\w.]*(?:Aggregate|Compil|Build|Runtime|Command|Execution|Failed|Process)\w*(?:Error|Exception)\b"
)
_COMPLAINT = regex(
    r"""(?: ^\W* | :\ | \]\ ) (?:failed\ to|unable\ to|missing|invalid|no\ \w+)[ ]
      | \b(?:could\ not|couldn't|cannot|can't)\ \w | failed:\ \S | error\ occurred\ while
      | (?:is|are|was|were)\ (?:not|missing|required) | (?:must|should)(?:\ be|\ not|n't)
    """,
    re.VERBOSE,
)
_ADVICE = regex(
    rf"""\W*+ (?: {REMEDY_WORDS} | usage | use\ (?:the\ )?`?--?[\w-]+
                | hint | help | note | tip | (?:docs?|\w+\ reference)(?=:) | more\ info\w*
                | https?:\S+$ | fix\ available ) \b
       | .*\ (?: if\ this\ (?:is|was)\ (?:inten|expec)\w+ | to\ (?:bypass|skip|ignore|suppress|silence)\ this
               | fixable | can\ be\ (?:auto-)?fixed ) \b
       | .*\b(?:logs?|report|traceback)\ (?:can\ be|has\ been|is)\ (?:found|saved|written|available) \b""",
    re.VERBOSE | re.IGNORECASE,
)
_NARRATION = regex(
    r"""(?:[\d/:.TZ-]{8,}\ )* (?:\[[^\]]*\]\ | [A-Z]+\d+:\ | \W)*+
        (?: (?! miss|warn|noth|someth|string|trail|lead|conflict|follow|dangl|break|remain|pend|expect|exist )
              [a-z]{2,}ing\b (?!.*\b(?:is|are|was|has|have|requires|needs)\b)   # Checking the locales
          | (?:all\ )?(?: done | finished | completed? | started | loaded | scanned | checked | processed | analy[sz]ed
                        | suppressed | fetched | downloaded | installed | resolved | ran | cleaned | wrote | saved
                        | success\w* | info | debug | cached? | (?:total\ |elapsed\ )?time | duration | start\ at
                        | tasks: ) (?!\w)
          | .*[✓✔✅🟢] | none\W*$
          | .*(?: \.\.\. | … | \b(?:done|ok|success(?:ful(?:ly)?)?|succeeded|passed|skipped|same) | :\ 0
                | :\ +[\d.]+\ ?/\ ?[\d.]+(?:\ \(\ ?[\d.]+%)? | \ \ (?:stopp|remov|creat|start)(?:ed|ing)
                | /\S+\ (?:created|configured|unchanged|deleted) )\W*$ )""",
    re.VERBOSE | re.IGNORECASE,
)
_EXCUSE = regex(
    r"""\b(?: (?:can|may)\ (?:safely\ )?be\ (?:safely\ )?ignored | safe\ to\ ignore | is\ harmless | non-?fatal
            | (?:errors?|failures?)\ (?:below\ )?(?:is|are)\ expected | falling\ back | continuing\ without
            | will\ (?:try|use|fall) )\b""",
    re.VERBOSE | re.IGNORECASE,
)
_LOW_LEVEL = regex(r"\b(?:INFO|DEBUG)\b|^\W*(?:info|debug)\b|level=(?:info|debug)")
_OPEN_SENTENCE = regex(r"(?:^|\. )[A-Z][a-z]+(?: [\w',]+){5,}$")
_REST_OF_A_SENTENCE = regex(r"(?![a-z]+ing )[a-z]+(?: [\w',]+){2,}\.(?: [A-Z]|$)")
_OPEN_END = regex(
    r"(?:,|\b(?:a|an|the|to|of|in|on|at|by|for|from|with|and|or|but|is|are|was|be|been|not|has|have|as"
    r"|that|because|than|when|if))$"
)


def is_vague(line: str) -> bool:
    """True of "Lint failed with 3 errors" and "shipit: see the errors above", but not of "error: empty cart"."""
    if len(line) > _LONGEST:
        return False
    whole = without_advice(line).lower()
    text = _LABEL.sub("", whole)
    if not (_FAILURE.search(text) or re.fullmatch(r"\s*[✖✗❌] *(?:lint|check|test|build)\w*\W*", whole)):
        return False
    own_words = _own_words(text)
    if any(word.endswith(("error", "exception")) for word in own_words):  # the type is a reason
        return False
    if _POINTS_ELSEWHERE.search(line.lower()) and not GIVES_A_REASON.search(text):
        return len(own_words) <= _FEW_WORDS
    # One word of its own is usually a tool's name. After a colon it is the reason.
    return not own_words or (len(own_words) == 1 and own_words[0] in text.partition(": ")[0])


def lacks_reason(line: str, most_words: int = _FEW_WORDS) -> bool:
    """Whether it says at most what failed, and not why: "Execution failed for task ':cart:jar'", "❌ fr.json"."""
    whole = _ANY_ERROR.sub("error", without_advice(line)).lower()
    if _POINTS_ELSEWHERE.search(line.lower()) and _FAILURE.search(whole):  # it says itself that the reason is not here
        text = _NAME.sub(" ", _LABEL.sub("", _EXCEPTION_TYPE.sub("", whole)))
        return not GIVES_A_REASON.search(text) and len(_own_words(text)) <= 2 * most_words
    text = _NAME.sub(" ", _LABEL.sub("", whole))
    if GIVES_A_REASON.search(text):
        return False
    if not (failure := _FAILURE.search(text)):
        return not _own_words(text)
    return len(_own_words(text)) <= most_words and not _own_words(text[failure.end() :].partition(": ")[2])


def names_something(line: str) -> bool:
    """False of "Build failed with 2 errors", which any step could say."""
    return bool(_own_words(line.lower()))


def is_specific(line: str) -> bool:
    """Whether it names a file, a value or the like. False of "A required package was not found"."""
    return bool(_NAME.search(_NO_NAME.sub("", line)) or re.search(r"[a-z][A-Z](?!rror|xception)", line))


def is_complaint(line: str) -> bool:
    return bool(_COMPLAINT.search(line.lower()))


def is_advice(line: str) -> bool:
    """Whether it says what to do or where to read on, rather than what is wrong."""
    return bool(_ADVICE.match(line[:_LONGEST]))


def is_narration(line: str) -> bool:
    """Whether it only tells what a tool is doing or has done: "Checking locales...", "Done in 4s"."""
    return bool(_NARRATION.match(line[:_LONGEST]))


def is_excuse(line: str) -> bool:
    """Whether it tells the reader not to mind an error."""
    return bool(_EXCUSE.search(line[:_LONGEST]))


def is_chatter(line: str) -> bool:
    """Whether its logger gave it a level below a warning's."""
    return bool(_LOW_LEVEL.search(line[:60]))


def is_wrapped(line: str, following: str) -> bool:
    """Whether the second line goes on with a sentence that was broken to fit the terminal."""
    margins = [len(text) - len(text.lstrip()) for text in (line, following)]
    line, following = line.strip(), following.strip(" \t|│")
    if line.count(" ") < 2 * _FEW_WORDS or not re.search(r"[\w,`'\"]$", line) or not following:
        return False
    if _OPEN_END.search(line[-10:]) or (margins[0] == margins[1] > 0 and line.count("(") > line.count(")")):
        return True
    if _OPEN_SENTENCE.search(line) and _REST_OF_A_SENTENCE.match(following) and margins[0] == margins[1]:
        return True
    goes_on = r"[a-z]+[,;]? [a-z]+ [^:{}=]*$" if margins[0] == margins[1] > 0 else r"[a-z]+(?: [^:]*)?\.(?: |$)"
    return 60 <= len(line) <= 100 and bool(re.match(goes_on, following) or re.fullmatch(r"[a-z]+\.", following))


def _own_words(text: str) -> list[str]:
    return list({word for word in _WORD.findall(text) if word not in _GENERIC})
