"""Accuracy of the adopter predictions, beside the `implicit` recommenders and the paper's recipe on gensim.

python -m benchmarks.accuracy --data DIR [--sets twitter android] [--only uptake next features peers recipe]
"""

import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import cyclopts
import numpy as np
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from benchmarks.measuring import header, row
from models.engine.settings import EngineSettings
from models.evaluation import baselines, recipe
from models.evaluation.embedding import lowest
from models.evaluation.history import History
from models.evaluation.measures import Estimate, Marks
from models.evaluation.questions import Answers, Method, Question, ask, ask_refitted, live_questions, next_questions
from models.scoring import features
from streams.evaluation.dataset import Dataset, read_dataset
from streams.evaluation.rehearsal import new_engine, rehearse
from streams.flags import Several
from streams.reading.options import ReadOptions
from streams.reading.summary import Summary

Name = Literal["twitter", "trolls", "congress", "douban", "android"]
Section = Literal["uptake", "next", "features", "peers", "recipe"]
Row = tuple[str, str, Estimate, float]
"""A method, a measure, its value, and the CPU seconds of the run that gave it."""

NEXT_ADOPTER_SETS = ("twitter", "douban")
DEFAULTS = EngineSettings()


def precision(data: Dataset, answer: Callable[[list[Question]], dict[str, Answers]]) -> Iterator[Row]:
    questions, started = live_questions(data.history, 10), time.process_time()
    answers = answer(questions)
    seconds = time.process_time() - started
    for score in Marks(questions, answers).precisions():
        yield score.method, "Precision@10", score.precision_at_10, seconds


def uptake(data: Dataset, name: str, settings: EngineSettings = DEFAULTS, hidden: slice = slice(0)) -> Iterator[Row]:
    engine = new_engine(settings)
    engine.scratch.sheet.heeded[hidden] = 0
    engine.warm_up()
    return precision(data, lambda questions: {name: rehearse(engine, data, questions).answers})


def next_adopter(data: Dataset) -> Iterator[Row]:
    """Over every step of the protocol, not a sample."""
    questions, started = next_questions(data.history, len(data.history), seed=0), time.process_time()
    answers = rehearse(new_engine(DEFAULTS), data, [], questions).answers
    seconds = time.process_time() - started
    (score,) = Marks(questions, {"Uptake": answers}).next_adopters()
    for k, hits in score.hits_at.items():
        yield score.method, f"Next adopter, Hits@{k}", hits, seconds


def ablation(data: Dataset) -> Iterator[Row]:
    """Hide each group of features from the ranker. Retrieval still draws on all its sources."""
    starts = {name: getattr(features, name) for name in ("VOTES", "ACTIVITY", "VECTORS", "CONTEXT", "FEATURES")}
    for (name, start), (_, stop) in pairwise(starts.items()):
        yield from uptake(data, f"Uptake without {name.lower()}", hidden=slice(start, stop))


def fit_peer(name: str, model: Callable[[], Any], past: History) -> dict[str, Method]:
    """A hashtag plays the recommender's user, and its adopters the items that it liked."""
    fitted = model()
    fitted.fit(csr_matrix(past.matrix().T, dtype=np.float64), show_progress=False)
    absent = np.bincount(past.users, minlength=past.user_count) == 0

    def recommend(question: Question) -> np.ndarray:
        seen = np.sort(question.seen)
        liked = csr_matrix((np.ones(len(seen)), seen, [0, len(seen)]), shape=(1, past.user_count))
        if hasattr(fitted, "similarity"):
            scores = (liked @ fitted.similarity).toarray()[0]
        else:
            scores = fitted.item_factors @ fitted.recalculate_user(0, liked)
        scores[absent] = scores[seen] = -np.inf
        return lowest(-scores, question.top)

    return {name: recommend}


def peers(data: Dataset) -> Iterator[Row]:
    from implicit.als import AlternatingLeastSquares
    from implicit.nearest_neighbours import BM25Recommender, CosineRecommender

    warnings.filterwarnings("ignore", "Method expects CSR")  # about a matrix that implicit itself makes
    history = data.history
    yield from precision(data, partial(ask, {"Frequency": baselines.frequency(history)}))
    models = {
        "implicit ALS": partial(AlternatingLeastSquares, use_gpu=False, num_threads=1, random_state=0),
        "implicit ALS, alpha 10": partial(
            AlternatingLeastSquares, factors=64, alpha=10, use_gpu=False, num_threads=1, random_state=0
        ),
    }
    # A peer gets the library's default and a roomier setting, the same on all data, so that it is not undersold.
    for neighbours in (20, 200):
        models[f"implicit BM25, K {neighbours}"] = partial(BM25Recommender, K=neighbours, num_threads=1)
        models[f"implicit cosine, K {neighbours}"] = partial(CosineRecommender, K=neighbours, num_threads=1)
    for name, model in models.items():
        yield from precision(data, partial(ask_refitted, partial(fit_peer, name, model), history))


def rows(section: Section, name: Name, data: Dataset) -> Iterator[Row]:
    if section == "uptake":
        yield from uptake(data, "Uptake")
        yield from uptake(data, "Uptake, `--ranking average`", replace(DEFAULTS, ranking="average"))
    elif section == "next" and name in NEXT_ADOPTER_SETS:
        yield from next_adopter(data)
    elif section == "features":
        yield from ablation(data)
    elif section == "peers":
        yield from peers(data)
    elif section == "recipe":

        def fit(past: History) -> dict[str, Method]:
            return recipe.train(past, recipe.DIMENSIONS[0], seed=0).methods("Paper's recipe")

        yield from precision(data, partial(ask_refitted, fit, data.history))


def main(
    *,
    data: Path,
    sets: Annotated[tuple[Name, ...], Several] = get_args(Name),
    only: Annotated[tuple[Section, ...], Several] = get_args(Section),
) -> None:
    """CPU seconds are those of a whole pass for Uptake, and of all four fits and their answers for a batch method."""
    header("Data", "Method", "Measure", "Value", "95% interval", "CPU s")
    for name in sets:
        dataset = read_dataset([data / "adoptions" / f"{name}.tsv.gz"], ReadOptions(), Summary())
        for section in only:
            with threadpool_limits(1):
                for method, measure, value, seconds in rows(section, name, dataset):
                    row(name, method, measure, value.mean, f"{value.low:.3f}–{value.high:.3f}", f"{seconds:.1f}")


if __name__ == "__main__":
    cyclopts.run(main)
