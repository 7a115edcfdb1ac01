"""Plain records, with a `user`, a `timestamp`, and `hashtag`, `hashtags` or `text`, under these names or others."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import UNSET, UnsetType

from streams.reading import topics
from streams.reading.fields import field_names, named_fields
from streams.reading.headers import match_columns
from streams.reading.options import ReadOptions
from streams.reading.posts import PROFILE_SCHEMA, Content, Id, Mention, Post, Profile

EXPECTED = "a Twitter, Bluesky or Mastodon post, or a record with user, timestamp, and hashtag, hashtags or text"
NOT_REPOSTS = ("", "0", "0.0", "false", "no", "na", "nan", "none", "null")


class Plain(Content, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """The record that docs/schemas/input.json describes. One with other fields goes through `Renamer`."""

    user: Id
    hashtag: str | UnsetType | None = UNSET
    hashtags: list[str] | str | UnsetType | None = UNSET
    timestamp: int | float | str | None = None
    id: Id | None = None
    text: str | UnsetType | None = UNSET
    handle: str | None = None
    platform: str | None = None
    language: str | None = None
    repost: bool | None = None
    name: str | None = None
    description: str | None = None
    location: str | None = None
    followers: int | None = None
    following: int | None = None
    post_count: int | None = None

    def _listed(self) -> Sequence[str] | None:
        one, many = self.hashtag, self.hashtags
        listed = topics.listed_in(many) if isinstance(many, str) else many if isinstance(many, list) else None
        return [*topics.single_in(one), *(listed or ())] if isinstance(one, str) else listed

    def words(self) -> str | None:
        return self.text or None

    def spoken(self) -> str | None:
        return self.language

    def tagged(self) -> Sequence[str]:
        return super().tagged() if (listed := self._listed()) is None else listed

    def profile(self) -> Profile:
        return Profile(self.name, self.description, self.location, self.followers, self.following, self.post_count)

    def items(self) -> list[Post]:
        if self.hashtag is self.hashtags is self.text is UNSET:
            raise ValueError("the record has no hashtag, hashtags or text; name the field with --hashtag-field")
        repost = self.text.startswith("RT @") if self.repost is None and self.text else bool(self.repost)
        return [Post(self.user, self.timestamp, self.id, self.handle, self.platform, self, self, repost)]


class Listing(Plain, kw_only=True):
    """A plain record whose topic fields were filled with its URLs or its mentions."""

    def linked(self) -> Sequence[str]:
        return super().linked() if (listed := self._listed()) is None else listed

    def mentioned(self) -> Sequence[Mention]:
        return super().mentioned() if (listed := self._listed()) is None else [Mention(None, at) for at in listed]


class Renamer:
    """Makes a plain record of any object, by the paths that the user gave and the usual names for the rest."""

    def __init__(self, options: ReadOptions) -> None:
        self._paths = named_fields(options)
        self._names = {ours: names for ours, names in field_names(options).items() if ours not in self._paths}
        self._shape = Plain if options.topic_kind == "hashtag" else Listing
        self._keys_for = lru_cache(256)(self._match)

    def _match(self, keys: tuple[str, ...]) -> dict[str, str]:
        return {ours: keys[position] for ours, position in match_columns(keys, self._names).items()}

    def finds_user(self, record: dict[str, Any]) -> bool:
        path = self._paths.get("user")
        return follow(record, path) is not None if path else "user" in self._keys_for(tuple(record))

    def items(self, record: dict[str, Any]) -> list[Post]:
        fields = {ours: record[key] for ours, key in self._keys_for(tuple(record)).items()}
        for ours, path in self._paths.items():
            if (value := follow(record, path)) is not None or ours in ("hashtags", "text"):
                fields[ours] = value
            elif ours != "id":
                raise ValueError(f"the record has nothing at {path}")
        if "user" not in fields:
            raise ValueError(f"the record has no user (its fields: {', '.join(record)[:120]}); expected {EXPECTED}")
        try:
            return msgspec.convert(fields, self._shape).items()
        except msgspec.ValidationError:
            return msgspec.convert(_coerced(fields), self._shape).items()


def follow(value: Any, path: str) -> Any:
    """What lies at a dotted path, or None. A number picks from a list; a name applies to each of its items."""
    if isinstance(value, dict) and path in value:
        return value[path]
    step, _, rest = path.partition(".")
    if isinstance(value, list) and not step.isdecimal():
        return [found for item in value if (found := follow(item, path)) is not None]
    if isinstance(value, list):
        value = value[int(step)] if int(step) < len(value) else None
    else:
        value = value.get(step) if isinstance(value, dict) else None
    return follow(value, rest) if rest else value


def _inner(value: Any, *keys: str) -> Any:
    return next((value[key] for key in keys if key in value), value) if isinstance(value, dict) else value


def _coerced(fields: dict[str, Any]) -> dict[str, Any]:
    """Unwrap what is often an object, and leave out side fields of a type that Uptake has no use for."""
    if fields["user"] is None:
        raise ValueError("the post has no user")
    fields["user"] = _inner(fields["user"], "id_str", "id", "did")
    if isinstance(fields.get("hashtag"), list):
        fields["hashtags"] = fields.pop("hashtag")
    if isinstance(listed := fields.get("hashtags"), list):
        inner = (_inner(item, "text", "tag", "expanded_url", "screen_name", "username", "name") for item in listed)
        fields["hashtags"] = [str(item) if type(item) is int else item for item in inner if item is not None]
    for name in ("hashtag", "hashtags"):
        if type(fields.get(name)) is int:
            fields[name] = str(fields[name])
    if fields.get("repost") is not None:
        fields["repost"] = str(fields["repost"]).lower() not in NOT_REPOSTS
    for name in ("handle", "platform", "language", *PROFILE_SCHEMA):
        if type(fields.get(name)) is not (int if name in PROFILE_SCHEMA and PROFILE_SCHEMA[name].is_integer() else str):
            fields.pop(name, None)
    if not isinstance(fields.get("text"), str | None) and fields.keys() & {"hashtag", "hashtags"}:
        del fields["text"]
    return fields
