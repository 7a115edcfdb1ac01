"""Choose a node's communities by how well they explain its links.

A node divides its links equally among its communities S. A link is noise with probability μ, and then lands on any
node in proportion to its strength. Otherwise it lands in the community, on a member j in proportion to j's strength
times θ(j, c), the share of j that is in c. Against pure noise, the node's links are more likely by

    Π over contacts j of  [1 + (1 - μ) / (μ |S|) · Σ over c in S of θ(j, c) / volume(c)] ^ weight(j)

where a volume is a fraction of the whole graph's. This is the link-community model of Ball, Karrer and Newman (2011)
with a noise term. The prior of S is the product of its volumes times a prior on |S|. A link that one community has
explained is no evidence for another, so duplicates die out, and a label gains nothing by being everywhere.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from models.communities.draws import mix
from models.communities.graph import Block, most_links
from models.communities.memory import ENTRY, WIDTH, remember
from models.compute.arrays import fields
from models.compute.compiling import kernel
from models.compute.lanes import prefetch

HEAT = 0.8
"""The scale of the Gumbel noise on each candidate: at 1 a single choice is a draw from the posterior, at 0 its mode."""

OWN_SHARE = 0.2
"""How much of a node counts towards any community that it weighs up, so that its present ones have no advantage."""

PATIENCE = 3.0
"""Stop adding communities when the log posterior has fallen this far below the best so far."""

GUMBEL = (-HEAT * np.log(-np.log((np.arange(1024) + 0.5) / 1024))).astype(np.float32)

# Scratch records for one node. A link's support is Σ θ / volume over the communities picked so far. An offer is one
# contact's share in one candidate. A candidate's lift is the graph's volume over its own; `offer` heads its chain.
LINK = fields(contact="i4", weight="f4", support="f8")
OFFER = fields(link="i4", share="f4", next="i4")
CANDIDATE = fields(label="i4", offer="i4", volume="f8", lift="f8", prior="f8", gain="f8")


class Model(NamedTuple):
    """What a node needs to know of the whole graph."""

    volumes: np.ndarray
    """The total strength in each community."""
    total: float
    noise: float
    """μ: the share of links that no community explains."""
    count_prior: np.ndarray
    """The log prior of being in 1, 2, ... communities, times the orders in which they could be drawn."""


@njit(cache=True, nogil=True, error_model="numpy")
def choose(block: Block, listeners: np.ndarray, memory: np.ndarray, key: int, model: Model) -> np.ndarray:
    """The listeners' new communities, each weighted by the share of the listener's links that it explains."""
    chosen = np.zeros((len(listeners), WIDTH), ENTRY)
    room = WIDTH * most_links(block)
    links, offers, candidates = np.empty(room, LINK), np.empty(room, OFFER), np.empty(room, CANDIDATE)
    places, picks = np.full(len(memory), -1, np.int32), np.empty(WIDTH, np.int64)
    for row, node in enumerate(listeners):
        if row + 2 < len(listeners):
            prefetch_contacts(block, listeners[row + 2], memory)
        start, stop = block.starts[node - block.first], block.starts[node - block.first + 1]
        if start == stop:
            remember(chosen, row, memory[node, 0].label, 1)
            continue
        strength = read_links(block.contacts[start:stop], block.weights[start:stop], links)
        own = links[: stop - start]
        rivals = candidates[: collect_offers(own, memory, places, offers, candidates)]
        weigh_up(rivals, memory, node, strength, model, mix(key, node))
        count = pick(own, offers, rivals, model, picks)
        divide(own, offers, rivals, picks[:count], odds(model, count), chosen, row)
    return chosen


@kernel
def prefetch_contacts(block: Block, node: int, memory: np.ndarray) -> None:
    for link in range(block.starts[node - block.first], block.starts[node - block.first + 1]):
        prefetch(memory, block.contacts[link] * WIDTH)


@kernel
def odds(model: Model, count: int) -> float:
    """The prior odds that a link belongs to a given one of the node's `count` communities rather than to noise."""
    return (1 - model.noise) / (model.noise * count)


@kernel
def read_links(contacts: np.ndarray, weights: np.ndarray, links: np.ndarray) -> float:
    """Fill `links`, scaling weights to a mean of 1 so that their unit is no evidence. Returns the node's strength."""
    strength = 0.0
    for weight in weights:
        strength += weight
    for place, link in enumerate(links[: len(contacts)]):
        link.contact, link.weight, link.support = contacts[place], weights[place] * (len(contacts) / strength), 0
    return strength


@kernel
def collect_offers(
    links: np.ndarray, memory: np.ndarray, places: np.ndarray, offers: np.ndarray, candidates: np.ndarray
) -> int:
    """List the contacts' communities as candidates, each with a chain of its offers. Returns how many there are."""
    count, offered = 0, 0
    for link in range(len(links)):
        for place in range(WIDTH):
            entry = memory[links[link].contact, place]
            if entry.weight == 0:
                break
            if places[entry.label] < 0:
                places[entry.label], candidates[count].label, candidates[count].offer = count, entry.label, -1
                count += 1
            candidate, offer = candidates[places[entry.label]], offers[offered]
            offer.link, offer.share, offer.next = link, entry.weight, candidate.offer
            candidate.offer = offered
            offered += 1
    for place in range(count):
        places[candidates[place].label] = -1
    return count


@kernel
def weigh_up(candidates: np.ndarray, memory: np.ndarray, node: int, strength: float, model: Model, key: int) -> None:
    """Give each candidate its lift and its prior, from its volume without the node itself."""
    for candidate in candidates:
        candidate.volume = model.volumes[candidate.label]
    for place in range(WIDTH):
        if memory[node, place].weight == 0:
            break
        for candidate in candidates:
            candidate.volume -= (memory[node, place].label == candidate.label) * memory[node, place].weight * strength
    for candidate in candidates:
        candidate.lift = model.total / (max(candidate.volume, 0) + OWN_SHARE * strength)
        candidate.prior = GUMBEL[mix(key, candidate.label) % len(GUMBEL)] - np.log(np.float32(candidate.lift))
        candidate.gain = np.inf


@kernel
def pick(links: np.ndarray, offers: np.ndarray, candidates: np.ndarray, model: Model, picks: np.ndarray) -> int:
    """Add the best candidate to `picks`, again and again. Returns how many of them make the best set."""
    best, best_count, priors = -np.inf, 1, 0.0
    for count in range(1, min(WIDTH, len(candidates)) + 1):
        ratio, explained = odds(model, count), 0.0
        for link in links:
            if link.support > 0:
                explained += link.weight * np.log(np.float32(1 + ratio * link.support))

        # A candidate's gain only shrinks as others are picked, so its last gain rules most candidates out.
        top, winner = -np.inf, 0
        for place, candidate in enumerate(candidates):
            if candidate.gain + candidate.prior > top:
                gain, at = 0.0, candidate.offer
                while at >= 0:
                    link, added = links[offers[at].link], offers[at].share * candidate.lift
                    gain += link.weight * np.log(np.float32(1 + ratio * added / (1 + ratio * link.support)))
                    at = offers[at].next
                candidate.gain = gain
                if gain + candidate.prior > top:
                    top, winner = gain + candidate.prior, place

        score = explained + priors + top + model.count_prior[count - 1]
        if score < best - PATIENCE:
            break
        if score > best:
            best, best_count = score, count
        picks[count - 1], candidates[winner].gain = winner, -np.inf
        priors += candidates[winner].prior
        lend_support(links, offers, candidates[winner])
    return best_count


@kernel
def lend_support(links: np.ndarray, offers: np.ndarray, candidate: np.record) -> None:
    at = candidate.offer
    while at >= 0:
        links[offers[at].link].support += offers[at].share * candidate.lift
        at = offers[at].next


@kernel
def divide(
    links: np.ndarray,
    offers: np.ndarray,
    candidates: np.ndarray,
    picks: np.ndarray,
    ratio: float,
    chosen: np.ndarray,
    row: int,
) -> None:
    """Write the picks to a row of `chosen`, each with its expected share of the links. The rest is noise."""
    for link in links:
        link.support = 0
    for place in picks:
        lend_support(links, offers, candidates[place])
    for place in picks:
        share, at = 0.0, candidates[place].offer
        while at >= 0:
            link = links[offers[at].link]
            share += link.weight * ratio * offers[at].share * candidates[place].lift / (1 + ratio * link.support)
            at = offers[at].next
        remember(chosen, row, candidates[place].label, max(share / len(links), 1e-9))
