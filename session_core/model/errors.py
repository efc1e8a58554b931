"""The errors that users see. Every message names the cause and what to do."""


class SessionMemoryError(Exception):
    """`code` lets an HTTP client tell the kinds apart without reading the message."""

    code = "error"


class InvalidInput(SessionMemoryError, ValueError):
    code = "invalid"


class NotFound(SessionMemoryError):
    code = "not_found"


class Conflict(SessionMemoryError):
    """The request was made for data that has since been replaced."""

    code = "conflict"


class Unreadable(SessionMemoryError):
    """A stored file makes no sense. It is left exactly as it is."""

    code = "unreadable"


class NewerFormat(Unreadable):
    """Nothing is wrong with the file, so no older copy may take its place."""


class StorageFailure(SessionMemoryError):
    """The disk refused. Trying again may work."""

    code = "storage"


class DiskFull(StorageFailure):
    pass
