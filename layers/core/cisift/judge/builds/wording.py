"""Takes out of a line what no reader needs: marks, a logger's prefix, advice, long folders."""

import re
from collections.abc import Iterable

import orjson

from cisift.match.locations import repository_path
from cisift.match.regex import regex
from cisift.read.text.prefixes import without_marks

_MESSAGE_KEYS = ("msg", "message", "error", "err")
_TELLING_KEYS = (*_MESSAGE_KEYS, "error_description", "detail")  # which fingerprints leave out
_LONGEST_PATH = 44


def _compiled(*replacements: tuple[str, str]) -> list[tuple[re.Pattern[str], str]]:
    return [(regex(pattern, re.VERBOSE), replacement) for pattern, replacement in replacements]


# Fingerprints are made of what these leave. A change here renames stored causes, so it belongs in _CLUTTER.
_MARKS = _compiled(
    (
        r"""^(?:(?: \[(?i:error|fatal|info|warn)\] | npm\ (?:ERR!|error) | E\ {2,} | stderr: | \#\#\[group\]
                  | Title:\ {4} | Issues\ :-\($ | ==\d+== | [│×●✖✗❌>\#=] | \*[ ]
                  | \d+\) | \d+\.\ (?:\[L\d+\])? | \d+:\d+(?=\ +\w)   # a list's number; ESLint's line and column
              )\s*)+""",
        "",
    ),
    (r"(?<![-_=─⎯*])[-_=─⎯*]{3,}+ | \.{4,} | ^\^-*\^?", " "),  # rulers, leaders and carets
    (
        r"""^Failed\ to\ execute\ goal\ (?:\S+\ \(\S+\)\ )?on\ project\ \S+:[ ]   # Maven, before the reason
            (?:Execution\ \S+\ of\ goal\ \S+\ failed:\ )?""",
        "",
    ),
    (r"^Plugin\ \S+\ or\ one\ of\ its\ dependencies\ could\ not\ be\ resolved:[ ]", ""),
    (r"\ ->\ \[Help\ \d\]$ | \.?\ (?:Check|See)\ http\S+\ for\ more\ information\.?$ | :\ for\ help\ visit\ \S+$", ""),
    (r"\ \[\S+\.\w*proj\]$ | \ \((?:are\ you\ missing\ a|did\ you\ mean)\ [^)]*\) | \.?\ Did\ you\ mean\b.*", ""),
    (r"""(https?://[^\s?"']++)\?[^\s"']+""", r"\1"),  # a URL's query
)
_CLUTTER = _compiled(
    (
        r"""^(?: [a-z]+\ +[|-][ ] | \[xUnit.net\ | \[[^\]]{1,40}\][ ] | !!![ ] )?
            \[? (?:\d{4}[-/]\d\d[-/]\d\d[T\ ] | [A-Z][a-z]{2}\ \d\d\ | [EF]?\d{4}\ | ERROR\ \d\d-\d\d\ )?
            \d?\d:\d\d:\d\d[\d.,Z+:]* \]?:? \s+
            (?: load\ avg:\ \S+\ (?:\[[\d/\ ]+\]\ )? | (?:\d+\ |\[)\S+:\d+\][ ] )?   # CPython's test runner; klog
            (?:--?\ |\|\ )?   # error - 2026-05-04 08:00:02,385 --""",
        "",
    ),
    (
        r"""^\[?(?:ERROR|FATAL|CRITICAL|INFO(?=\ <)|WARNING(?=\ -))\]? (?:\ +[-|])? \ + (?:<\w+>\ )?   # ERROR <job_12>
            (?=(?!in\ |at\ |\d+:|ERROR)\S+\ )""",
        "",
    ),
    (r"^(thread\ .*\ panicked\ at\ )'(.*)',\ (\S+\.rs:[\d:]+)$", r"\1\3: \2"),  # as Rust has put it since 1.73
    (r"^thread\ '(?:main|<unnamed>|tokio-[\w-]+)'\ (?:\(\d+\)\ )?(?=panicked)", ""),
    (r"(?<=panicked)\ at\ '", ": "),
    (r"called\ `Result::unwrap\(\)`\ on\ an\ `Err`\ value:\ (?:Custom\ \{\ kind:\ \w+,\ error:\ )?", ""),
    (r"(command\ did\ not\ execute\ successfully|(?<=failed)(?=:\ \(Exit\ \d+\))):.{60,}", r"\1"),  # its command line
    (r"^configure:\ error:\ in\ [`'].*':$", ""),  # the folder, above the reason
    (r"^Gem::Ext::BuildError:\ ERROR:\  | ,\ and\ Bundler\ cannot\ continue", ""),
    (r"(?<=panicked)\ at\ (?:src/lib(?:std|core)|/rustc)/\S+:(?=\ )", ":"),  # a place in the standard library
    (r"\ \(from\ versions:\ [^)]{30,}\) | \ on\ (?:unknown\ )?address\ 0x.*", ""),  # pip's; a sanitizer's
    (r",\ we\ can\ conclude\ that\ .* | (?<=dependencies)\ for\ split\b.*", ""),  # uv
    (
        r"\ \(wstat\ \d+,\ \w+\) | \[([^\]]+)\]\(http\S+\) | \*\*(?!ERROR)(\w[^*]*)\*\*(?!\*)",
        r"\1\2",
    ),  # prove; Markdown
    (r"^(?=[345]\d\d\ https?://)", "Link answers "),
    (r"^(?:ERROR|CRITICAL):[a-z_][\w.]*:(?=\w)", ""),  # Python's default logger
    (r"^\|\ (\S+)\ \|\ (?=.*\|$)", r"\1: "),  # | tax | not found |
    (
        r"""^(?: [^\w\s\x00-\x7f‘“]+\s* | [|\]+!^-][ ] | =>[ ] | x[ ](?=[A-Z\d])
               | (?:\(!\)|\[!\]|\[✖\])[ ]   # symbols and bullets
               | \[warning\] | \[(?:ERROR|WARNING)\][ ] | \**ERROR\*\*[ ] )+""",
        "",
    ),
    (r"^(?:Cause\ \d+|Caused(?:\ by)?|note|e|w|Unhandled\ error|buildx\ (?:bake\ )?failed\ with):[ ]", ""),
    (
        r"""^(?: \d+:\d+\W*\ (?=\S)                            # 12:5 ✖
               | (?=(\d{3})\ \1)\d+[ ]                         # npm's 403 403 Forbidden
               | \d+\ (?=Segmentation|Killed|Abort|Illegal|Bus)  # a process id
               | \d\d:\d\d\ \+[\d\ ~-]+:[ ]                    # Dart's 00:02 +12 -1:
               | \S+\(\.text\S*\):[ ]                          # cart.o:(.text+0x1a):
               | \d\d?:\d\d[AP]M\ [A-Z]{3}[ ] | \[\d{4}\][ ] | \[\ \][ ]     # short times; a checklist's box
               | YN0000:[ ]│? | \[fail\]:[ ] | \d+:\d+-\d+:\d+[ ]
               | Line\ (?=\S+\.php) )""",
        "",
    ),
    (
        r"""[━┈═]{3,} | \ \|$ | \ │(?=\ |$) | \ (?::-?\(|\*|[\U0001F300-\U0001FAFF\ ]+)$
          | ^>\ \[\d+\ lines\ of\ output\] | \ \[Context:\ .*
          | \ \(\d+\)(?=\ panicked) | \ \(\w+\.go:\d+:\d+s\)$ | \ object\ at\ 0x\w+   # ids and addresses""",
        "",
    ),
    (r"^.+(?=ERROR:\ Job\ failed)", ""),  # the unfinished line that GitLab's closing line is glued to
    (r"^(?:ERROR|Error|error):\ (?=Job\ failed|\w*(?:Error|error|ERROR)\b:?\ )", ""),  # Error: TypeError:
    (r"^(?:ERROR|error):\ (?:failed\ to\ build:\ )?(?=failed\ to\ solve)", ""),
    (r"\ +(?:failedTask|stackTrace)=.* | (?<=:)\ :(?=\ )", ""),
    (r"\b([\w\ ]{5,30}:)\ \1(?!\S)", r"\1"),  # Compilation failure: Compilation failure:
    (r"^(?:error|warning)\ (?=.*\ [\w@/-]+[/-][\w-]+$)(.*)\ (\S+)$", r"\1 [\2]"),  # ESLint puts its rule last
    (r"^diff\ (?:--git|-u)\ \S+\ (?:b/)?", "git diff shows changes in "),
    (r"^diff\ (?:current/\S+\ tidy/|\S+\.orig\ )", "diff shows changes in "),
    (r"^(?:[MAD]|\?\?)\ (?=\S+[./]\S+$)", "git status shows changes in "),
    (r"^Migrations\ for\ (?='\w+':)", "A migration is missing for "),
    (r"^(\S+\.php)\ \(?([a-z]+_[a-z_]+(?:[,…][^)]*)?)\)?$", r"\1 breaks style rules: \2"),  # Pint, PHP-CS-Fixer
    (r"^L:\ \d+\ \|\ P:\ \d+\ \|\ (\w+)\ \|", r"\1"),  # SQLFluff's columns
    (
        r"^Failed\ to\ execute\ goal\ [\w.-]+:([\w.-]+):\S+\ \(\S+\)\ on\ project\ (\S+):$",
        r"\1 failed in \2",
    ),
    (r"^[^(]*(?:\(x86\)[^(]*)?\.targets\(\d+,\d+\):[ ]", ""),  # a place in MSBuild's own scripts
    (r'^"?message"?:\ "(.+)",?$', r"\1"),
    (r"^(\S+:\d+:\d+:)(?=[A-Z])", r"\1 "),  # cart.proto:12:3:Field
    (r"^--\ (?=.*Error:\ ) | ^\*\*\ \(Mix\)[ ] | ^--\ (?=[A-Z])", ""),
    (r"^Diff\ in\ (\S+\.rs)(?:\ at\ line\ |:)", r"rustfmt: Diff in \1:"),
    (
        r"(?<![\w.$/:-])(?:[a-z_]\w*+\.)++(?=[A-Z][\w$]*(?:Error|Exception|Failure|Conflict)(?::\ |$))",
        "",
    ),  # org.shop.CartError
    (r"`(?:\S*/)?([\w.+-]+)\ -[^`]{60,}(?:`|$)", r"`\1 …`"),  # a long command line
    (r"\ [\[(]<?[ ]?\d+(?:\.\d+)?\ ?m?s[\])]$", ""),  # a test's [12 ms]
    (r"/nix/store/\w{32}- | (?<![\w/])(?:\.\./)+_temp/", ""),
    (
        r"""(\.[A-Za-z]\w*)
            (?: :(\d+):\d+(?:-\d+)? | :\[(\d+),\d+\] | \((\d+),\ ?\d+(?:,\d+)*\) )   # a.c:12:5 becomes a.c:12""",
        r"\1:\2\3\4",
    ),
    (r"(\.[A-Za-z]\w*):0(?::0)?(?!\w)", r"\1"),  # line 0 stands for the whole file
    (r"^(([A-Z]\w*(?:::\w+)*):\ .*)\ \(\2\)$", r"\1"),  # Ruby names the exception's class twice
    (r"(?<=Exception)\ :(?=\ )", ":"),
    (r"\b([0-9a-f]{12})[0-9a-f]{20,}\b", r"\1"),  # a digest
)
_PATH = regex(
    r"""(?<![\w:/.@>~\\-]) (?:file://)?
        (?!\[/) ( (?:[A-Za-z]:)? (?:[\w.@+~\[\]-]*+[/\\]++)++ ([\w.@+~-]++) )""",
    re.VERBOSE,
)
_MARGIN = regex(r"^(?:##\[(?:error|warning)\]|\[(?:ERROR|error)\] ?|npm (?:ERR!|error) ?|│ ?)+")
_NO_RULER = regex(
    r"""(?<=[\w)'"][ ·]) === (?=[ ·]\S) (?!.*===$) | (?<=['"`]) === (?=['"`])   # a === b, '==='
      | (?<=[/=:@'"]) \*\*\* (?!\*)                                          # how Actions masks a secret""",
    re.VERBOSE,
)
_COLUMN_OF_TIMES = regex(r"(?<=[^\s:])  ++\|? *+\(?\d++(?:\.\d+)? ?(?:m?s|sec)\)?\s*$")
_OLD_SIDE = regex(r"^ *--- (?:old/|a/|current/)?(\S+?\.\w+?)(?:\.orig)?(?:\t.*)?$")  # of a diff
_SCRIPT_OF_A_STEP = regex(r"^\S*[/\\]_temp[/\\][\w-]+\.\w+:(?: line)? \d+: ")


def trimmed(text: str) -> str:
    """The words of a line as fingerprints take them."""
    text = without_marks(text.encode("utf-8", "replace")).decode("utf-8", "replace").strip()
    return _replaced(_message_of_record(text) or text, _MARKS)


def readable(text: str) -> str:
    """The words of a line as a title has them, or "" if it has none."""
    text = _OLD_SIDE.sub(r"diff shows changes in \1", _COLUMN_OF_TIMES.sub("", text))
    # What fingerprints take for a ruler is set apart while they are trimmed.
    text = _message_of_logfmt(text) or _message_of_record(text, _TELLING_KEYS) or text
    text = trimmed(_NO_RULER.sub(lambda found: "\0".join(found[0]), text))
    text = _SCRIPT_OF_A_STEP.sub("", " ".join(text.replace("\0", "").split()))
    text = _PATH.sub(_shorter_path, _replaced(text, _CLUTTER))
    return " ".join(text.split()).removesuffix(" [").removesuffix(" {").rstrip(":;, ") if re.search(r"\w", text) else ""


def unmarked(text: str) -> str:
    """Without what Actions, Maven, npm or Terraform put before every line of a report. Its indentation stays."""
    return _MARGIN.sub("", text)


def short_path(path: str) -> str:
    """From the repository's root, or only the file's name where that is long."""
    path = repository_path(path)
    return path if len(path) <= _LONGEST_PATH else path.rpartition("/")[2]


def _shorter_path(found: re.Match[str]) -> str:
    path, name = found.groups()
    is_absolute = re.match(r"[/\\]|[A-Za-z]:|\.\./", path)
    is_module = "@" in path or re.match(r"[\w-]+\.[a-z]+/", path)  # @shop/cart, example.com/shop/cart
    return short_path(path) if is_absolute or ("." in name and not is_module) else found[0]


def _replaced(text: str, replacements: Iterable[tuple[re.Pattern[str], str]]) -> str:
    for pattern, replacement in replacements:
        text = pattern.sub(replacement, text)
    return text


def _message_of_record(text: str, keys: Iterable[str] = _MESSAGE_KEYS) -> str | None:
    """What a JSON log record says, without the fields that differ from run to run."""
    if not text.startswith('{"'):
        return None
    try:
        record = orjson.loads(text)
    except orjson.JSONDecodeError:
        return None
    return ": ".join(record[key] for key in keys if isinstance(record.get(key), str))


def _message_of_logfmt(text: str) -> str:
    return ": ".join(re.findall(r'\b(?:msg|error|err)="((?:[^"\\]|\\.)+)"', text)) if "level=" in text else ""
