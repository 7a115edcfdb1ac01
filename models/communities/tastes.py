"""Communities without a follower graph: link users whose vectors are near, and name a community by its hashtags."""

import numpy as np
from scipy import sparse

from models.communities.cover import sizes_of
from models.communities.graph import Edges
from models.vectors.index import nearest


def nearest_graph(vectors: np.ndarray, neighbours: int) -> Edges:
    """Edges from each unit vector to its nearest others, weighted by their cosine if that is positive."""
    found = nearest(vectors, neighbours)
    cosines = np.zeros(found.shape, np.float32)
    for rank, others in enumerate(found.T):
        cosines[:, rank] = np.einsum("ij,ij->i", vectors, vectors[others])
    return Edges(len(vectors), np.arange(len(vectors)).repeat(found.shape[1]), found.ravel(), cosines.ravel().clip(0))


def typical_hashtags(cover: sparse.csr_array, adopted: sparse.csr_array, count: int) -> list[np.ndarray]:
    """For each community, the columns of `adopted` (users by hashtags) that mark it out best.

    If a share p of the members and q of all users adopted a hashtag, it scores p · log(p / q). A hashtag that
    everyone uses scores nothing, and one that a single member used scores little. One imagined user who adopts
    nothing keeps q below p for a community that holds everyone, which is then named by its commonest hashtags.
    """
    adopted = (adopted > 0).astype(np.float32)
    counts = ((cover > 0).T @ adopted).tocsr()
    overall = adopted.sum(axis=0) / (adopted.shape[0] + 1)
    typical = []
    for community, size in enumerate(sizes_of(cover)):
        entries = slice(counts.indptr[community], counts.indptr[community + 1])
        hashtags, shares = counts.indices[entries], counts.data[entries] / size
        scores = shares * np.log(shares / overall[hashtags])
        best = np.lexsort((hashtags, -scores))[:count]
        typical.append(hashtags[best[scores[best] > 0]])
    return typical
