"""A picture of the largest communities."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from textwrap import shorten

import networkx as nx
import numpy as np
from matplotlib import colormaps
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from scipy import sparse

from models.communities.cover import is_strongest, sizes_of
from streams.communities.graphml import subgraph, xml_safe
from streams.communities.network import Network
from streams.errors import UptakeError
from streams.outputs import replacing

COLOURS = np.concatenate([colormaps["tab20"](range(0, 20, 2)), colormaps["tab20"](range(1, 20, 2))])
DRAWN_NODES = 1000
NAMED_NODES = 60


def check_picture_name(path: Path) -> None:
    if path.suffix.lower()[1:] not in FigureCanvasBase.get_supported_filetypes().keys() - {"pgf"}:
        raise UptakeError(f"cannot tell what kind of picture {path} should be; end its name in .png, .svg or .pdf")


def write_picture(path: Path, network: Network, cover: sparse.csr_array, topics: Sequence[str]) -> None:
    """Draw the largest communities, or a sample of their members, each node in the colour of its strongest."""
    shown = cover[:, : len(COLOURS)]
    members = np.flatnonzero(np.diff(shown.indptr))
    nodes = np.sort(np.random.default_rng(0).permutation(members)[:DRAWN_NODES])
    graph, drawn = subgraph(network, nodes), shown[nodes]
    places = lay_out(graph, drawn)
    links = places[np.searchsorted(nodes, np.array(graph.edges, int).reshape(-1, 2))]

    figure = Figure(figsize=(12, 11), layout="constrained")
    axes = figure.add_subplot(aspect="equal")
    axes.set_axis_off()
    axes.add_collection(LineCollection(list(links), colors="0.5", linewidths=0.4, alpha=0.3, zorder=1))
    rings = np.where(np.diff(cover.indptr)[nodes] > 1, "black", "white").tolist()
    colours = COLOURS[drawn.indices[is_strongest(drawn)]]
    area = np.clip(20_000 / len(nodes), 25, 150)
    axes.scatter(places[:, 0], places[:, 1], area, colours, edgecolors=rings, zorder=2)
    if len(nodes) <= NAMED_NODES:
        for name, place in zip(network.names.gather(nodes), places, strict=True):
            axes.annotate(xml_safe(name)[:30], place, (7, 7), textcoords="offset points", parse_math=False)

    axes.set_title(
        f"{shown.shape[1]} of {cover.shape[1]:,} communities, {len(nodes):,} of their {len(members):,} members. "
        "A ring marks a member of several."
    )
    labels = [f"{number} ({size:,}) {topics[number] if topics else ''}" for number, size in enumerate(sizes_of(shown))]
    keys = [Patch(color=COLOURS[number], label=shorten(xml_safe(label), 60)) for number, label in enumerate(labels)]
    legend = figure.legend(handles=keys, loc="outside lower center", ncols=2 if topics else 7, title="Community (size)")
    for text in legend.get_texts():
        text.set_parse_math(False)
    with replacing(path) as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # no one font has every script
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=120)


def lay_out(graph: nx.Graph, memberships: sparse.csr_array) -> np.ndarray:
    """A place for each node, by springs along its links and to an unseen anchor for each of its communities.

    The anchors hold a community together when sampling has left out most of its links.
    """
    links = nx.to_scipy_sparse_array(graph.to_undirected(), weight=None)
    # Links between communities pull only weakly, or they would drag them all into one heap.
    links = links * 0.05 + links * (memberships @ memberships.T)
    pull = memberships * (1 + links.sum(axis=1).mean())
    springs = nx.from_scipy_sparse_array(sparse.block_array([[links, pull], [pull.T, None]]))
    places = nx.spring_layout(springs, seed=0, iterations=100)
    return np.array([places[node] for node in range(len(graph))])
