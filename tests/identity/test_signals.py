import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from models.identity.closeness import readings
from models.identity.company import Company
from models.identity.correlation import DOUBT, SCALE, correlations
from models.identity.energy import Energy
from models.identity.fields import category_field
from models.identity.network import Network
from models.identity.pairs import Pairs
from models.identity.profiles import Profiles


def every_pair(a, b):
    return Pairs(np.repeat(a, len(b)), np.tile(b, len(a)))


@given(st.integers(0, 999), st.integers(2, 25), st.integers(0, 3))
def test_correlations_are_those_of_the_full_tables(seed, size, traits):
    rng, people = np.random.default_rng(seed), np.arange(size)
    codes = rng.integers(-1, 3, (traits, size))
    other = Network(size, Pairs(*rng.integers(size, size=(2, 30))), rng.pareto(1, 30), list(codes))
    closeness = rng.normal(size=(size, size)) * (rng.random((size, size)) < 0.5)
    matched = Pairs(rng.permutation(size), rng.permutation(size))[: rng.integers(size + 1)]
    signals = correlations([csr_array(closeness)], other, matched.certain((size, size)), every_pair(people, people))

    def standardised(table):
        table = np.c_[table, np.zeros(size)]  # the stranger
        table -= table.mean(axis=1, keepdims=True)
        return table / np.sqrt((table**2).sum(axis=1, keepdims=True) + DOUBT)

    fellows = [(code[:, None] == code) & (code >= 0) & (people[:, None] != people) for code in codes]
    for signal, related in zip(signals, [other.tempered_ties.toarray(), *fellows], strict=True):
        expected = standardised(closeness[:, matched.a]) @ standardised(related[:, matched.b]).T
        np.testing.assert_allclose(signal.values / SCALE, expected.ravel(), atol=1e-4)


def test_the_correlation_is_negative_where_the_other_networks_links_mean_the_opposite():
    # B links rivals, whom nobody befriends in A.
    rng, people = np.random.default_rng(0), np.arange(200)
    rivals, friends = np.triu(rng.random((200, 200)) < 0.4), np.triu(rng.random((200, 200)) < 0.3)
    a, b = (Network(200, Pairs(*np.nonzero(links))) for links in (friends & ~rivals, rivals))
    known, asked = Pairs(people[20:], people[20:]).certain((200, 200)), every_pair(people[:20], people[:20])
    evidence = -next(correlations([a.links], b, known, asked)).values.reshape(20, 20)
    assert evidence.argmax(axis=1).tolist() == list(range(20))
    assert np.diag(evidence).min() > 0


def test_a_tie_across_camps_is_unexpected_and_peers_are_within_them():
    rng, camps = np.random.default_rng(0), np.arange(200) // 50
    within = np.triu((camps[:, None] == camps) & (rng.random((200, 200)) < 0.6))
    within[0, 199] = True
    unexpected, _, by_camp = readings(Network(200, Pairs(*np.nonzero(within))).links)
    alike = Pairs.of(by_camp)[by_camp.data > 1]
    assert unexpected[0, 199] > 1.5 * np.median(unexpected.data)
    assert len(alike) > 2000 and (camps[alike.a] == camps[alike.b]).all()


def test_peers_beyond_the_camps_are_those_of_one_small_circle():
    rng, people = np.random.default_rng(0), np.arange(300)
    camp, circle = people[:, None] % 4 == people % 4, people[:, None] // 10 == people // 10
    links = Network(300, Pairs(*np.nonzero(np.triu(circle | camp & (rng.random((300, 300)) < 0.7))))).links
    _, by_circle, by_camp = (reading.toarray() for reading in readings(links))
    assert by_circle[circle & ~camp].mean() > 10 * abs(by_circle[camp & ~circle].mean())
    assert by_camp[camp & ~circle].mean() > 0 > by_camp[circle & ~camp].mean()


def test_namesakes_are_told_apart_by_their_contacts_profiles():
    names = ["Lee", "Lee", "Ann", "Bo"]
    a, b = (Network(4, Pairs(np.array([0, 1]), np.array(contacts))) for contacts in ([2, 3], [3, 2]))
    company, lees = Company(a, b, [category_field("name", names, names)]), Pairs(np.array([0, 0]), np.array([1, 0]))
    with_ann, with_bo = company.signals(lees)[0].values
    assert lees.among(company.candidates).all() and with_ann > 0.99 > 0.5 > with_bo


def test_a_belief_is_carried_forward_without_what_the_profiles_gave_it():
    network, both = Network(3, Pairs(np.array([0, 1]), np.array([1, 2]))), Pairs(np.arange(2), np.arange(2))
    names = category_field("name", ["ann", None, "bob"], ["ann", None, "cy"])
    profiles = Profiles([names], (3, 3), 2, np.random.default_rng(0))
    profiles.fit(Pairs.none())
    energy, nobody = Energy(network, network, profiles, 2, learns_profiles=False), Pairs.none()
    candidates = energy.candidates(both.matrix(np.full(2, 0.9), (3, 3)), nobody, blanked=nobody, barred=nobody)
    carried, (evidence,) = candidates.signals[candidates.pairs.among(both), -2], profiles.evidence(both)
    assert evidence[0] > evidence[1] == 0
    np.testing.assert_allclose(carried / (1 - carried) * np.exp(evidence), [9, 9], rtol=1e-3)
