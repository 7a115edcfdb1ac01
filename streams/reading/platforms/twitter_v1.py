"""Tweets of Twitter's v1.1 API."""

import html
from collections.abc import Sequence

from msgspec import Struct

from streams.reading.posts import Id, Mention, Post, Profile, Shape, exact_id


class User(Struct, gc=False):
    id_str: str | None = None
    id: Id | None = None
    screen_name: str | None = None
    name: str | None = None
    description: str | None = None
    location: str | None = None
    followers_count: int | None = None
    friends_count: int | None = None
    statuses_count: int | None = None

    def profile(self) -> Profile:
        counts = self.followers_count, self.friends_count, self.statuses_count
        return Profile(self.name, self.description, self.location, *counts)


class Named(Struct, gc=False):
    id_str: str | None = None
    id: Id | None = None
    screen_name: str | None = None

    def mention(self) -> Mention:
        user = self.id_str or self.id
        return Mention(exact_id(user) if user else None, self.screen_name)


class Hashtag(Struct, gc=False):
    text: str


class Link(Struct, gc=False):
    url: str | None = None
    expanded_url: str | None = None


def followed(links: Sequence[Link]) -> list[str]:
    """Where links lead, leaving out those that Twitter adds for a truncated text, a quote or a photo."""
    urls = (link.expanded_url or link.url or "" for link in links)
    own = ("https://twitter.com/", "http://twitter.com/", "https://x.com/")
    return [url for url in urls if not (url.startswith(own) and "/status/" in url)]


class Entities(Struct, gc=False):
    hashtags: list[Hashtag] | None = None
    urls: list[Link] | None = None
    user_mentions: list[Named] | None = None


class Extension(Struct, gc=False):
    full_text: str | None = None
    entities: Entities | None = None


class Body(Shape, kw_only=True):
    text: str | None = None
    full_text: str | None = None
    lang: str | None = None
    entities: Entities | None = None
    extended_tweet: Extension | None = None

    def _marked(self) -> Entities | None:
        return self.extended_tweet.entities if self.extended_tweet else self.entities

    def words(self) -> str | None:
        text = (self.extended_tweet and self.extended_tweet.full_text) or self.full_text or self.text
        return text and html.unescape(text)

    def spoken(self) -> str | None:
        return self.lang

    def tagged(self) -> Sequence[str]:
        marked = self._marked()
        return super().tagged() if not marked or marked.hashtags is None else [tag.text for tag in marked.hashtags]

    def linked(self) -> Sequence[str]:
        marked = self._marked()
        return followed(marked.urls or ()) if marked else super().linked()

    def mentioned(self) -> Sequence[Mention]:
        marked = self._marked()
        return [named.mention() for named in marked.user_mentions or ()] if marked else super().mentioned()


class Retweeted(Body, kw_only=True):
    user: Named | None = None


class Tweet(Body, kw_only=True):
    user: User
    created_at: str | int | float
    id_str: str | None = None
    id: Id | None = None
    retweeted_status: Retweeted | None = None

    def items(self) -> list[Post]:
        user, original = self.user, self.retweeted_status
        # A retweet's own text is cut short, and its entities with it.
        content = original or self
        post = Post(
            user.id_str or user.id, self.created_at, self.id_str or self.id, user.screen_name, "twitter", content, user
        )
        if original:
            post.repost, post.reposted = True, original.user.mention() if original.user else None
        return [post]


class _BriefUser(Struct, gc=False):
    id_str: str
    screen_name: str


class _BriefEntities(Struct, gc=False):
    hashtags: list[Hashtag]


class _BriefBody(Shape, kw_only=True):
    entities: _BriefEntities
    extended_tweet: "_BriefBody | None" = None

    def tagged(self) -> list[str]:
        return [hashtag.text for hashtag in (self.extended_tweet or self).entities.hashtags]


class BriefTweet(_BriefBody, kw_only=True):
    """A complete tweet, read only for who adopted which hashtags and when. It decodes in half the time."""

    created_at: str
    id_str: str
    user: _BriefUser
    retweeted_status: _BriefBody | None = None

    def items(self) -> list[Post]:
        user, content = self.user, self.retweeted_status or self
        return [Post(user.id_str, self.created_at, self.id_str, user.screen_name, "twitter", content, None)]
