"""What the engine takes in."""

from collections.abc import Collection, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from models.compute.arrays import Array
from models.stream.hashing import keys_of

Profile = tuple[str | None, str | None]
"""A handle and a platform."""
UNKNOWN: Profile = (None, None)


class Adoptions(NamedTuple):
    """Parallel columns, with a row for each hashtag of each post. Times are Unix milliseconds."""

    users: list[str]
    hashtags: list[str]
    times: Array
    posts: list[str | None] | None = None
    profiles: list[Profile] | None = None

    @staticmethod
    def joined(parts: Sequence["Adoptions"]) -> "Adoptions":
        def column(name: str, missing: object = None) -> list[Any]:
            return list(chain.from_iterable(getattr(part, name) or [missing] * len(part.users) for part in parts))

        return Adoptions(
            column("users"),
            column("hashtags"),
            np.concatenate([np.zeros(0, np.int64), *(part.times for part in parts)]),
            column("posts") if any(part.posts for part in parts) else None,
            column("profiles", UNKNOWN) if any(part.profiles for part in parts) else None,
        )

    def part(self, start: int, stop: int) -> "Adoptions":
        users, hashtags, times, posts, profiles = self
        cut = slice(start, stop)
        return Adoptions(users[cut], hashtags[cut], times[cut], posts and posts[cut], profiles and profiles[cut])

    def where(self, kept: Array) -> "Adoptions":
        return self if kept.all() else self._at(np.flatnonzero(kept))

    def without(self, keys: Collection[int]) -> "Adoptions":
        """All but those of the users with these keys."""
        return self.where(np.array([key not in keys for key in keys_of(self.users).tolist()], bool)) if keys else self

    def in_time_order(self) -> "Adoptions":
        """Equal times keep their order."""
        return self if (np.diff(self.times) >= 0).all() else self._at(np.argsort(self.times, kind="stable"))

    def _at(self, rows: Array) -> "Adoptions":
        places = rows.tolist()

        def picked(column: Any) -> Any:
            return column and [column[at] for at in places]

        return Adoptions(
            picked(self.users), picked(self.hashtags), self.times[rows], picked(self.posts), picked(self.profiles)
        )
