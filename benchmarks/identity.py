"""Accuracy, calibration, time and memory of `uptake match`, run as a command beside its two baselines.

python -m benchmarks.identity --data DIR [--only published|roster|generated|scale]
"""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

import cyclopts
import numpy as np
import polars as pl

from benchmarks.measuring import Cost, header, row, uptake
from models.attributes.evaluation import calibration_error
from models.identity.synthetic import generate
from streams.identity.results import Accuracy, accuracy

METHODS = ("joint", "weighted-sum", "profile-distance")
Tables = dict[str, pl.DataFrame]
Part = Literal["published", "roster", "generated", "scale"]


@dataclass
class Run:
    guesses: pl.DataFrame
    truth: pl.DataFrame
    cost: Cost

    def accuracy(self, min_score: float = 0.5) -> Accuracy:
        return accuracy(self.guesses, self.truth, min_score)

    def best_f1(self) -> float:
        """At the threshold that the truth says is best, which flatters every method alike."""
        return max(self.accuracy(threshold).f1 for threshold in np.linspace(0, 1, 101))

    def calibration_error(self) -> float:
        """The mean gap between score and share right, over ten bands, for guesses that score .05 or more."""
        marked = self.guesses.join(self.truth.with_columns(right=1), on=["a", "b"], how="left")
        marked = marked.filter(pl.col("score") >= 0.05, anchor=0)
        scores, right = marked["score"].to_numpy(), marked["right"].is_not_null().to_numpy()
        return calibration_error(scores, right) if len(scores) else np.nan


def run(tables: Tables, method: str = "joint", seed: int = 0) -> Run:
    """The command sees every table but the truth."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["match", "--method", method, "--seed", seed]
        for option, names in (
            ("--edges", ["edges_a", "edges_b"]),
            ("--profiles", ["nodes_a", "nodes_b"]),
            ("--anchors", ["anchors"]),
            ("--prior", ["prior"]),
        ):
            if names[0] in tables:
                command += [option, *(f"{folder}/{name}.csv" for name in names)]
                for name in names:
                    tables[name].write_csv(f"{folder}/{name}.csv")
        cost = uptake(*command, "--min-score", 0, "--out", out := Path(folder, "out.parquet"))
        return Run(pl.read_parquet(out), tables["truth"], cost)


def load(folder: Path) -> Tables:
    tables = {path.name.split(".")[0]: pl.read_csv(path, infer_schema=False) for path in folder.glob("*.csv.gz")}
    matches = tables.pop("matches")
    if "anchor" in matches.columns:
        tables["anchors"] = matches.filter(anchor="1").select("a", "b")
    return tables | {"truth": matches.select("a", "b")}


def damaged(tables: Tables, seed: int) -> Tables:
    """The roster with a third of the handles blanked and a fifth of each side removed."""
    rng, tables = np.random.default_rng(seed), dict(tables)
    count = len(tables["nodes_a"])
    shown = pl.Series(rng.permutation(count) >= count // 3)
    tables["nodes_a"] = tables["nodes_a"].with_columns(handle=pl.when(shown).then("handle"))
    for side in "ab":
        nodes = tables[f"nodes_{side}"]
        tables[f"nodes_{side}"] = nodes = nodes.filter(rng.permutation(len(nodes)) >= len(nodes) // 5)
        present = nodes["node"].to_list()
        tables[f"edges_{side}"] = tables[f"edges_{side}"].filter(
            pl.all_horizontal(pl.col("source", "target").is_in(present))
        )
        tables["truth"] = tables["truth"].filter(pl.col(side).is_in(present))
    return tables


def generated(size: int, *, anchors: int = 0, profiles: bool = True, links: bool = True, **shape: float) -> Tables:
    a, b, truth = generate(size, **shape)
    tables = {"truth": pl.DataFrame({"a": truth.a, "b": truth.b})}
    if anchors:
        tables["anchors"] = tables["truth"].sample(anchors, seed=0)
    for side, sample in (("a", a), ("b", b)):
        if links:
            tables[f"edges_{side}"] = pl.DataFrame({"source": sample.links.a, "target": sample.links.b})
        if profiles:
            tables[f"nodes_{side}"] = pl.DataFrame({"node": range(size), "name": sample.names})
    return {name: table.cast(pl.String) for name, table in tables.items()}


def cases(part: Part, data: Path, repeats: int) -> Iterator[tuple[str, str, list[Run]]]:
    if part == "published":
        for name in ("douban", "acm-dblp", "foursquare-twitter", "flickr-lastfm"):
            tables = load(data / "identity" / name)
            for method in METHODS if tables["nodes_a"].width > 1 else METHODS[:1]:
                yield name, method, [run(tables, method, seed) for seed in range(repeats if method == "joint" else 1)]
    elif part == "roster":
        tables = load(data / "identity" / "congress-twitter-roster")
        for method in METHODS:
            yield "congress-twitter-roster", method, [run(damaged(tables, seed), method) for seed in range(10)]
        yield "the same, held-out seeds", "joint", [run(damaged(tables, seed)) for seed in range(1000, 1020)]
    elif part == "generated":
        yield "300, names only", "joint", [run(generated(300, links=False))]
        yield "300, names and links", "joint", [run(generated(300))]
        yield "5,000, names and links", "joint", [run(generated(5000))]
        yield "5,000, names and links, 20% in common", "joint", [run(generated(5000, overlap=0.2))]
        yield "5,000, links, 200 anchors", "joint", [run(generated(5000, anchors=200, profiles=False))]
        yield "5,000, links, 10 anchors", "joint", [run(generated(5000, anchors=10, profiles=False))]
        yield "5,000, links alone, near copies", "joint", [run(generated(5000, profiles=False, overlap=1, kept=0.9))]
    else:
        yield "200,000, names and links", "joint", [run(generated(200_000))]
        yield "200,000, links, 14,000 anchors", "joint", [run(generated(200_000, anchors=14_000, profiles=False))]


def spread(values: list[float]) -> str:
    return f"{np.mean(values):.3f}" + (f" ({min(values):.3f}–{max(values):.3f})" if len(values) > 1 else "")


def main(*, data: Path, only: Part | None = None, repeats: int = 3) -> None:
    """Means over the runs, with the range in brackets. Time and memory are those of the worst run."""
    header("Data", "Method", "Hits@1", "Precision", "Recall", "F1", "Best F1", "Calibration error", "Seconds", "GB")
    for part in [only] if only else get_args(Part):
        for name, method, runs in cases(part, data, repeats):
            scores = [one.accuracy() for one in runs]
            cells = [
                spread([score.hits_at_1 for score in scores]),
                f"{np.mean([score.precision for score in scores]):.3f}",
                f"{np.mean([score.recall for score in scores]):.3f}",
                spread([score.f1 for score in scores]),
                f"{np.mean([one.best_f1() for one in runs]):.3f}",
                f"{np.mean([one.calibration_error() for one in runs]):.3f}",
                f"{max(one.cost.seconds for one in runs):.0f}",
                f"{max(one.cost.peak_gb for one in runs):.1f}",
            ]
            row(name, method, *cells)


if __name__ == "__main__":
    cyclopts.run(main)
