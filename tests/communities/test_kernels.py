from collections import Counter
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.communities.ego import CLOSEST, clique_claims, closest_of, grow_clique, local_communities
from models.communities.graph import Edges, as_matrix, block_of, strengths_of
from models.communities.likelihood import OWN_SHARE, Model, choose
from models.communities.memory import ENTRY, WIDTH, memory_of, remember, volumes
from models.communities.planted import planted
from models.communities.slpa import listen


def block(pairs, weights=None):
    sources, targets = np.array(list(pairs)).T
    weights = np.ones(len(sources)) if weights is None else np.array(weights)
    return block_of(Edges(max(sources.max(), targets.max()) + 1, sources, targets, weights))


def held(row):
    return {int(label): float(weight) for label, weight in row if weight}


def test_repeats_add_up_but_the_two_directions_of_an_undirected_edge_do_not():
    links = block([(0, 1), (0, 1), (1, 2), (2, 1), (2, 2)])
    assert as_matrix(links, 3).toarray().tolist() == [[0, 2, 0], [2, 0, 1], [0, 1, 0]]


@given(st.lists(st.tuples(st.integers(0, WIDTH - 1), st.integers(1, 9))))
def test_a_memory_with_room_counts_exactly_and_stays_sorted(heard):
    memory, counts = np.zeros((1, WIDTH), ENTRY), Counter()
    for label, weight in heard:
        remember(memory, 0, label, float(weight))
        counts[label] += weight
    assert held(memory[0]) == counts
    assert (np.diff(memory["weight"]) <= 0).all()


def test_a_speaker_says_each_label_in_proportion_to_its_weight():
    star, memory = block((0, leaf) for leaf in range(1, 4001)), memory_of(np.arange(4001))
    memory[0, :3] = [(0, 6), (1, 3), (2, 1)]
    leaves = np.arange(3, 4001)
    heard = listen(star, leaves, memory, 0)["label"][:, 0]
    assert np.bincount(heard) / len(leaves) == pytest.approx([0.6, 0.3, 0.1], abs=0.025)


def test_a_listener_keeps_a_label_from_each_local_community():
    friends = block([*combinations(range(7), 2), *combinations([0, 7, 8, 9], 2)])
    memory, ego = memory_of(np.array([0] + [1] * 6 + [7] * 3)), np.array([0])
    assert held(listen(friends, ego, memory, 0)[0]) == {0: 1, 1: 1}

    circles = local_communities(friends, closest_of(friends), 0)
    assert circles[:9].tolist() == [1] * 6 + [2] * 3
    marked = friends._replace(circles=circles)
    assert held(listen(marked, ego, memory, 0)[0]) == pytest.approx({0: 1, 1: 6 / 9, 7: 3 / 9})


@given(st.integers(1, 30), st.floats(0, 1), st.integers(0, 99))
def test_grown_cliques_are_maximal(size, density, seed):
    graph = nx.gnp_random_graph(size, density, seed)
    clique = grow_clique(nx.to_numpy_array(graph, dtype=bool), size, seed)
    assert set(clique) in map(set, nx.find_cliques(graph))


def test_only_cliques_that_are_large_enough_share_a_label():
    links = block([*combinations(range(5), 2), *combinations(range(4, 7), 2)])
    assert (clique_claims(links, closest_of(links), 4, 0) >> 32).tolist() == [5] * 5 + [0] * 2
    claims = clique_claims(links, closest_of(links), 3, 0)
    assert len(set(claims[:5])) == len(set(claims[5:])) == 1
    assert claims[5] >> 32 == 3


def test_a_hub_keeps_its_heaviest_contacts():
    starts, contacts = closest_of(block(((0, leaf) for leaf in range(1, 1001)), range(1, 1001)))
    assert contacts[: starts[1]].tolist() == list(range(1001 - CLOSEST, 1001))


def test_chosen_shares_follow_the_formula():
    edges, truth = planted(300, 4000, sizes=(30, 50), overlapping=0.5)
    links, shares = block_of(edges), truth.toarray() / truth.sum(axis=1)[:, None]
    memory = np.zeros((300, WIDTH), ENTRY)
    for node, label in zip(*shares.nonzero(), strict=True):
        remember(memory, int(node), int(label), shares[node, label])
    strengths, noise = strengths_of(links, 300).astype(float), 0.2
    model = Model(volumes(memory, strengths), strengths.sum(), noise, np.zeros(WIDTH))

    right = 0
    for node, row in enumerate(choose(links, np.arange(300), memory, 0, model)):
        labels, contacts = list(held(row)), links.contacts[links.starts[node] : links.starts[node + 1]]
        volume = (strengths @ shares + (OWN_SHARE - shares[node]) * strengths[node]) / strengths.sum()
        rates = (1 - noise) / len(labels) * (shares[contacts] / volume)[:, labels]
        expected = (rates / (noise + rates.sum(axis=1, keepdims=True))).mean(axis=0)
        assert list(held(row).values()) == pytest.approx(expected, rel=1e-4)
        right += set(labels) == set(np.flatnonzero(shares[node]))
    assert right > 270
