"""What CI systems say of their own runs, and which of their files repeat each other. One module per system."""

from cisift.find.ci.reader import MemberReader, RunReader

__all__ = ["MemberReader", "RunReader"]
