"""Tells quickly that a short log holds nothing that any scanner looks for.

That is true of most members of a large archive, and to set the scanners up takes several times as long as to read one.
"""

from bisect import insort
from collections.abc import Callable
from functools import cached_property

from cisift.find.ci import RunReader
from cisift.find.records import RecordReader
from cisift.find.services import ServiceLookout, may_tell_of_restarts
from cisift.match.rules import RuleSet
from cisift.read.archive import Member
from cisift.read.text import Block

_LONGEST_SKIMMED = 1 << 14  # a longer one is likely to hold something, and would then be read twice


class Skimmer:
    def __init__(self, run: RunReader, user_rules: RuleSet, learn_secrets: Callable[[bytes], None]) -> None:
        self._run = run
        self._user_rules = user_rules
        self._learn_secrets = learn_secrets
        self._first_names: list[str] = []

    def passes_over(self, member: Member, block: Block) -> bool:
        """Whether the member, which is this one block, needs no scanner. If so, its records have been counted."""
        if len(block.text) > _LONGEST_SKIMMED or block.cut_lines:
            return False
        lookout = ServiceLookout()
        reader = RecordReader(lookout)
        reader.feed(block)
        reader.close()
        records = reader.entries
        output = block.text if records.plain_lines or not records.count else b""
        if (
            lookout.has_seen_something
            or self._run.may_learn_from(member, block)
            or may_tell_of_restarts(member.name, output)
            or (output and (self._may_tell_of_a_failure(output) or records.has_unknown_format))
            or (not records.is_service_log and self._may_lend_its_ending(member.name))
        ):
            return False
        if output:
            self._learn_secrets(output)
        member.coverage.records = records.count + records.plain_lines
        return True

    def _may_tell_of_a_failure(self, text: bytes) -> bool:
        of_trouble, of_tests = self._output_tests
        return of_trouble(text) or of_tests(text) or any(self._user_rules.matching_lines(text))

    @cached_property
    def _output_tests(self) -> tuple[Callable[[bytes], bool], Callable[[bytes], bool]]:
        # Services' logs alone need neither.
        from cisift.find.builds.catalog import may_tell_of_trouble
        from cisift.find.tests.console import may_tell_of_tests

        return may_tell_of_trouble, may_tell_of_tests

    def _may_lend_its_ending(self, name: str) -> bool:
        """For want of any cause, a report shows the last lines of the logs that come first by name."""
        from cisift.find.builds.keeping import MAX_ENDINGS

        names = self._first_names
        if len(names) == MAX_ENDINGS and name > names[-1]:
            return False
        insort(names, name)
        del names[MAX_ENDINGS:]
        return True
