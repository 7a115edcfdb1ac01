"""Users' recent posts, in memory only, and fresh guesses as their number grows."""

from collections import OrderedDict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec
import polars as pl

from models.stream.hashing import keys_of
from streams.attributes.guessing import Guesser
from streams.attributes.preparation import PROFILE_FIELDS

LONGEST_POST = 10_000
"""In characters, so that a count of posts is a bound on memory."""
LONGEST_WAIT = 100
"""In posts, between two guesses."""


class Guess(msgspec.Struct):
    value: str | None
    confidence: float


class Guesses(msgspec.Struct, kw_only=True):
    schema: int = 1
    user: str
    time: datetime
    posts: int
    attributes: dict[str, Guess] = {}


class _Post(NamedTuple):
    text: str
    admitted: tuple[bool, ...]
    """By each guesser, since they may read different languages."""


@dataclass(slots=True)
class _User:
    name: str
    due: int
    seen: int = 0
    time: int = 0
    posts: dict[str, _Post] = field(default_factory=dict)
    """By id, or by text if there is none, so that a post delivered twice counts once."""
    profile: dict[str, str] = field(default_factory=dict)


class Tracker:
    """Users go by the same 64-bit keys as in the topic of erased users."""

    def __init__(self, guessers: Sequence[Guesser], min_posts: int, held_posts: int) -> None:
        self._guessers, self._min_posts, self._most_held = guessers, min_posts, held_posts
        self._most_each = min(held_posts, max(min_posts, *(one.saved.preparation.max_posts for one in guessers)))
        self._users: OrderedDict[int, _User] = OrderedDict()
        self._forgotten: set[int] = set()
        self.held = 0

    def take(self, posts: pl.DataFrame, now_ms: int) -> dict[int, Guesses]:
        """Guess for each user who reaches `min_posts`, and again whenever they have posted half as much again."""
        posts = posts.with_columns(
            pl.col("text", *PROFILE_FIELDS).str.head(LONGEST_POST), pl.col("time").fill_null(now_ms)
        )
        admitted = zip(*(guesser.saved.preparation.admits(posts) for guesser in self._guessers), strict=True)
        rows = posts.select("user", "post", "text", "time", *PROFILE_FIELDS).iter_rows()
        keys, due = keys_of(posts["user"].to_list()).tolist(), {}
        for key, readers, (name, post, text, time, *profile) in zip(keys, admitted, rows, strict=True):
            if any(readers) and key not in self._forgotten:
                user = self._note(key, name, post or text, _Post(text, readers))
                user.time = max(user.time, time)
                user.profile.update(pair for pair in zip(PROFILE_FIELDS, profile, strict=True) if pair[1])
                if user.seen >= user.due:
                    due[key] = user
        return self._guess(due)

    def forget(self, keys: Collection[int]) -> None:
        self._forgotten.update(keys)
        self.held -= sum(len(self._users.pop(key).posts) for key in set(keys) if key in self._users)

    def _note(self, key: int, name: str, identity: str, post: _Post) -> _User:
        user = self._users.get(key) or self._users.setdefault(key, _User(name, due=self._min_posts))
        self._users.move_to_end(key)
        if identity not in user.posts:
            user.posts[identity] = post
            user.seen += 1
            if len(user.posts) > self._most_each:
                del user.posts[next(iter(user.posts))]
            else:
                self.held += 1
        while self.held > self._most_held:
            self.held -= len(self._users.popitem(last=False)[1].posts)
        return user

    def _guess(self, users: dict[int, _User]) -> dict[int, Guesses]:
        made = {}
        for user in users.values():
            user.due = user.seen + min(LONGEST_WAIT, (user.seen + 1) // 2)
            time = datetime.fromtimestamp(user.time / 1000, UTC)
            made[user.name] = Guesses(user=user.name, time=time, posts=len(user.posts))
        for number, guesser in enumerate(self._guessers if users else ()):
            authors = []
            for user in users.values():
                texts = [post.text for post in user.posts.values() if post.admitted[number]]
                if len(texts) >= self._min_posts:
                    authors.append(guesser.saved.preparation.author(user.name, texts, user.profile))
            for name, attribute, value, confidence in guesser.guess(authors).iter_rows():
                made[name].attributes[attribute] = Guess(value, confidence)
        return {key: made[user.name] for key, user in users.items() if made[user.name].attributes}
