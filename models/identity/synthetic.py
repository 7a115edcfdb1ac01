"""Two made-up networks with people in common, for tests and benchmarks."""

from dataclasses import dataclass

import numpy as np

from models.identity.pairs import Pairs

SYLLABLES = np.array([consonant + vowel for consonant in "bdfghjklmnprstvz" for vowel in "aeiou"])
CIRCLE = 40


@dataclass(frozen=True)
class Sample:
    """One network's view of the population. Its nodes are numbered at random."""

    people: np.ndarray
    links: Pairs
    names: list[str | None]


def generate(
    size: int, *, overlap: float = 0.7, degree: int = 16, kept: float = 0.8, named: float = 0.7, seed: int = 0
) -> tuple[Sample, Sample, Pairs]:
    """Two networks of `size` nodes and their true matches.

    People have heavy-tailed popularity and make half their links in a circle of friends. Each network keeps a share of
    the links, and shows a share of the names, some mistyped or back to front. Common names recur.
    """
    rng = np.random.default_rng(seed)
    population = round(size * (2 - overlap))
    popularity = np.minimum(rng.pareto(2, population) + 1, np.sqrt(population))
    source, target = rng.choice(population, (2, population * degree // 2), p=popularity / popularity.sum())
    friend = (source // CIRCLE * CIRCLE + rng.integers(CIRCLE, size=len(source))) % population
    target = np.where(rng.random(len(source)) < 0.5, friend, target)
    links = Pairs.union(Pairs(np.minimum(source, target), np.maximum(source, target)))
    names = list(zip(_words(rng, population, 300, 2), _words(rng, population, 5 * population, 4), strict=True))

    def sample(people: np.ndarray) -> tuple[Sample, np.ndarray]:
        people, nodes = rng.permutation(people), np.full(population, -1, np.int32)
        nodes[people] = np.arange(size)
        seen = Pairs(nodes[links.a], nodes[links.b])
        seen = seen[(seen.a >= 0) & (seen.b >= 0) & (rng.random(len(seen)) < kept)]
        return Sample(people, seen, [_write(rng, *names[p]) if rng.random() < named else None for p in people]), nodes

    everybody = rng.permutation(population)
    (a, in_a), (b, in_b) = sample(everybody[:size]), sample(everybody[-size:])
    return a, b, Pairs(in_a, in_b)[(in_a >= 0) & (in_b >= 0)]


def _words(rng: np.random.Generator, count: int, distinct: int, syllables: int) -> list[str]:
    chosen = rng.choice(SYLLABLES, (distinct, syllables))[(distinct * rng.random(count) ** 3).astype(int)]
    return ["".join(parts).title() for parts in chosen]


def _write(rng: np.random.Generator, first: str, last: str) -> str:
    if rng.random() < 0.2:
        slip = rng.integers(1, len(last))
        last = last[:slip] + last[slip + 1 :]
    return f"{last}, {first}" if rng.random() < 0.2 else f"{first} {last}"
