"""A synthetic stream: people in planted communities, and hashtags that burst through one community at a time."""

import heapq
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

_WORDS = """
ada bo cy dee eli fay gus hana ivo jo kai lea max nia omar pia quin rae sol tess uma vic wes xia yan zoe

ash birch cedar crane dale elm fern finch fox glen hare heath holly ivy jay kite lark lynx maple marsh
moss oak otter pike pine quail reed robin rook sage seal stone swift teal thorn vale vine wolf wren yew

bake bird chess climb code cycle dance film garden jazz knit math poem robot sail space surf tea train yoga

club daily day fest friday hour jam life live love meetup news night notes quiz talk tips tour week
"""
_FIRST, _LAST, _THEMES, _EVENTS = (words.split() for words in _WORDS.split("\n\n"))


class Post(NamedTuple):
    time: float
    user: str
    hashtag: str


def posts(start: float, seed: int = 0, hashtags_a_second: float = 2.0) -> Iterator[Post]:
    """Posts in time order from `start` (Unix seconds) on, without end."""
    random = np.random.default_rng(abs(seed))
    people = random.permutation([f"{first}_{last}" for first, last in itertools.product(_FIRST, _LAST)])
    keenness = random.lognormal(0, 0.8, len(people))
    interests = np.arange(len(people)) % len(_THEMES), random.integers(len(_THEMES), size=len(people))
    due: list[Post] = []
    for number in itertools.count(1):
        start += random.exponential(1 / hashtags_a_second)
        while due and due[0].time < start:
            yield heapq.heappop(due)
        theme = random.integers(len(_THEMES))
        hashtag = f"{_THEMES[theme]}{random.choice(_EVENTS)}{number}"
        pull = keenness * (0.003 + (interests[0] == theme) + 0.15 * (interests[1] == theme))
        size = min(int(random.lognormal(2.6, 0.8)) + 1, 120)
        adopters = random.choice(len(people), size, replace=False, p=pull / pull.sum())
        delays = np.sort(random.gamma(2, random.uniform(2, 8), size))  # a quick rise and a long tail
        for adopter, delay in zip(adopters, delays, strict=True):
            heapq.heappush(due, Post(start + float(delay), str(people[adopter]), hashtag))
