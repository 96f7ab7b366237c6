"""What can go wrong, by kind. Each error has a stable `code` and says its cause and cure."""


class NearwordError(Exception):
    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return self.detail


class InvalidInput(NearwordError):
    """An option, a query or a file cannot be used as it is."""


class TooLarge(NearwordError):
    """Input is past a stated limit."""


class NotFound(NearwordError):
    """A word, model, version or job does not exist."""


class Gone(NearwordError):
    """A version existed and was removed."""


class Conflict(NearwordError):
    """The request does not fit the present state of a job or model."""


class Unauthenticated(NearwordError):
    """The caller gave no valid key."""


class Forbidden(NearwordError):
    """The caller may not do this."""


class Overloaded(NearwordError):
    """Too much work is waiting; the same request may succeed later."""


class Unavailable(NearwordError):
    """Something that the request needs is down or absent."""


class OutOfSpace(NearwordError):
    """The disk is too full."""


def error_kind(name: str) -> type[NearwordError]:
    """The class behind a name that was stored with a failed job."""
    return {kind.__name__: kind for kind in NearwordError.__subclasses__()}.get(name, NearwordError)
