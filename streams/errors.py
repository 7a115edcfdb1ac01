"""The one kind of error that users see without a traceback."""


class UptakeError(Exception):
    """A problem that the user can fix. The message names the cause and says what to do."""
