"""A finished stream, in which every cascade's future is known."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from models.compute.arrays import Array


@dataclass(frozen=True)
class History:
    """Parallel columns in time order, repeat posts included. Users and hashtags are numbers; times are milliseconds.

    >>> history = History(np.array([1, 0, 1]), np.array([0, 0, 0]), np.arange(3), user_count=2, hashtag_count=1)
    >>> history.adopters(0).tolist()
    [1, 0]
    """

    users: Array
    hashtags: Array
    times: Array
    user_count: int
    hashtag_count: int

    def __len__(self) -> int:
        return len(self.users)

    def where(self, kept: Array | slice) -> "History":
        """Some of the rows. Users and hashtags keep their numbers."""
        return History(self.users[kept], self.hashtags[kept], self.times[kept], self.user_count, self.hashtag_count)

    @cached_property
    def is_first(self) -> Array:
        """For each row, whether it is its user's first post with its hashtag."""
        first = np.zeros(len(self), bool)
        first[self._pairs[1]] = True
        return first

    @cached_property
    def sizes(self) -> Array:
        """Each hashtag's final number of adopters."""
        return np.bincount(self.hashtags[self.is_first], minlength=self.hashtag_count)

    @cached_property
    def post_starts(self) -> Array:
        """For each row, the first row of its post, which is a run of rows with one user and time."""
        begins = (np.diff(self.users, prepend=-1) != 0) | (np.diff(self.times, prepend=0) != 0)
        return np.flatnonzero(begins)[begins.cumsum() - 1]

    def rows(self, hashtag: int) -> Array:
        """The rows at which a hashtag gained an adopter."""
        return self._cascade_rows[self._starts[hashtag] : self._starts[hashtag + 1]]

    def adopters(self, hashtag: int) -> Array:
        """A view, so that many questions about one cascade cost no copies."""
        return self._cascade_users[self._starts[hashtag] : self._starts[hashtag + 1]]

    def row_at(self, hashtags: Array, sizes: Array | int) -> Array:
        """The row at which each hashtag reached a size, or -1 if it never did."""
        places = np.minimum(self._starts[hashtags] + sizes, len(self._cascade_rows)) - 1
        return np.where(sizes <= self.sizes[hashtags], self._cascade_rows[places], -1)

    def row_of(self, hashtags: Array, users: Array) -> Array:
        """The row at which each user adopted each hashtag, or -1 if they never did. The arguments broadcast."""
        (keys, rows), wanted = self._pairs, self._key(hashtags, users)
        places = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
        return np.where((keys[places] == wanted) & (users >= 0), rows[places], -1)

    def matrix(self) -> csr_array:
        """Users by hashtags, with a one for each first adoption."""
        ends = self.users[self.is_first], self.hashtags[self.is_first]
        return csr_array((np.ones(len(ends[0]), np.float32), ends), shape=(self.user_count, self.hashtag_count))

    def _key(self, hashtags: Array, users: Array) -> Array:
        return hashtags.astype(np.int64) * self.user_count + users

    @cached_property
    def _pairs(self) -> tuple[Array, Array]:
        return np.unique(self._key(self.hashtags, self.users), return_index=True)

    @cached_property
    def _starts(self) -> Array:
        return np.concatenate([[0], self.sizes.cumsum()])

    @cached_property
    def _cascade_rows(self) -> Array:
        rows = np.flatnonzero(self.is_first)
        return rows[np.argsort(self.hashtags[rows], kind="stable")]

    @cached_property
    def _cascade_users(self) -> Array:
        return self.users[self._cascade_rows]
