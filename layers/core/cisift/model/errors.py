"""Errors whose message is written for the user."""


class UsageError(Exception):
    """Wrong usage, configuration or input. The message is one line that names the cause."""
