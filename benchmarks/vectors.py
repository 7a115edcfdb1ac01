"""The Skip-gram kernel beside gensim, on the same walks and over whole streams, and the index's recall.

Run as `python -m benchmarks.vectors --data DIR`. Times are CPU seconds on one thread.
"""

from pathlib import Path

import cyclopts
import numba
import numpy as np
import polars as pl
from gensim.models import Word2Vec

from benchmarks.measuring import cpu_seconds, header, row
from models.compute.chance import new_chance
from models.engine.engine import Engine
from models.engine.settings import EngineSettings
from models.evaluation import recipe
from models.vectors import trainer
from models.vectors.index import nearest
from streams.evaluation.dataset import Dataset
from streams.frames import to_adoptions
from streams.reading.files import read_adoptions
from streams.reading.options import ReadOptions
from streams.reading.summary import Summary


@numba.njit
def train_all(model, walks, lengths, chance):
    for user in range(1, len(model.vectors)):
        trainer.start_vector(model, user, chance)
    for i in range(len(walks)):
        trainer.remember(model, walks[i, 0], 0)
        trainer.train(model, walks[i], lengths[i], chance)


def same_walks(data: Dataset) -> None:
    walks = recipe.forward_walks(data.history, np.random.default_rng(0)) + 1  # the kernel's users count from 1
    walks = walks[walks[:, 1] > 0]
    lengths, model = np.count_nonzero(walks, axis=1), trainer.new_trainer(data.history.user_count + 1, 100, 10)
    train_all(model, walks[:1], lengths[:1], new_chance(0))
    ours = len(walks) / cpu_seconds(train_all, model, walks, lengths, new_chance(0))
    header(f"{len(walks):,} walks of twitter, d = 100", "Walks a CPU-second", "Uptake's ratio")
    row("Uptake's kernel", f"{ours:,.0f}", "")
    sentences = [[str(user) for user in walk if user] for walk in walks.tolist()]
    for label, loss in (("hierarchical softmax", {"hs": 1, "negative": 0}), ("5 negatives", {"negative": 5})):
        peer = Word2Vec(vector_size=100, sg=1, window=10, min_count=1, sample=0, workers=1, **loss)
        peer.build_vocab(sentences)
        theirs = len(walks) / cpu_seconds(peer.train, sentences, total_examples=len(sentences), epochs=1)
        row(f"gensim, {label}", f"{theirs:,.0f}", f"{ours / theirs:.1f}")


def whole_stream(name: str, frame: pl.DataFrame) -> None:
    engine = Engine(EngineSettings(shard="0/1000000000"))  # it learns from everything, and scores nothing
    engine.warm_up()
    ours = cpu_seconds(engine.take, to_adoptions(frame))
    theirs = cpu_seconds(recipe.train, Dataset.of(frame).history, 100, 0)
    vectors = engine.user_vectors()[1]
    asked = np.arange(0, len(vectors), 10)
    exact, found = np.argsort(-vectors[asked] @ vectors.T, axis=1)[:, 1:11], nearest(vectors)[asked, :10]
    recall = np.mean([len(set(a) & set(b)) / 10 for a, b in zip(exact, found, strict=True)])
    row(name, f"{ours:.1f}", f"{theirs:.1f}", f"{theirs / ours:.1f}", f"{recall:.3f}")


def main(*, data: Path) -> None:
    folder = data / "adoptions"
    frames = {
        name: pl.concat(read_adoptions([folder / f"{name}.tsv.gz"], ReadOptions(), Summary()))
        for name in ("twitter", "trolls")
    }
    same_walks(Dataset.of(frames["twitter"]))
    header("Whole stream", "Uptake, with its index", "The paper's recipe, trained once", "Ratio", "Index recall@10")
    for name, frame in frames.items():
        whole_stream(name, frame)


if __name__ == "__main__":
    cyclopts.run(main)
