"""Accuracy and speed of `uptake communities`, beside cdlib and NetworKit.

    python -m benchmarks.communities --data DIR [--only dblp scale speed steps accuracy]

DIR/communities holds a folder for each graph, with edges.csv.gz and communities.csv.gz.
"""

import os
import random
import re
import tempfile
from collections.abc import Callable, Collection, Iterable
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import cyclopts
import networkx as nx
import numpy as np
import polars as pl
from scipy import sparse

from benchmarks.measuring import cpu_seconds, header, row, uptake
from models.communities.detect import detect
from models.communities.graph import Edges
from models.communities.nmi import overlapping_nmi
from models.communities.planted import planted
from models.communities.recipe import Recipe
from models.communities.workers import Threads
from streams.communities.network import ends_of, node_names, numbered, read_cover
from streams.flags import Several
from streams.reading.edges import read_edges
from streams.reading.tables import write_table

Method = Callable[[Edges], sparse.csr_array]
ITERATIONS = 20
SEEDS = 5


def load(folder: Path) -> tuple[Edges, sparse.csr_array]:
    table = read_edges(folder / "edges.csv.gz", weighted=False)
    names = node_names([ends_of(table)], folder)
    return numbered(table, names, directed=False), read_cover(folder / "communities.csv.gz", names)


def as_networkx(edges: Edges) -> nx.Graph:
    graph = nx.empty_graph(edges.nodes)
    graph.add_edges_from(zip(edges.sources.tolist(), edges.targets.tolist(), strict=True))
    return graph


def as_cover(communities: list[Collection[int]], nodes: int) -> sparse.csr_array:
    rows, columns = np.array([(node, number) for number, members in enumerate(communities) for node in members]).T
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(nodes, len(communities)))


def ours(recipe: Recipe, edges: Edges) -> sparse.csr_array:
    return detect(Threads(edges), recipe)


def cdlib(name: str, edges: Edges) -> sparse.csr_array:
    from cdlib import algorithms

    random.seed(0)
    np.random.seed(0)
    return as_cover(getattr(algorithms, name)(as_networkx(edges)).communities, edges.nodes)


def lfm(edges: Edges) -> sparse.csr_array:
    import networkit as nk

    nk.setSeed(0, False)
    graph = nk.nxadapter.nx2nk(as_networkx(edges))
    cover = nk.community.LFM(graph, nk.scd.LFMLocal(graph)).run().getCover()
    return as_cover([cover.getMembers(number) for number in cover.getSubsetIds()], edges.nodes)


def compare(data: Path, methods: dict[str, Iterable[Method]]) -> None:
    """Max-normalised overlapping NMI. A column with several runs shows their mean and, in brackets, the worst."""

    def cells(scores: Iterable[np.ndarray]) -> list[str]:
        return [f"{runs.mean():.3f}" + (f" ({runs.min():.3f})" if len(runs) > 1 else "") for runs in scores]

    header("Graph", *methods)
    for family in ("lfr", "facebook", "amazon"):
        scores = []
        for folder in sorted(path.parent for path in (data / family).rglob("edges.csv.gz")):
            edges, truth = load(folder)
            scores.append(
                [
                    np.array([overlapping_nmi(run(edges), truth).max_normalised for run in runs])
                    for runs in methods.values()
                ]
            )
            row(folder.relative_to(data), *cells(scores[-1]))
        if len(scores) > 1:
            row(f"**{family}, mean**", *cells(np.mean(column, axis=0) for column in zip(*scores, strict=True)))


def accuracy(data: Path) -> None:
    compare(
        data,
        {
            f"Uptake, {SEEDS} seeds": [partial(ours, Recipe(seed=seed)) for seed in range(SEEDS)],
            "cdlib slpa": [partial(cdlib, "slpa")],
            "cdlib lpanni": [partial(cdlib, "lpanni")],
            "NetworKit LFM": [lfm],
        },
    )


def steps(data: Path) -> None:
    recipes = {
        "Plain": Recipe().plain(),
        "Cliques": Recipe(ego=False, refine=False),
        "Ego": Recipe(min_clique=0, refine=False),
        "Cliques, ego": Recipe(refine=False),
        "Refinement": Recipe(min_clique=0, ego=False),
        "All (default)": Recipe(),
    }
    compare(data, {name: [partial(ours, recipe)] for name, recipe in recipes.items()})


def speed(data: Path) -> None:
    """Plain SLPA at equal iterations. Ours includes building the graph; cdlib's does not."""
    from cdlib import algorithms

    header("Graph", "Uptake, CPU s", "cdlib, CPU s", "Times as fast")
    for name in ("lfr/n5000_k10_mu0.3_on500_om2", "lfr/n2000_k54_mu0.2_on2000_om3", "amazon"):
        edges, _ = load(data / name)
        own = min(cpu_seconds(ours, Recipe(iterations=ITERATIONS).plain(), edges) for _ in range(5))
        theirs = min(cpu_seconds(algorithms.slpa, as_networkx(edges), t=ITERATIONS) for _ in range(2))
        row(name, own, theirs, round(theirs / own))


def time_command(label: str, edges: Path, truth: Path, **environment: str) -> None:
    cost = uptake("communities", edges, "--truth", truth, "--out", os.devnull, **environment)
    nmi = re.search(r"NMI: (\S+)", cost.output)[1]
    row(label, f"{cost.seconds:.1f}", f"{cost.cpu_seconds:.1f}", f"{cost.peak_gb:.2f}", nmi)


COMMAND_COLUMNS = "Whole command", "Wall s", "CPU s", "Peak GB", "NMI"


def dblp(data: Path) -> None:
    header(*COMMAND_COLUMNS)
    with tempfile.TemporaryDirectory() as cache:
        for name, note in [("dblp", ", first run"), ("dblp", ""), ("facebook/ego698", "")]:
            files = data / name / "edges.csv.gz", data / name / "communities.csv.gz"
            time_command(name + note, *files, NUMBA_CACHE_DIR=cache)


def generate(edges_path: Path, truth_path: Path) -> None:
    edges, truth = planted(3_000_000, 30_000_000)
    write_table(pl.DataFrame({"source": edges.sources, "target": edges.targets}), edges_path)
    write_table(pl.DataFrame(dict(zip(("node", "community"), truth.nonzero(), strict=True))), truth_path)


def scale(_: Path) -> None:
    header(*COMMAND_COLUMNS)
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "edges.csv"), Path(folder, "truth.csv")
        generate(*files)
        time_command("3 million nodes, 30 million edges", *files)


PARTS = {part.__name__: part for part in (dblp, scale, speed, steps, accuracy)}


def main(*, data: Path, only: Annotated[tuple[Literal[*PARTS], ...], Several] = tuple(PARTS)) -> None:
    for name in only:
        PARTS[name](data / "communities")


if __name__ == "__main__":
    cyclopts.run(main)
