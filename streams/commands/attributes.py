"""`uptake attributes`: guess users' attributes from what they post."""

import functools
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, Parameter, validators

from streams.attributes.options import (
    ContextOptions,
    CorpusOptions,
    GuessOptions,
    LabelOptions,
    ModelOptions,
    files_in,
)
from streams.errors import UptakeError
from streams.flags import Count, Switch
from streams.kafka.settings import DEFAULT_KAFKA, KafkaSettings
from streams.outputs import refuse_overwriting
from streams.reading.options import ReadOptions
from streams.settings import DEFAULT_READING

attributes = App(
    name="attributes",
    help="Infer users' attributes from their posts. These are guesses, and some concern legally protected data.",
)

_CONTEXT, _MODEL = ContextOptions(), ModelOptions()


@attributes.command
def train(
    *,
    users: CorpusOptions,
    labelling: LabelOptions,
    model: Path,
    update: Switch = False,
    options: ModelOptions = _MODEL,
    context: ContextOptions = _CONTEXT,
    reading: ReadOptions = DEFAULT_READING,
) -> None:
    """Learn an attribute from labelled users.

    Parameters
    ----------
    model
        The folder to save the model in. It can hold several attributes.
    update
        Go on from the saved model, instead of replacing it.
    """
    from models.attributes.targets import Numbers
    from streams.attributes.store import load_models, save_model
    from streams.attributes.training import training_set
    from streams.console import say
    from streams.errors import bad_data_in

    if model.exists() and not model.is_dir():
        raise UptakeError(f"--model needs a folder, and {model} is a file")
    earlier = load_models(model, labelling.attribute)[0] if update else None
    lesson = training_set(users, labelling, reading, options, context, earlier)
    with bad_data_in(labelling.attribute):
        learnt = lesson.start.model.learn(lesson.authors, lesson.labels, lesson.context)
    path = save_model(replace(lesson.start, model=learnt), model)
    target = learnt.target
    kind = f"a number, ±{target.tolerance:g}" if isinstance(target, Numbers) else ", ".join(target.names)
    say(f"Learnt {labelling.attribute} ({kind}) from {len(lesson.authors):,} users, and saved {path}")


@attributes.command
def predict(
    *,
    users: CorpusOptions,
    guessing: GuessOptions,
    out: Path,
    context: ContextOptions = _CONTEXT,
    reading: ReadOptions = DEFAULT_READING,
) -> None:
    """Write user, attribute, value and confidence for everyone who has posted.

    Parameters
    ----------
    out
        The table to write: CSV, TSV or Parquet.
    """
    from models.attributes.evidence import BLOCK
    from streams.attributes.corpus import read_corpus
    from streams.attributes.guessing import load_guessers
    from streams.console import say
    from streams.reading.tables import TableWriter

    refuse_overwriting(files_in(users, guessing, context), [out])
    guessers = load_guessers(guessing, context)
    corpus = functools.cache(lambda preparation: read_corpus(users.posts, users.profiles, reading, preparation))
    rows = abstentions = 0
    with TableWriter(out) as writer:
        for guesser in guessers:
            preparation = guesser.saved.preparation
            authors = corpus(replace(preparation, hidden=(), hides_ages=False)).authors(preparation)
            while batch := list(islice(authors, BLOCK)):
                guesses = guesser.guess(batch)
                writer.write(guesses)
                rows, abstentions = rows + len(guesses), abstentions + guesses["value"].null_count()
        if not rows:
            raise UptakeError("no user has an original post in a language that the model reads")
    say(f"Wrote {rows - abstentions:,} guesses and {abstentions:,} abstentions to {out}")


@attributes.command
def evaluate(
    *,
    users: CorpusOptions,
    labelling: LabelOptions,
    model: Path | None = None,
    folds: Annotated[int, Parameter(validator=validators.Number(gte=2))] = 5,
    repeats: Count = 1,
    report: Path | None = None,
    options: ModelOptions = _MODEL,
    context: ContextOptions = _CONTEXT,
    reading: ReadOptions = DEFAULT_READING,
) -> None:
    """Measure accuracy, calibration and coverage, on folds split by author.

    Parameters
    ----------
    model
        Test this saved model, on the labelled users that it has not learnt from, instead of training on folds.
    folds
        How many parts to split the users into.
    repeats
        How many different splits to pool.
    report
        A folder for the plot of accuracy against coverage, the figures and each guess.
    """
    from streams.attributes.report import show_trial, write_report
    from streams.attributes.store import load_models
    from streams.attributes.training import training_set
    from streams.attributes.trials import put_to_test

    earlier = load_models(model, labelling.attribute)[0] if model else None
    lesson = training_set(users, labelling, reading, options, context, earlier)
    trial = put_to_test(lesson, folds, repeats)
    show_trial(labelling.attribute, trial)
    if report:
        write_report(labelling.attribute, trial, report)


@attributes.command(name="labels")
def write_labels(
    *, users: CorpusOptions, labelling: LabelOptions, out: Path, reading: ReadOptions = DEFAULT_READING
) -> None:
    """Write the labels that profiles declare, with the source of each, to check them before training.

    Parameters
    ----------
    out
        The table to write. `train --labels` reads it, and hides the sources that it names.
    """
    import polars as pl

    from streams.attributes.labels import SOURCE
    from streams.attributes.preparation import Preparation
    from streams.attributes.training import labelled_corpus
    from streams.reading.tables import write_table

    refuse_overwriting(files_in(users, labelling), [out])
    _, labels = labelled_corpus(users, labelling, reading, Preparation(max_posts=1))
    rows = [(user, labelling.attribute, label.value, label.source or None) for user, label in labels.items()]
    write_table(pl.DataFrame(rows, dict.fromkeys(["user", "attribute", "value", SOURCE], pl.String), orient="row"), out)


@attributes.command
def run(
    *,
    guessing: GuessOptions,
    min_posts: Count = 10,
    held_posts: Count = 2_000_000,
    start: Literal["earliest", "latest"] = "earliest",
    kafka: KafkaSettings = DEFAULT_KAFKA,
    context: ContextOptions = _CONTEXT,
    reading: ReadOptions = DEFAULT_READING,
) -> None:
    """Publish guesses to the topic NAME-attributes as users post, and withdraw them on `uptake forget`.

    Parameters
    ----------
    min_posts
        Wait for this many of a user's original posts.
    held_posts
        Keep this many posts in memory. Past it, the least recently active users are dropped.
    start
        Where to begin the first time.
    """
    from streams.attributes.guessing import load_guessers
    from streams.attributes.service import serve
    from streams.attributes.tracker import Tracker
    from streams.logs import start_logging

    if held_posts < min_posts:
        raise UptakeError("--held-posts must be at least --min-posts")
    start_logging()
    guessers = load_guessers(guessing, context)
    serve(Tracker(guessers, min_posts, held_posts), kafka, reading, start)
