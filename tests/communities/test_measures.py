from itertools import combinations

import networkit as nk
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.stats import entropy

from models.communities.graph import Edges
from models.communities.nmi import overlapping_nmi
from models.communities.quality import measure
from models.communities.workers import Threads

NODES = 12
covers = st.lists(st.frozensets(st.integers(0, NODES - 1), min_size=1), min_size=1, max_size=5, unique=True)


def matrix(cover, nodes=NODES):
    return sparse.csr_array([[float(node in members) for members in cover] for node in range(nodes)])


def measured(graph, cover):
    sources, targets, weights = map(np.array, zip(*graph.edges.data("weight", 1), strict=True))
    return measure(Threads(Edges(len(graph), sources, targets, weights), 3), matrix(cover, len(graph)))


@given(covers, covers)
def test_max_normalised_nmi_agrees_with_networkit(first, second):
    def convert(cover):
        converted = nk.Cover(NODES)
        converted.setUpperBound(len(cover))
        for node, number in zip(*matrix(cover).nonzero(), strict=True):
            converted.addToSubset(number, node)
        return converted

    distance = nk.community.OverlappingNMIDistance().getDissimilarity(nk.Graph(NODES), convert(first), convert(second))
    assert overlapping_nmi(matrix(first), matrix(second)).max_normalised == pytest.approx(1 - distance, abs=1e-9)


@given(covers, covers)
def test_nmi_is_symmetric_and_ignores_repeated_communities(first, second):
    assert overlapping_nmi(matrix(first), matrix(second)) == pytest.approx(
        overlapping_nmi(matrix(second * 2), matrix(first))
    )


@given(covers)
def test_a_cover_agrees_fully_with_itself(cover):
    assert overlapping_nmi(matrix(cover), matrix(cover[::-1])) == pytest.approx((1, 1))


def test_lfk_nmi_on_a_worked_example():
    found, truth = [range(6), range(6, 12)], [range(4)]
    mutual = entropy([6, 6]) + entropy([4, 8]) - entropy([4, 2, 6])
    found_given_truth, truth_given_found = (1 - mutual / entropy([6, 6]) + 1) / 2, 1 - mutual / entropy([4, 8])
    expected = 1 - (found_given_truth + truth_given_found) / 2
    assert overlapping_nmi(matrix(found), matrix(truth)).lfk == pytest.approx(expected)


@given(covers, st.integers(0, 99))
def test_quality_matches_the_definitions(cover, seed):
    graph = nx.gnm_random_graph(NODES, 30, seed)
    nx.set_edge_attributes(graph, {edge: 1 + sum(edge) % 3 for edge in graph.edges}, "weight")
    for members, separability, density, cohesiveness in zip(cover, *measured(graph, cover), strict=True):
        inner, leaving = graph.subgraph(members).copy(), nx.cut_size(graph, members, weight="weight")
        assert separability == pytest.approx(inner.size("weight") / leaving if leaving else np.inf)
        assert density == pytest.approx(nx.density(inner))
        if len(members) == 1 or not nx.is_connected(inner):
            assert cohesiveness == 0
        elif len(members) <= 8:
            sides = (side for size in range(1, len(members) // 2 + 1) for side in combinations(members, size))
            least = min(nx.conductance(inner, side, weight="weight") for side in sides)
            assert least - 1e-9 <= cohesiveness <= min(1, 2 * np.sqrt(least))


def test_cohesiveness_finds_the_bridge_of_a_barbell():
    assert measured(nx.barbell_graph(20, 0), [range(40)]).cohesiveness == pytest.approx([1 / (20 * 19 + 1)])
