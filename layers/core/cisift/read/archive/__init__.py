"""Turns uploads into members of text: streamed, under limits, and with an account of all that was not read."""

from cisift.read.archive.member import Container, Member
from cisift.read.archive.source import Source
from cisift.read.archive.walk import Walk

__all__ = ["Container", "Member", "Source", "Walk"]
