"""What a node's ego network shows: a maximal clique around it, and the local communities of its contacts."""

from typing import NamedTuple

import numpy as np
from numba import njit

from models.communities.draws import mix, uniform
from models.communities.graph import Block
from models.communities.memory import ENTRY, WIDTH
from models.communities.slpa import listen

CLOSEST = 128
"""An ego network holds this many contacts at most, so that a hub or a dense graph costs a bounded time per node."""

EGO_ROUNDS = 10


class Closest(NamedTuple):
    """The closest contacts of nodes, as compressed rows. Rows that a block does not need may be empty."""

    starts: np.ndarray
    contacts: np.ndarray


def closest_of(block: Block) -> Closest:
    """The ends of the heaviest links of the block's own nodes, in the block's order."""
    degrees, kept = np.diff(block.starts), np.ones(len(block.contacts), bool)
    for row in np.flatnonzero(degrees > CLOSEST):
        links = slice(block.starts[row], block.starts[row + 1])
        # Ties go by a hash of the contact, so that nodes agree on whom to keep and their triangles survive.
        scrambled = block.contacts[links].astype(np.uint32) * np.uint32(0x9E3779B1)
        kept[links][np.lexsort((scrambled, block.weights[links]))[:-CLOSEST]] = False
    return Closest(np.concatenate([[0], degrees.clip(max=CLOSEST).cumsum()]), block.contacts[kept])


@njit(cache=True)
def connect(members: np.ndarray, closest: Closest, places: np.ndarray, linked: np.ndarray) -> None:
    """Fill `linked` with the links among `members`. `places` is scratch, all 0 before and after."""
    starts, contacts = closest
    for a, member in enumerate(members):
        places[member] = a + 1
        for b in range(len(members)):
            linked[a, b] = False
    for a, member in enumerate(members):
        for link in range(starts[member], starts[member + 1]):
            place = places[contacts[link]]
            if place:
                linked[a, place - 1] = linked[place - 1, a] = True
    for member in members:
        places[member] = 0


@njit(cache=True)
def grow_clique(linked: np.ndarray, size: int, key: int) -> list[int]:
    """A maximal clique, grown by always taking the candidate that leaves the most candidates.

    Listing all maximal cliques can take exponential time; one good clique for each node is all that labels need.
    """
    candidates, degrees = np.arange(size), np.zeros(size, np.int64)
    for a in range(size):
        for b in range(size):
            degrees[a] += linked[a, b]
    clique = []
    while size:
        best, chosen = -1.0, 0
        for a in candidates[:size]:
            if degrees[a] + uniform(key, a) > best:
                best, chosen = degrees[a] + uniform(key, a), a
        clique.append(chosen)
        left = 0
        for place in range(size):
            if linked[chosen, candidates[place]]:
                candidates[left], candidates[place] = candidates[place], candidates[left]
                left += 1
        for dropped in candidates[left:size]:
            for a in candidates[:left]:
                degrees[a] -= linked[dropped, a]
        size = left
    return clique


@njit(cache=True, nogil=True)
def clique_claims(block: Block, closest: Closest, smallest: int, key: int) -> np.ndarray:
    """For every node, the largest clique that a node of the block finds it in, as size · 2³² + finder, or 0."""
    nodes = len(closest.starts) - 1
    claims, places = np.zeros(nodes, np.int64), np.zeros(nodes, np.uint8)
    linked = np.empty((CLOSEST, CLOSEST), np.bool_)
    for node in range(block.first, block.first + len(block.starts) - 1):
        members = closest.contacts[closest.starts[node] : closest.starts[node + 1]]
        connect(members, closest, places, linked)
        clique = grow_clique(linked, len(members), mix(key, node))
        if len(clique) + 1 >= smallest:
            claim = (len(clique) + 1) << 32 | node
            claims[node] = max(claims[node], claim)
            for place in clique:
                claims[members[place]] = max(claims[members[place]], claim)
    return claims


@njit(cache=True)
def all_agree(ego: Block, memory: np.ndarray) -> bool:
    """Whether both ends of every link have the same strongest label."""
    for member in range(len(memory)):
        for link in range(ego.starts[member], ego.starts[member + 1]):
            if memory[member, 0].label != memory[ego.contacts[link], 0].label:
                return False
    return True


@njit(cache=True)
def local_labels(linked: np.ndarray, size: int, key: int) -> np.ndarray:
    """Each member's strongest label after SLPA on the ego network."""
    starts, contacts = np.zeros(size + 1, np.int64), np.empty(size * size, np.int32)
    memory, links = np.zeros((size, WIDTH), ENTRY), 0
    for a in range(size):
        memory[a, 0].label, memory[a, 0].weight = a, 1
        for b in range(size):
            contacts[links] = b
            links += linked[a, b]
        starts[a + 1] = links
    ones = np.ones(links, np.float32)
    ego = Block(0, starts, contacts[:links], ones, ones, np.zeros(links, np.uint8))
    halves = np.arange(0, size, 2), np.arange(1, size, 2)
    for turn in range(2 * EGO_ROUNDS):
        if all_agree(ego, memory):
            break
        updated = listen(ego, halves[turn % 2], memory, mix(key, turn))
        for row, listener in enumerate(halves[turn % 2]):
            for place in range(WIDTH):
                memory[listener, place] = updated[row, place]
    return np.array([memory[a, 0].label for a in range(size)])


@njit(cache=True, nogil=True)
def local_communities(block: Block, closest: Closest, key: int) -> np.ndarray:
    """The `circles` column of the block. Contacts that are alone, or not among the closest, stay in the pool."""
    circles, places = np.zeros(len(block.contacts), np.uint8), np.zeros(len(closest.starts) - 1, np.uint8)
    linked = np.empty((CLOSEST, CLOSEST), np.bool_)
    for row in range(len(block.starts) - 1):
        node = block.first + row
        members = closest.contacts[closest.starts[node] : closest.starts[node + 1]]
        connect(members, closest, places, linked)
        labels = local_labels(linked, len(members), mix(key, node))
        sizes, numbers = np.zeros(len(members), np.int64), np.zeros(len(members), np.uint8)
        for label in labels:
            sizes[label] += 1
        link, count = block.starts[row], 0
        for member, label in zip(members, labels):  # noqa: B905 (numba has no `strict`)
            if sizes[label] > 1 and not numbers[label]:
                count += 1
                numbers[label] = count
            while block.contacts[link] != member:
                link += 1
            circles[link] = numbers[label]
    return circles
