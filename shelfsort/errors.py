"""The errors that users see."""


class ShelfsortError(Exception):
    """A failure the user can mend. The message is one sentence: the cause, then the remedy."""


class DatabaseError(ShelfsortError):
    """The database was out of reach, so the same work may succeed later."""
