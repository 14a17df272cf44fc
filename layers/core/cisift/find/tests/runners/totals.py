"""Reads a line of totals such as `2 failed, 1 skipped, 40 passed`."""

import re
from collections import Counter

_TOTAL = re.compile(r"(?<!\d)(\d{1,9}) ([A-Za-z]+)")


def read_totals(text: str) -> Counter[str]:
    totals: Counter[str] = Counter()
    for number, word in _TOTAL.findall(text):
        totals[word.lower()] += int(number)
    return totals
