"""Tweets of Twitter's v2 API: stream messages, pages with their includes, and twarc's flattened tweets."""

import html
from collections.abc import Mapping, Sequence

from msgspec import Struct

from streams.reading.platforms.twitter_v1 import Link, followed
from streams.reading.posts import Fault, Id, Item, Mention, Notice, Post, Profile, Shape

_SNOWFLAKE_EPOCH_MS = 1_288_834_974_657
_FIRST_SNOWFLAKE = 1 << 40


class Metrics(Struct, gc=False):
    followers_count: int | None = None
    following_count: int | None = None
    tweet_count: int | None = None


class User(Struct, gc=False):
    id: str | int | None = None
    username: str | None = None
    name: str | None = None
    description: str | None = None
    location: str | None = None
    public_metrics: Metrics | None = None

    def profile(self) -> Profile:
        metrics = self.public_metrics or Metrics()
        counts = metrics.followers_count, metrics.following_count, metrics.tweet_count
        return Profile(self.name, self.description, self.location, *counts)


class Hashtag(Struct, gc=False):
    tag: str


class Entities(Struct, gc=False):
    hashtags: Sequence[Hashtag] = ()
    urls: Sequence[Link] = ()
    mentions: Sequence[User] = ()


class Note(Struct, gc=False):
    text: str
    entities: Entities | None = None


class UserEvent(Struct, gc=False):
    user: User


class Tweet(Shape, kw_only=True):
    """Also a reference to a tweet, which has a `type` and which twarc fills in when it flattens."""

    id: Id | None = None
    type: str | None = None
    text: str | None = None
    author_id: Id | None = None
    author: User | None = None
    created_at: str | int | float | None = None
    lang: str | None = None
    entities: Entities | None = None
    note_tweet: Note | None = None
    referenced_tweets: "list[Tweet] | None" = None
    edit_history_tweet_ids: list[Id] | None = None
    user_delete: UserEvent | None = None
    delete: dict | None = None

    def _marked(self) -> Entities | None:
        return (self.note_tweet or self).entities

    def words(self) -> str | None:
        text = (self.note_tweet or self).text
        return text and html.unescape(text)

    def spoken(self) -> str | None:
        return self.lang

    def tagged(self) -> Sequence[str]:
        return [hashtag.tag for hashtag in marked.hashtags] if (marked := self._marked()) else super().tagged()

    def linked(self) -> Sequence[str]:
        return followed(marked.urls) if (marked := self._marked()) else super().linked()

    def mentioned(self) -> Sequence[Mention]:
        marked = self._marked()
        return [_mention(user.id, user) for user in marked.mentions] if marked else super().mentioned()

    def item(self, users: Mapping[Id | None, User], tweets: Mapping[Id | None, "Tweet"]) -> Item:
        if self.user_delete or self.delete:
            return Notice(self.user_delete.user.id if self.user_delete else None)
        if self.text is None or self.id is None:
            return Fault(
                "`data` holds something other than tweets; if it is your own envelope, pass --record-path data"
            )
        if self.author_id is None:
            return Fault("the tweet has no author_id; ask Twitter for it with expansions=author_id")
        author = self.author or users.get(self.author_id)
        # An edit gets a new id, but it is the same post.
        first_id = self.edit_history_tweet_ids[0] if self.edit_history_tweet_ids else self.id
        time = self.created_at or _time_in(self.id)
        post = Post(self.author_id, time, first_id, author.username if author else None, "twitter", self, author)
        for reference in self.referenced_tweets or ():
            if reference.type == "retweeted":
                post.repost, original = True, tweets.get(reference.id, reference)
                if original.text is not None:
                    post.content = original
                    if original.author_id:
                        post.reposted = _mention(original.author_id, original.author or users.get(original.author_id))
        return post


class FlatTweet(Tweet, kw_only=True):
    id: Id
    text: str
    author_id: Id
    created_at: str | int | float
    user: None = None

    def items(self) -> list[Item]:
        return [self.item({}, {})]


class Includes(Struct, gc=False):
    users: Sequence[User] = ()
    tweets: Sequence[Tweet] = ()


class Page(Shape, kw_only=True):
    data: Tweet | list[Tweet]
    includes: Includes | None = None
    user: None = None

    def items(self) -> list[Item]:
        includes = self.includes or Includes()
        page = self.data if isinstance(self.data, list) else [self.data]
        users: dict[Id | None, User] = {user.id: user for user in includes.users}
        tweets = {tweet.id: tweet for tweet in (*page, *includes.tweets)}
        return [tweet.item(users, tweets) for tweet in page] or [Notice()]


def _mention(user_id: Id | None, user: User | None) -> Mention:
    return Mention(str(user_id) if user_id else None, user.username if user else None)


def _time_in(tweet_id: Id) -> int | None:
    """The API leaves out `created_at` unless asked, but ids since 2010 begin with their time."""
    number = int(tweet_id) if str(tweet_id).isdecimal() else 0
    return (number >> 22) + _SNOWFLAKE_EPOCH_MS if number >= _FIRST_SNOWFLAKE else None
