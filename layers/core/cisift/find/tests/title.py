"""Says what goes into the title of a test, or of tests with one cause."""

from cisift.match.titles import EASY_TITLE, LONG_TITLE, fit
from cisift.match.titles.names import GO_TEST, PLAIN_NAME, cut_name, inner_name
from cisift.match.titles.trims import trimmed
from cisift.model.result import LONGEST_TITLE, Location

_COUNT_CHARS = len("1,000 tests: ")
_EXAMPLE_CHARS = 56
_PLACE_CHARS = 32
_BESIDE_A_PATH = 80  # a longer title names only the file


def title_of(name: str, message: str) -> str:
    if GO_TEST.match(name):  # a table's test often begins its message with the row's name
        start, _, rest = message.partition(": ")
        message = rest if rest and name.endswith("/" + start.replace(" ", "_")) else message
    elif "." in name and " " not in name and name in message and len(name) + len(message) > EASY_TITLE:
        return fit(message)  # it names the file that could not be loaded
    return fit(message, name=name)


def cause_title(message: str, location: Location | None, example: str = "") -> str:
    """How tests failed, without their names, or with one as an example: "no column named currency (conftest.py:6)"."""
    such_as = f", such as {cut_name(inner_name(example, PLAIN_NAME), _EXAMPLE_CHARS)}" if example else ""
    longest = LONGEST_TITLE - _COUNT_CHARS
    message = fit(trimmed(message, EASY_TITLE - _PLACE_CHARS - len(such_as)), ending=such_as, longest=longest)
    message = message.removesuffix(such_as)
    place = str(location or "")
    file = place.rpartition("/")[2]
    if len(place) > _PLACE_CHARS and len(message + place + such_as) > _BESIDE_A_PATH:
        place = file
    if file not in message and len(message + place + such_as) <= (EASY_TITLE if example else LONG_TITLE):
        message += f" ({place})"
    return message + such_as
