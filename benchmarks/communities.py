"""Accuracy and speed of `uptake communities`, beside cdlib and NetworKit.

    python -m benchmarks.communities --data DIR [--only dblp scale speed steps accuracy]

DIR/communities holds a folder for each graph, with edges.csv.gz and communities.csv.gz.
"""

import argparse
import multiprocessing
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Iterable
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import polars as pl
from scipy import sparse

from models.communities.detect import detect
from models.communities.graph import Edges
from models.communities.nmi import overlapping_nmi
from models.communities.planted import planted
from models.communities.recipe import Recipe
from models.communities.workers import Threads
from streams.communities.network import ends_of, node_names, numbered, read_cover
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


def uptake(recipe: Recipe, edges: Edges) -> sparse.csr_array:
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


def row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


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
            f"Uptake, {SEEDS} seeds": [partial(uptake, Recipe(seed=seed)) for seed in range(SEEDS)],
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
    compare(data, {name: [partial(uptake, recipe)] for name, recipe in recipes.items()})


def speed(data: Path) -> None:
    """Plain SLPA at equal iterations. Ours includes building the graph; cdlib's does not."""
    from cdlib import algorithms

    def seconds(run: Callable[[], object], repeats: int) -> float:
        def once() -> float:
            start = time.process_time()
            run()
            return time.process_time() - start

        return min(once() for _ in range(repeats))

    header("Graph", "Uptake, CPU s", "cdlib, CPU s", "Times as fast")
    for name in ("lfr/n5000_k10_mu0.3_on500_om2", "lfr/n2000_k54_mu0.2_on2000_om3", "amazon"):
        edges, _ = load(data / name)
        ours = seconds(partial(uptake, Recipe(iterations=ITERATIONS).plain(), edges), 5)
        theirs = seconds(partial(algorithms.slpa, as_networkx(edges), t=ITERATIONS), 2)
        row(name, ours, theirs, round(theirs / ours))


def time_command(label: str, edges: Path, truth: Path, **environment: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "streams", "communities", edges, "--truth", truth, "--out", f"{folder}/c.csv"]
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | environment) as process:
            said = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"uptake communities failed on {edges}")
    wall, cpu, gigabytes = time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9
    row(label, f"{wall:.1f}", f"{cpu:.1f}", f"{gigabytes:.2f}", re.search(r"NMI: (\S+)", said)[1])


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
        # In a process of its own, because a child's peak memory starts from its parent's.
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            pool.apply(generate, files)
        time_command("3 million nodes, 30 million edges", *files)


def main() -> None:
    parts = {part.__name__: part for part in (dblp, scale, speed, steps, accuracy)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", choices=parts, nargs="+", default=list(parts))
    arguments = parser.parse_args()
    for name in arguments.only:
        parts[name](arguments.data / "communities")


if __name__ == "__main__":
    main()
