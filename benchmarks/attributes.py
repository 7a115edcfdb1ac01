"""Attribute inference beside TF-IDF with LinearSVC, on the same folds. Run as `python -m benchmarks.attributes`."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import polars as pl
from cyclopts import App
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

from models.attributes.evaluation import calibration_error, split
from models.attributes.model import Model, Recipe
from models.attributes.ngrams import Author
from models.attributes.targets import Categories
from streams.attributes.corpus import read_corpus
from streams.attributes.preparation import Preparation
from streams.reading.options import ReadOptions
from streams.reading.tables import read_table

Task = tuple[str, list[Author], dict[str, str]]
Method = Callable[[list[Author], dict[str, str], list[Author]], tuple[list[str], np.ndarray | None]]

FOLDS = 5

app = App()


@app.default
def text(*, data: Path, repeats: int = 3, slides: bool = False) -> None:
    """Mean accuracy, and CPU seconds to train and predict. `--slides` adds the slides' recipe, which is slow."""
    methods = {"TF-IDF + LinearSVC": linear_svc, "Uptake": uptake("ridge")}
    if slides:
        methods["Slides' recipe"] = uptake("slides")
    print_header("Task", "Users", "Majority", *methods, *(f"Seconds, {name}" for name in methods), "Calibration error")
    rows = []
    for name, authors, labels in tasks(data / "attributes"):
        if not rows:
            for method in methods.values():  # Keeps compilation out of the timings.
                method(authors[:20], labels, authors[:2])
        truth = np.array([labels[author.user] for author in authors])
        strata = np.unique(truth, return_inverse=True)[1]
        hits, seconds, confidences = defaultdict(list), defaultdict(list), defaultdict(list)
        for tested in split(strata, FOLDS, repeats):
            training = [authors[row] for row in np.delete(np.arange(len(authors)), tested)]
            for label, method in methods.items():
                start = time.process_time()
                guesses, confidence = method(training, labels, [authors[row] for row in tested])
                seconds[label].append(time.process_time() - start)
                hits[label].extend(guesses == truth[tested])
                confidences[label].append(confidence)
        error = calibration_error(np.concatenate(confidences["Uptake"]), np.array(hits["Uptake"]))
        means = [np.mean(figures) for figures in (*hits.values(), *seconds.values())]
        rows.append([np.bincount(strata).max() / len(strata), *means, error])
        print_row(name, len(authors), *rows[-1])
    print_row("Mean", "", *np.mean(rows, axis=0))


def linear_svc(training: list[Author], labels: dict[str, str], tested: list[Author]) -> tuple[list[str], None]:
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    characters = TfidfVectorizer(analyzer="char", ngram_range=(3, 5), min_df=2, sublinear_tf=True)
    pipeline = make_pipeline(make_union(words, characters), LinearSVC(random_state=0))
    pipeline.fit([" ".join(author.posts) for author in training], [labels[author.user] for author in training])
    return list(pipeline.predict([" ".join(author.posts) for author in tested])), None


def uptake(recipe: Recipe) -> Method:
    return lambda training, labels, tested: Model(Categories(), recipe).learn(training, labels).predict(tested)


def tasks(folder: Path) -> Iterator[Task]:
    for language in ("en", "es", "it", "nl"):
        own = folder / "pan15" / language
        users = read_table(own / "users.csv.gz", {"user": []}, rest=True)
        yield from _tasks(f"pan15 {language}", own, users.select("user", "gender", "age"), Preparation())

    users = read_table(folder / "congress" / "users.csv.gz", {"user": []}, rest=True)
    born, religion = pl.col("birth_year").cast(int), pl.col("religion").replace("Unknown", None)
    faiths = {"Roman Catholic": "Catholic", "Catholic": "Catholic", "Jewish": "Jewish", "Latter Day Saints": "Mormon"}
    labels = users.select(
        "user",
        pl.col("party").replace("Independent", None),
        "gender",
        age=pl.when(born <= born.median()).then(pl.lit("older")).otherwise(pl.lit("younger")),
        religion=pl.when(religion.is_not_null()).then(religion.replace_strict(faiths, default="other Christian")),
    )
    yield from _tasks("congress", folder / "congress", labels, Preparation(max_posts=48, hidden=tuple(users.columns)))


def _tasks(name: str, folder: Path, labels: pl.DataFrame, preparation: Preparation) -> Iterator[Task]:
    profiles = folder / "users.csv.gz" if preparation.hidden else None
    corpus = read_corpus([folder / "posts.csv.gz"], profiles, ReadOptions(), preparation)
    # The profiles are read only so that names can be cut out of the posts.
    everyone = [Author(author.user, author.posts) for author in corpus.authors(preparation)]
    for attribute in labels.columns[1:]:
        if known := dict(labels.select("user", attribute).drop_nulls().iter_rows()):
            yield f"{name} {attribute}", [author for author in everyone if author.user in known], known


def print_header(*names: str) -> None:
    print_row(*names)
    print("|" + "---|" * len(names))


def print_row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


if __name__ == "__main__":
    app()
