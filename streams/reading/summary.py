"""The tally of what was read and what was skipped."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from streams.errors import UptakeError
from streams.reading.records import Parsed
from streams.wording import counted, printable

MAX_CAUSES = 20
PLACES_PER_CAUSE = 5


@dataclass
class Summary:
    """Filled in by the readers. Printing it gives a line of counts, then the skipped records by cause.

    For a progress bar, pass `on_progress`. It is called with a stage, the amount done and the total: first "reading",
    in bytes on disk (a total of 0 for a pipe), then "delivering", in rows.
    """

    on_progress: Callable[[str, int, int], object] = lambda stage, done, total: None
    formats: dict[str, str] = field(default_factory=dict)
    posts: int = 0
    adoptions: int = 0
    without_hashtags: int = 0
    notices: int = 0
    deleted: set[str] = field(default_factory=set)
    """Users whose accounts are gone. Like the counts, it is complete before the first batch in time order."""
    causes: Counter[str] = field(default_factory=Counter)
    examples: dict[str, list[str]] = field(default_factory=dict)

    @property
    def rejected(self) -> int:
        return self.causes.total()

    def add(self, parsed: Parsed, prefix: str, places: Sequence[object]) -> None:
        """Count a parsed batch. Each record came from `prefix` followed by its entry in `places`."""
        self.posts += parsed.posts
        self.adoptions += parsed.adoptions.height + int(parsed.contents["hashtags"].list.len().sum())
        self.without_hashtags += parsed.without_hashtags
        self.notices += parsed.notices
        self.deleted.update(user for _, user in parsed.deleted)
        for index, cause in parsed.rejected:
            self.reject(f"{prefix}{places[index]}", cause)

    def reject(self, place: str, cause: str) -> None:
        # Causes put what is particular to one record in brackets.
        kind = re.sub(r" \(.*\)", "", cause, flags=re.DOTALL)
        if kind not in self.causes and len(self.causes) >= MAX_CAUSES:
            kind = "other causes"
        self.causes[kind] += 1
        if self.causes[kind] <= PLACES_PER_CAUSE:
            self.examples.setdefault(kind, []).append(printable(f"{place}: {cause}"))

    def absorb(self, other: "Summary") -> None:
        self.formats |= other.formats
        self.posts += other.posts
        self.adoptions += other.adoptions
        self.without_hashtags += other.without_hashtags
        self.notices += other.notices
        self.deleted |= other.deleted
        self.causes += other.causes
        for kind, places in other.examples.items():
            self.examples[kind] = [*self.examples.get(kind, ()), *places][:PLACES_PER_CAUSE]

    def require_posts(self, name: str, expected: str) -> None:
        """Raise if `name`, which this summary covers, gave nothing usable."""
        if not self.posts and not self.deleted:
            held = [counted(n, noun) for n, noun in ((self.notices, "notice"), (self.rejected, "bad record")) if n]
            problem = f"{name} holds no posts{', only ' if held else ''}{' and '.join(held)}; expected {expected}."
            raise UptakeError("\n  ".join([problem, *self.skipped()]))

    def skipped(self) -> list[str]:
        """The first few places for each cause, and how many more there are."""
        lines = []
        for kind, count in self.causes.most_common():
            lines += self.examples[kind]
            if count > PLACES_PER_CAUSE:
                lines.append(f"and {count - PLACES_PER_CAUSE:,} more like these")
        return lines

    def __str__(self) -> str:
        found = f"Read {counted(self.posts, 'post')} with {counted(self.adoptions, 'adoption')}"
        others = f"{self.without_hashtags:,} without hashtags, {counted(self.notices, 'notice')}"
        counts = f"{found}; {others}, {self.rejected:,} rejected."
        return "\n  ".join([counts, *self.skipped()])
