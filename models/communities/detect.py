"""Find overlapping communities: cliques, local communities, label propagation, refinement."""

from collections.abc import Callable
from functools import reduce

import numpy as np
from scipy import sparse

from models.communities.cover import is_strongest, tidy
from models.communities.ego import clique_claims
from models.communities.memory import as_sparse, memory_of, normalise
from models.communities.recipe import Recipe
from models.communities.refine import Refinement
from models.communities.slpa import listen
from models.communities.workers import Workers, halves, update


def count_rounds(recipe: Recipe) -> int:
    """How many times `detect` ticks."""
    return recipe.propagation_rounds + recipe.refine * Refinement.rounds(recipe.splits, recipe.samples)


def detect(workers: Workers, recipe: Recipe, tick: Callable[[], None] = lambda: None) -> sparse.csr_array:
    """The cover of a graph, with every node in at least one community. `tick` is called after each round.

    >>> from models.communities.graph import Edges
    >>> from models.communities.workers import Threads
    >>> triangles = Edges(6, np.array([0, 1, 2, 3, 4, 5]), np.array([1, 2, 0, 4, 5, 3]), np.ones(6))
    >>> detect(Threads(triangles), Recipe()).indices.tolist()
    [0, 0, 0, 1, 1, 1]
    """
    rng = np.random.default_rng(recipe.seed)
    clique_key, ego_key = rng.integers(2**62, size=2).tolist()
    labels = np.arange(workers.nodes)
    if recipe.min_clique:
        claims = reduce(np.maximum, workers.map_egos(clique_claims, recipe.min_clique, clique_key))
        labels = np.where(claims > 0, claims % 2**32, labels)
    if recipe.ego:
        workers.mark_circles(ego_key)

    memory = memory_of(labels)
    for _ in range(recipe.propagation_rounds):
        for half in halves(workers.nodes, rng):
            update(workers, half, listen, memory, int(rng.integers(2**62)))
        tick()

    if recipe.refine:
        return tidy(Refinement(workers, memory, rng, tick).run(recipe.splits, recipe.samples))
    normalise(memory)
    shares = as_sparse(memory)
    shares.data *= (shares.data >= recipe.threshold) | is_strongest(shares)
    return tidy(shares)
