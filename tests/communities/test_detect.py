from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from models.communities.detect import count_rounds, detect
from models.communities.graph import Edges
from models.communities.memory import memory_of
from models.communities.nmi import overlapping_nmi
from models.communities.planted import planted
from models.communities.recipe import Recipe
from models.communities.refine import Refinement
from models.communities.workers import Threads

DEFAULT, PLAIN = Recipe(), Recipe().plain()
RECIPES = [
    Recipe(min_clique=clique, ego=ego, refine=refine) for clique, ego, refine in product((0, 3), *[(False, True)] * 2)
]


def graph(pairs, weights=None, directed=False):
    sources, targets = np.array(list(pairs)).T
    weights = np.ones(len(sources)) if weights is None else np.array(weights, float)
    return Edges(max(sources.max(), targets.max()) + 1, sources, targets, weights, directed)


def communities(edges, recipe=DEFAULT):
    return sorted(np.flatnonzero(column).tolist() for column in detect(Threads(edges), recipe).toarray().T)


def score(edges, truth, recipe=DEFAULT):
    return overlapping_nmi(detect(Threads(edges), recipe), truth).max_normalised


@pytest.mark.parametrize("recipe", RECIPES)
def test_every_choice_of_steps_finds_clear_communities(recipe):
    assert score(*planted(600, 4800, sizes=(20, 40), overlapping=0, mixing=0.1), recipe) > 0.85


def test_the_default_finds_communities_where_every_node_is_in_three_and_plain_slpa_does_not():
    edges, truth = planted(1000, 25_000, sizes=(60, 90), overlapping=1, memberships=3)
    assert score(edges, truth) > 0.85
    assert score(edges, truth, PLAIN) < 0.2


def test_refinement_splits_a_label_that_covers_several_communities():
    edges, truth = planted(400, 6000, sizes=(80, 120), overlapping=0)

    def refined(splits):
        flooded = memory_of(np.zeros(400, int))
        return Refinement(Threads(edges), flooded, np.random.default_rng(0), lambda: None).run(splits, samples=5)

    assert overlapping_nmi(refined(splits=0), truth).max_normalised < 0.1
    assert overlapping_nmi(refined(splits=4), truth).max_normalised > 0.9


def test_a_node_between_two_cliques_is_half_in_each():
    edges = graph([*combinations(range(10), 2), *combinations(range(9, 19), 2)])
    assert communities(edges) == [list(range(10)), list(range(9, 19))]
    assert detect(Threads(edges), DEFAULT)[[9]].data == pytest.approx([0.5, 0.5], abs=0.05)


@pytest.mark.parametrize("recipe", [DEFAULT, PLAIN])
@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_weights_alone_can_mark_communities_in_any_unit(recipe, unit):
    pairs = list(combinations(range(30), 2))
    weights = [unit * (50 if a // 10 == b // 10 else 1) for a, b in pairs]
    assert communities(graph(pairs, weights), recipe) == [list(range(first, first + 10)) for first in (0, 10, 20)]


def test_a_listener_joins_those_it_follows_and_not_its_followers():
    cliques = [(a, b) for a, b in product(range(20), repeat=2) if a != b and a // 10 == b // 10]
    pairs = [*cliques, (20, 0), (20, 1), *((follower, 20) for follower in range(10, 18))]
    assert [*range(10), 20] in communities(graph(pairs, directed=True), PLAIN)
    assert [*range(10), 20] not in communities(graph(pairs), PLAIN)


def test_a_complete_graph_and_a_star_are_one_community_each():
    assert communities(graph(combinations(range(200), 2))) == [list(range(200))]
    assert communities(graph((0, leaf) for leaf in range(1, 20_000))) == [list(range(20_000))]


def test_a_graph_with_exponentially_many_maximal_cliques_is_no_trouble():
    edges = graph((a, b) for a, b in combinations(range(150), 2) if a // 3 != b // 3)
    assert set().union(*communities(edges)) == set(range(150))


@pytest.mark.parametrize("recipe", [DEFAULT, PLAIN])
def test_the_seed_decides_the_cover_and_the_division_of_the_work_does_not(recipe):
    edges, _ = planted(500, 2500, mixing=0.3)
    one, many = (detect(Threads(edges, blocks), recipe).toarray() for blocks in (1, 7))
    assert np.array_equal(one, many)
    assert not np.array_equal(one, detect(Threads(edges), replace(recipe, seed=1)).toarray())


@pytest.mark.parametrize("recipe", [DEFAULT, PLAIN, Recipe(iterations=0, splits=1, samples=1)])
def test_progress_ticks_as_often_as_promised(recipe):
    ticks = []
    detect(Threads(graph([(0, 1)])), recipe, lambda: ticks.append(1))
    assert len(ticks) == count_rounds(recipe)


@given(
    st.lists(st.tuples(st.integers(0, 24), st.integers(0, 24), st.sampled_from([0, 1e-30, 1, 3, 1e20])), min_size=1),
    st.booleans(),
    st.sampled_from(RECIPES),
)
def test_any_graph_gets_a_tidy_cover_of_all_its_nodes(rows, directed, recipe):
    edges = graph([row[:2] for row in rows], [row[2] for row in rows], directed)
    cover = detect(Threads(edges, 2), recipe)
    assert (cover.data > 0).all()
    assert cover.sum(axis=1) == pytest.approx(1, abs=1e-5)
    found = [set(np.flatnonzero(column)) for column in cover.toarray().T]
    assert all(len(first) >= len(second) and not second <= first for first, second in combinations(found, 2))
    links = sparse.csr_array((edges.weights > 0, (edges.sources, edges.targets)), shape=(edges.nodes,) * 2)
    links.eliminate_zeros()
    pieces = sparse.csgraph.connected_components(links, directed=False)[1]
    assert all(len(set(pieces[list(members)])) == 1 for members in found)


@pytest.mark.parametrize("weight", [-1, np.nan, np.inf])
def test_impossible_weights_are_refused(weight):
    with pytest.raises(ValueError, match="finite and not negative"):
        Threads(graph([(0, 1)], [weight]))
