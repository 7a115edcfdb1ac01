"""Authors and their context, counted a block at a time so that raw counts never fill memory."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.attributes.context import Context
from models.attributes.ngrams import Author, Counts, View, count_ngrams

BLOCK = 2048


@dataclass
class Evidence:
    authors: Sequence[Author]
    views: Mapping[str, View]
    context: Context
    counted: Counts | None = None
    """The n-grams of a set that fits in one block, kept because training reads them more than once."""

    def __len__(self) -> int:
        return len(self.authors)

    def blocks(self) -> Iterator[Counts]:
        for start in range(0, len(self), BLOCK):
            authors = self.authors[start : start + BLOCK]
            ngrams = self.counted or count_ngrams(authors, self.views)
            if len(self) <= BLOCK:
                self.counted = ngrams
            yield ngrams | self.context.count([author.user for author in authors])

    def take(self, rows: np.ndarray) -> "Evidence":
        counted = self.counted and {name: matrix[rows] for name, matrix in self.counted.items()}
        return replace(self, authors=[self.authors[row] for row in rows], counted=counted)
