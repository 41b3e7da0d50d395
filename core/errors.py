class RefusedError(Exception):
    """A request that cannot be carried out, with a translated message for the person who made it."""

    status = 422

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


class ConflictError(RefusedError):
    """The request no longer fits what is stored."""

    status = 409


class TooLargeError(RefusedError):
    status = 413


class UnavailableError(RefusedError):
    """The same request may succeed later."""

    status = 503


class ForbiddenError(RefusedError):
    status = 403


class TooOftenError(RefusedError):
    status = 429

    def __init__(self, code: str, message: str, retry_after: int) -> None:
        super().__init__(code, message)
        self.retry_after = retry_after
