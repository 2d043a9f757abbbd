"""The one error that users see."""


class ShelfsortError(Exception):
    """A failure the user can mend. The message is one sentence: the cause, then the remedy."""
