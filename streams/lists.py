"""Files that list users or hashtags: one per line, or a column of a table."""

from pathlib import Path

from streams.errors import UptakeError
from streams.reading.tables import read_table
from streams.reading.topics import fold


def read_users(path: Path) -> set[str]:
    return set(read_table(path, {"user": ["user_id", "id", "account", "username"]})["user"])


def read_hashtags(path: Path) -> set[str]:
    # Not as a table, in which a line that starts with # is a comment.
    try:
        return {fold(word) for word in path.read_text("utf-8-sig").replace(",", " ").split()}
    except UnicodeDecodeError:
        raise UptakeError(f"{path} is not UTF-8 text: save it as that") from None
