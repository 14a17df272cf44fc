"""The two ways in which a post can fail. Neither ever holds the webhook's URL."""


class RetryLater(Exception):
    """A fault that may pass. `seconds` is how long the service asked us to wait, if it said."""

    def __init__(self, seconds: int | None = None, detail: str = "the webhook is unavailable") -> None:
        super().__init__(detail)
        self.seconds = seconds


class Refused(Exception):
    """The service will not take this message until someone mends the webhook."""

    def __init__(self, status: int, detail: str = "") -> None:
        super().__init__(f"the webhook refused the message with HTTP {status}" + (f" ({detail})" if detail else ""))
        self.status = status
