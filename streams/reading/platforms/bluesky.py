"""Bluesky's Jetstream events, post views and feed items."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

import msgspec
from msgspec import Struct, field

from streams.reading.posts import Content, Item, Mention, Notice, Post, Profile, Shape
from streams.reading.times import FUTURE_ALLOWANCE_MS

POSTS = "app.bsky.feed.post"


class Feature(Struct, gc=False):
    tag: str | None = None
    uri: str | None = None
    did: str | None = None


class Facet(Struct, gc=False):
    features: Sequence[Feature] = ()


class External(Struct, gc=False):
    uri: str


class Embed(Struct, gc=False):
    external: External | None = None


class Record(Content, kw_only=True, rename="camel"):
    """On Bluesky a word is a hashtag only if a facet says so."""

    text: str = ""
    created_at: str | None = None
    langs: list[str] | None = None
    facets: list[Facet] | None = None
    tags: list[str] | None = None
    embed: Embed | None = None

    def _features(self) -> Iterator[Feature]:
        return (feature for facet in self.facets or () for feature in facet.features)

    def words(self) -> str:
        return self.text

    def spoken(self) -> str | None:
        return self.langs[0] if self.langs else None

    def tagged(self) -> list[str]:
        return [feature.tag for feature in self._features() if feature.tag] + (self.tags or [])

    def linked(self) -> list[str]:
        card = [self.embed.external.uri] if self.embed and self.embed.external else []
        return [feature.uri for feature in self._features() if feature.uri] + card

    def mentioned(self) -> list[Mention]:
        return [Mention(feature.did, None) for feature in self._features() if feature.did]

    def time(self, seen: float | None) -> float | str | None:
        """The client sets `createdAt`. If that is well after the server saw the post, the server is right."""
        claimed = _seconds(self.created_at)
        if seen is not None and (claimed is None or claimed > seen + FUTURE_ALLOWANCE_MS / 1000):
            return (datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=seen)).isoformat()
        return self.created_at


def _seconds(text: str | None) -> float | None:
    try:
        moment = datetime.fromisoformat(text or "")
    except ValueError:
        return None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


class Commit(Struct, gc=False):
    operation: str
    collection: str
    rkey: str
    record: msgspec.Raw = msgspec.Raw(b"{}")  # Any application can define a collection, with any fields.


class AccountState(Struct, gc=False):
    active: bool = True
    status: str | None = None


_decode_record = msgspec.json.Decoder(Record).decode


class JetstreamEvent(Shape, kw_only=True):
    did: str
    time_us: int
    kind: str
    commit: Commit | None = None
    account: AccountState | None = None

    def items(self) -> list[Item]:
        commit, account = self.commit, self.account
        if commit and commit.collection == POSTS and commit.operation != "delete":
            record = _decode_record(commit.record)
            uri = f"at://{self.did}/{POSTS}/{commit.rkey}"
            return [Post(self.did, record.time(self.time_us / 1e6), uri, None, "bluesky", record, None)]
        # Deactivated, suspended and taken-down accounts can come back.
        return [Notice(self.did if account and not account.active and account.status == "deleted" else None)]


class Actor(Struct, gc=False, rename="camel"):
    did: str
    handle: str | None = None
    display_name: str | None = None
    description: str | None = None
    followers_count: int | None = None
    follows_count: int | None = None
    posts_count: int | None = None

    def profile(self) -> Profile:
        counts = self.followers_count, self.follows_count, self.posts_count
        return Profile(self.display_name, self.description, None, *counts)


class PostView(Shape, kw_only=True):
    uri: str
    author: Actor
    record: Record
    indexed_at: str | None = field(default=None, name="indexedAt")

    def items(self) -> list[Post]:
        author, time = self.author, self.record.time(_seconds(self.indexed_at))
        return [Post(author.did, time, self.uri, author.handle, "bluesky", self.record, author)]


class Reason(Struct, gc=False, rename="camel"):
    by: Actor | None = None
    indexed_at: str | None = None


class FeedItem(Shape, kw_only=True):
    post: PostView
    reason: Reason | None = None
    user: None = None

    def items(self) -> list[Post]:
        view, reason = self.post, self.reason
        if not (reason and (by := reason.by)):
            return view.items()
        key, original = f"{view.uri}#{by.did}", Mention(view.author.did, view.author.handle)
        return [Post(by.did, reason.indexed_at, key, by.handle, "bluesky", view.record, by, True, original)]
