"""What a node knows: its few strongest labels with their weights, strongest first, in one cache line."""

import numpy as np
from numba import njit
from scipy import sparse

from models.compute.arrays import fields

WIDTH = 8
"""The most labels that a node holds, and so the most communities that it can be in."""

ENTRY = fields(label="i4", weight="f4")
"""A weight of 0 marks an unused place."""


def memory_of(labels: np.ndarray) -> np.ndarray:
    """Memories that hold one label each."""
    memory = np.zeros((len(labels), WIDTH), ENTRY)
    memory["label"][:, 0], memory["weight"][:, 0] = labels, 1
    return memory


@njit(cache=True, inline="always")
def remember(memory: np.ndarray, row: int, label: int, weight: float) -> None:
    """Add weight to a label. In a full row, a new label replaces the weakest, unless it is weaker still."""
    place = 0
    while place < WIDTH - 1 and memory[row, place].weight > 0 and memory[row, place].label != label:
        place += 1
    if memory[row, place].label == label:
        weight += memory[row, place].weight
    if weight >= memory[row, place].weight:
        while place > 0 and memory[row, place - 1].weight <= weight:
            memory[row, place] = memory[row, place - 1]
            place -= 1
        memory[row, place].label = label
        memory[row, place].weight = weight


@njit(cache=True, nogil=True)
def rename(memory: np.ndarray, names: np.ndarray) -> None:
    """Replace each label, in place, by its entry in `names`. Labels that meet add up."""
    old = np.empty(WIDTH, ENTRY)
    for row in range(len(memory)):
        for place in range(WIDTH):
            old[place] = memory[row, place]
            memory[row, place].weight = 0
        for entry in old:
            if entry["weight"] > 0:
                remember(memory, row, int(names[entry["label"]]), entry["weight"])


@njit(cache=True, nogil=True)
def normalise(memory: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Scale each row in place to a sum of 1. Returns the sums before, and how many rows hold 1, 2, ... labels."""
    sums, counts = np.zeros(len(memory)), np.zeros(WIDTH)
    for row in range(len(memory)):
        used = 0
        for place in range(WIDTH):
            sums[row] += memory[row, place].weight
            used += memory[row, place].weight > 0
        for place in range(used):
            memory[row, place].weight /= sums[row]
        counts[used - 1] += 1
    return sums, counts


@njit(cache=True, nogil=True)
def volumes(memory: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    """For each label, the strengths of the nodes that hold it, summed by its weight in each."""
    totals = np.zeros(len(memory))
    for row in range(len(memory)):
        for place in range(WIDTH):
            if memory[row, place].weight == 0:
                break
            totals[memory[row, place].label] += memory[row, place].weight * strengths[row]
    return totals


def as_sparse(memory: np.ndarray) -> sparse.csr_array:
    """The weights as a matrix of nodes by labels. A label is a node's number, so the matrix is square."""
    used = memory["weight"] > 0
    starts = np.concatenate([[0], used.sum(axis=1).cumsum()]).astype(sparse.get_index_dtype(maxval=memory.size))
    return sparse.csr_array((memory["weight"][used], memory["label"][used], starts), shape=(len(memory),) * 2)
