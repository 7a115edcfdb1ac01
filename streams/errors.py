"""The one kind of error that users see without a traceback."""

import contextlib
from collections.abc import Iterator

from streams.wording import printable


class UptakeError(Exception):
    """A problem that the user can fix. The message names the cause and says what to do."""


@contextlib.contextmanager
def bad_data_in(subject: object) -> Iterator[None]:
    """The models raise `ValueError` for data they cannot use, which is the user's to fix."""
    try:
        yield
    except ValueError as error:
        raise UptakeError(printable(f"{subject}: {error}")) from None
