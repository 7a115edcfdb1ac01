"""Recognise the shape of a JSON record and take out what it holds."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any

import msgspec

from streams.reading.fields import named_fields
from streams.reading.options import ReadOptions
from streams.reading.platforms import bluesky, mastodon, twitter_v1, twitter_v2
from streams.reading.platforms.plain import EXPECTED, Plain, Renamer, follow
from streams.reading.posts import Fault, Item, Notice, Shape
from streams.reading.sources import MAX_RECORD_BYTES, NOT_UTF8, TOO_LARGE

SHAPES: dict[type[Shape], str] = {
    twitter_v1.Tweet: "Twitter v1.1",
    twitter_v2.FlatTweet: "Twitter v2",
    twitter_v2.Page: "Twitter v2",
    bluesky.JetstreamEvent: "Bluesky Jetstream",
    bluesky.PostView: "Bluesky posts",
    bluesky.FeedItem: "Bluesky posts",
    mastodon.Status: "Mastodon",
}
BAD_RECORD = (ValueError, msgspec.DecodeError, RecursionError, OverflowError)

# Search results and feeds wrap a list of posts.
_PAGES = ("statuses", "results", "feed", "posts", "tweets")
_NOTICES = {"delete", "limit", "scrub_geo", "status_withheld", "warning", "disconnect", "control", "errors"}
_NOTICES |= {"friends", "friends_str", "direct_message"}
_NOTICES |= {f"user_{verb}" for verb in ("withheld", "undelete", "protect", "unprotect", "suspend", "unsuspend")}
_EVENTS = ({"event", "source", "target"}, {"event", "payload"}, {"id", "action"})


def cause_of(error: BaseException) -> str:
    """Why a record was refused, for people."""
    if isinstance(error, RecursionError):
        return "the record is nested too deeply"
    if isinstance(error, UnicodeError) or str(error).startswith("Invalid UTF-8"):
        return NOT_UTF8
    if isinstance(error, msgspec.ValidationError):
        return f"a field is missing or has the wrong type ({error})"
    if isinstance(error, msgspec.DecodeError):
        return f"the record is not valid JSON ({str(error).removeprefix('JSON is malformed: ')})"
    return str(error)


class Recogniser:
    """Streams seldom change shape, so the last shape's typed decoder is tried before a record is looked at.

    `brief` promises that posts will be asked for nothing but their hashtags.
    """

    def __init__(self, options: ReadOptions, *, brief: bool) -> None:
        self.seen: set[str] = set()
        self._brief = brief
        self._record_path = options.record_path
        self._has_named_fields = bool(named_fields(options))
        self._reads_plain = options.topic_kind == "hashtag" and not self._has_named_fields
        self._renamer = Renamer(options)
        self._last: Callable[[bytes], Any] | None = None
        self._registry = None
        if options.schema_registry:
            from streams.reading.registry import Registry

            self._registry = Registry(options.schema_registry)

    def items(self, value: bytes) -> Sequence[Item]:
        """Raises one of `BAD_RECORD` if the record as a whole cannot be read."""
        if len(value) > MAX_RECORD_BYTES:
            raise ValueError(TOO_LARGE)
        if self._last:
            try:
                return self._last(value).items()
            except msgspec.DecodeError:
                pass
        if value.startswith(b"\0"):
            if not self._registry:
                raise ValueError("the record is binary, as a Schema Registry's are; pass --schema-registry")
            value = self._registry.to_json(value)
        record = msgspec.json.decode(value.removeprefix(b"\xef\xbb\xbf"))
        if self._record_path:
            if (record := follow(record, self._record_path)) is None:
                raise ValueError(f"the record has nothing at {self._record_path}")
            record = msgspec.json.decode(record) if isinstance(record, str) else record
        return self._recognise(record)

    def _recognise(self, record: Any) -> Sequence[Item]:
        if isinstance(record, list):
            return [item for member in record for item in self._member(member)] or [Notice()]
        if not isinstance(record, dict):
            raise ValueError(f"the record is not a JSON object; expected {EXPECTED}")
        keys = tuple(key for key, value in record.items() if value is not None or key == "content")
        shape = None if self._has_named_fields else _shape_for(keys, isinstance(record.get("user"), dict))
        if shape:
            self._remember(twitter_v1.BriefTweet if self._brief and shape is twitter_v1.Tweet else shape, SHAPES[shape])
            return _decoder(shape)(msgspec.json.encode(record)).items()
        if not self._renamer.finds_user(record) and (found := self._without_post(record)) is not None:
            return found
        items = self._renamer.items(record)
        self._remember(Plain if self._reads_plain and record.keys() <= _PLAIN_KEYS else None, "plain records")
        return items

    def _remember(self, shape: type | None, name: str) -> None:
        self.seen.add(name)
        self._last = _decoder(shape) if shape and not self._record_path else None

    def _member(self, record: Any) -> Sequence[Item]:
        try:
            return self._recognise(record)
        except RecursionError:
            raise
        except BAD_RECORD as error:
            return [Fault(cause_of(error))]

    def _without_post(self, record: dict[str, Any]) -> Sequence[Item] | None:
        """What a page or a notice holds; None if the record is neither."""
        if record.get("event") in ("update", "status.update") and isinstance(record.get("payload"), str):
            return self._recognise(msgspec.json.decode(record["payload"]))
        for key in _PAGES:
            if isinstance(record.get(key), list):
                return self._recognise(record[key])
        if isinstance(gone := record.get("user_delete"), dict):
            user = msgspec.convert(gone, twitter_v1.Named)
            return [Notice(user.id_str or user.id)]
        keys = record.keys() - {"__twarc"}
        is_empty_page = keys == {"meta"}
        if keys & {"text", "hashtag", "hashtags"}:
            return None
        return [Notice()] if keys & _NOTICES or is_empty_page or any(event <= keys for event in _EVENTS) else None


_PLAIN_KEYS = frozenset(Plain.__struct_fields__)


@cache
def _decoder(shape: type) -> Callable[[bytes], Any]:
    return msgspec.json.Decoder(shape).decode


@lru_cache(256)
def _shape_for(keys: tuple[str, ...], user_is_object: bool) -> type[Shape] | None:
    for shape in SHAPES:
        fields = msgspec.structs.fields(shape)
        has_required = all(field.encode_name in keys for field in fields if field.required)
        has_foreign = any(field.encode_name in keys for field in fields if field.type is type(None))
        if has_required and not has_foreign and (user_is_object or shape is not twitter_v1.Tweet):
            return shape
    return None
