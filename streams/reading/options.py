"""The reader's flags, shared by every command that reads posts."""

from dataclasses import dataclass
from typing import Literal

from cyclopts import Parameter

TopicKind = Literal["hashtag", "url", "mention"]


@Parameter(name="*", group="Reading posts")
@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    topic_kind: TopicKind = "hashtag"
    """What users adopt."""

    record_path: str | None = None
    """Where the post sits inside your own JSON envelope, such as payload.tweet."""

    user_field: str | None = None
    """The column, or dotted JSON path, of the user's id."""

    hashtag_field: str | None = None
    """The column or path of the hashtags."""

    text_field: str | None = None
    """The column or path of the text."""

    time_field: str | None = None
    """The column or path of the time."""

    id_field: str | None = None
    """The column or path of the post's id."""

    date_order: Literal["dmy", "mdy"] | None = None
    """How to read a date such as 01/02/2024, when the file itself does not show."""

    time_unit: Literal["s", "ms", "us", "ns", "days"] | None = None
    """The unit of numeric times, if not the one that their size suggests. Days are a spreadsheet's."""

    time_zone: str = "UTC"
    """The zone of times that state none, such as Europe/Paris."""

    encoding: str | None = None
    """The encoding of files that are neither UTF-8 nor UTF-16, such as cp1252."""

    schema_registry: str | None = None
    """The URL of a Schema Registry, for Avro and JSON Schema records."""
