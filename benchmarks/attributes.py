"""Attribute inference beside TF-IDF with LinearSVC on the same folds, and location beside the paper's baselines.

Run as `python -m benchmarks.attributes --data DIR`, or name one part: `text` or `places`.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
import polars as pl
from cyclopts import App
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

from benchmarks.measuring import header, row
from models.attributes.evaluation import calibration_error, split
from models.attributes.location import UNKNOWN, compare
from models.attributes.model import Model, Recipe
from models.attributes.ngrams import Author
from models.attributes.targets import Categories
from models.engine.engine import Engine
from models.engine.settings import EngineSettings
from streams.attributes.context import read_follows
from streams.attributes.corpus import read_corpus
from streams.attributes.places import Population, read_places
from streams.attributes.preparation import Preparation
from streams.frames import to_adoptions
from streams.reading.files import read_adoptions
from streams.reading.options import ReadOptions
from streams.reading.summary import Summary
from streams.reading.tables import read_table

Task = tuple[str, list[Author], dict[str, str]]
Method = Callable[[list[Author], dict[str, str], list[Author]], tuple[list[str], np.ndarray | None]]

FOLDS = 5

app = App()


@app.default
def everything(*, data: Path) -> None:
    text(data=data)
    places(data=data)


@app.command
def text(*, data: Path, repeats: int = 3, slides: bool = False) -> None:
    """Mean accuracy, and CPU seconds to train and predict. `--slides` adds the slides' recipe, which is slow."""
    methods = {"TF-IDF + LinearSVC": linear_svc, "Uptake": uptake("ridge")}
    if slides:
        methods["Slides' recipe"] = uptake("slides")
    header("Task", "Users", "Majority", *methods, *(f"Seconds, {name}" for name in methods), "Calibration error")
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
        row(name, len(authors), *rows[-1])
    row("Mean", "", *np.mean(rows, axis=0))


def linear_svc(training: list[Author], labels: dict[str, str], tested: list[Author]) -> tuple[list[str], None]:
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    characters = TfidfVectorizer(analyzer="char", ngram_range=(3, 5), min_df=2, sublinear_tf=True)
    # These settings score about two points above LinearSVC's defaults here.
    pipeline = make_pipeline(make_union(words, characters), LinearSVC(C=10, class_weight="balanced", random_state=0))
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


@app.command
def places(*, data: Path, repeats: int = 30) -> None:
    """Mean accuracy ± its standard error over random splits, from the engine's own vectors."""
    folder = data / "adoptions"
    for name, column, follows in (
        ("congress", "state", read_follows(folder / "congress-follows.tsv.gz")),
        ("trolls", "time_zone", None),
    ):
        adoptions = read_adoptions([folder / f"{name}.tsv.gz"], ReadOptions(), Summary())
        labels = read_places(folder / f"{name}-users.tsv.gz", column)
        _compare(f"{name} {column}", adoptions, labels, follows, (0.05, 0.1, 0.3, 0.5), repeats)
    planted, regions, follows = planted_regions()
    _compare("synthetic regions", [planted], regions, follows, (0.01, 0.05, 0.1), min(repeats, 5))


def _compare(
    name: str,
    adoptions: Iterable[pl.DataFrame],
    labels: dict[str, str],
    follows: pl.DataFrame | None,
    shares: tuple[float, ...],
    repeats: int,
) -> None:
    engine = Engine(EngineSettings())
    for frame in adoptions:
        engine.take(to_adoptions(frame))
    people = Population.of(engine, labels)
    size = f"{(people.places != UNKNOWN).sum():,} users, {len(people.names)} places"
    header(f"{name} ({size})", *(f"{share:.0%} labelled" for share in shares))
    for method, table in compare(people.methods(follows), people.places, shares, repeats).items():
        row(method, *(f"{runs.mean():.3f} ± {runs.std() / np.sqrt(repeats):.3f}" for runs in table))


def planted_regions(
    users: int = 20_000, regions: int = 40, hashtags: int = 10_000, adopters: int = 40, follows: int = 30
) -> tuple[pl.DataFrame, dict[str, str], pl.DataFrame]:
    """Synthetic adoptions, regions and follows.

    Regions have Zipf sizes. Half of the hashtags draw half of their adopters from one region, and the rest do the
    same from an interest that ignores regions. A third of follows stay in the region. One label in five is random.
    """
    random = np.random.default_rng(0)
    sizes = 1 / np.arange(1, regions + 1)
    home = random.choice(regions, users, p=sizes / sizes.sum())
    interest = random.integers(regions, size=users)

    def peers(groups: np.ndarray, of: np.ndarray, loyalty: float) -> np.ndarray:
        order, counts = np.argsort(groups), np.bincount(groups)
        alike = order[(counts.cumsum() - counts)[groups[of]] + random.integers(counts[groups[of]])]
        return np.where(random.random(len(of)) < loyalty, alike, random.integers(users, size=len(of)))

    hashtag = np.repeat(np.arange(hashtags), adopters)
    founder = random.integers(users, size=hashtags)[hashtag]
    adoptions = pl.DataFrame(
        {
            "user": np.where(hashtag % 2, peers(home, founder, 0.5), peers(interest, founder, 0.5)).astype(str),
            "hashtag": hashtag.astype(str),
            "time": (1000 * (1.4e9 + 250 * hashtag + random.exponential(7200, len(hashtag)))).astype(int),
        }
    ).with_columns(pl.lit(None, pl.String).alias(name) for name in ("post", "handle", "platform"))
    follower = np.repeat(np.arange(users), follows)
    edges = pl.DataFrame({"source": follower.astype(str), "target": peers(home, follower, 1 / 3).astype(str)})
    stated = np.where(random.random(users) < 0.2, random.permutation(home), home)
    return adoptions.sort("time"), {str(user): str(region) for user, region in enumerate(stated)}, edges


if __name__ == "__main__":
    app()
