"""Speaker-listener label propagation (Xie, Szymanski and Liu, 2011), with the rule for local communities."""

import numpy as np
from numba import njit

from models.communities.draws import jitter, mix, uniform
from models.communities.graph import Block
from models.communities.memory import ENTRY, WIDTH, remember


@njit(cache=True, inline="always")
def speak(memory: np.ndarray, speaker: int, draw: float) -> int:
    """A label from the speaker's memory, with a probability in proportion to its weight."""
    total = np.float32(0)
    for place in range(WIDTH):
        total += memory[speaker, place].weight
    # Counting the places to skip, with no early exit, spares a branch that the processor cannot predict.
    left, chosen = draw * total * (1 - 1e-6), 0
    for place in range(WIDTH - 1):
        left -= memory[speaker, place].weight
        chosen += left > 0
    return memory[speaker, chosen].label


@njit(cache=True, nogil=True)
def listen(block: Block, listeners: np.ndarray, memory: np.ndarray, key: int) -> np.ndarray:
    """The listeners' memories after each has kept the most popular label from each of its local communities.

    A listener gains a weight of 1 in all, divided by the votes for the labels kept. Where no local communities are
    marked, every contact is in the pool, and this is plain SLPA.
    """
    _, starts, contacts, _, attention, circles = block
    updated = np.empty((len(listeners), WIDTH), ENTRY)
    votes = np.zeros(len(memory), np.float32)
    heard = np.empty(len(contacts), np.int32)
    winners, support = np.empty(256, np.int32), np.empty(256, np.float32)
    for row, node in enumerate(listeners):
        start, stop = starts[node - block.first], starts[node - block.first + 1]
        node_key, last_circle = mix(key, node), 0
        for link in range(start, stop):
            heard[link - start] = speak(memory, contacts[link], uniform(node_key, link - start))
            last_circle = max(last_circle, circles[link])

        total = 0.0
        for circle in range(last_circle + 1):
            for link in range(start, stop):
                if circles[link] == circle:
                    votes[heard[link - start]] += attention[link]
            best, winner = 0.0, 0
            for link in range(start, stop):
                if circles[link] == circle:
                    label = heard[link - start]
                    count, votes[label] = jitter(votes[label], ~node_key, label), 0
                    if count > best:
                        best, winner = count, label
            winners[circle], support[circle] = winner, best
            total += support[circle]

        for place in range(WIDTH):
            updated[row, place] = memory[node, place]
        for circle in range(last_circle + 1):
            if support[circle] > 0:
                remember(updated, row, winners[circle], support[circle] / total)
    return updated
