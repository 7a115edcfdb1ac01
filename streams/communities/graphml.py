"""The graph with its communities as GraphML, for Gephi."""

import re
from collections.abc import Sequence
from pathlib import Path

import networkx as nx
import numpy as np
from scipy import sparse

from models.communities.cover import is_strongest
from models.communities.graph import edges_among
from streams.communities.network import Network
from streams.outputs import replacing

NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def xml_safe(text: str) -> str:
    """XML, and so SVG and GraphML, cannot hold most control characters, even escaped."""
    return NOT_XML.sub("\ufffd", text)


def subgraph(network: Network, nodes: np.ndarray) -> nx.Graph:
    chosen = np.zeros(len(network.names), bool)
    chosen[nodes] = True
    graph = nx.DiGraph() if network.directed else nx.Graph()
    graph.add_nodes_from(nodes.tolist())
    for columns in network.workers.map(edges_among, chosen):
        graph.add_weighted_edges_from(zip(*(column.tolist() for column in columns), strict=True))
    return graph


def write_graphml(path: Path, network: Network, cover: sparse.csr_array, topics: Sequence[str]) -> None:
    """Write the whole graph. Gephi shows `label` on a node and can colour it by `community`, its strongest."""
    graph = subgraph(network, np.arange(len(network.names)))
    for node, (name, strongest) in enumerate(zip(network.names, cover.indices[is_strongest(cover)], strict=True)):
        memberships = slice(cover.indptr[node], cover.indptr[node + 1])
        graph.nodes[node].update(
            label=xml_safe(name),
            community=int(strongest),
            communities=" ".join(map(str, cover.indices[memberships])),
            strengths=" ".join(f"{strength:.4g}" for strength in cover.data[memberships]),
            **({"hashtags": xml_safe(topics[strongest])} if topics else {}),
        )
    with replacing(path) as file:
        nx.write_graphml(graph, file, named_key_ids=True)
