"""Put together what `train` and `evaluate` both start from."""

from collections import Counter
from dataclasses import dataclass, replace

from models.attributes.context import Context
from models.attributes.model import Model
from models.attributes.ngrams import Author
from models.attributes.targets import choose_target
from streams.attributes.context import read_context
from streams.attributes.corpus import Corpus, field_name, read_corpus
from streams.attributes.declared import Label
from streams.attributes.guessing import check_context
from streams.attributes.labels import compile_labels, compiles, hiding_sources, read_labels, values
from streams.attributes.options import ContextOptions, CorpusOptions, LabelOptions, ModelOptions
from streams.attributes.preparation import LANGUAGES, Preparation
from streams.attributes.store import Saved
from streams.console import say
from streams.errors import UptakeError, bad_data_in
from streams.reading.options import ReadOptions
from streams.wording import counted


@dataclass(frozen=True)
class TrainingSet:
    start: Saved
    """A blank model or an earlier one, with whatever produced these labels hidden."""
    authors: list[Author]
    labels: dict[str, str]
    context: Context


def labelled_corpus(
    users: CorpusOptions, labelling: LabelOptions, reading: ReadOptions, preparation: Preparation
) -> tuple[Corpus, dict[str, Label]]:
    labels = read_labels(labelling.labels, labelling.field or labelling.attribute) if labelling.labels else {}
    compiling = compiles(labelling)
    corpus = read_corpus(users.posts, users.profiles, reading, preparation, None if compiling else labels)
    if compiling:
        declared = compile_labels(corpus, labelling)
        if not declared and not labels:
            raise UptakeError(
                f"no profile declares {labelling.attribute}; pass --labels, or --profiles with a column of that name, "
                "or --names, or --linked-profiles with --matches"
            )
        for source, count in Counter(label.source for label in declared.values()).most_common():
            say(f"Compiled {counted(count, 'label')} from: {source}")
        labels = declared | labels
    return corpus, labels


def training_set(
    users: CorpusOptions,
    labelling: LabelOptions,
    reading: ReadOptions,
    options: ModelOptions,
    sources: ContextOptions,
    earlier: Saved | None,
) -> TrainingSet:
    if earlier and options != ModelOptions():
        raise UptakeError("a saved model keeps the settings it was trained with; drop the flags listed under Model")
    preparation = earlier.preparation if earlier else _preparation(options)
    context = read_context(sources)
    if earlier:
        check_context(earlier, context)
    corpus, found = labelled_corpus(users, labelling, reading, preparation)
    preparation = hiding_sources(preparation, found, labelling)
    authors = list(corpus.authors(preparation, found))
    if not authors:
        raise UptakeError(
            f"none of the {counted(len(found), 'labelled user')} has an original post"
            f"{' in ' + ' or '.join(preparation.languages) if preparation.languages else ''}; "
            f"check that both files name users alike (the labels have {next(iter(found))!r})"
        )
    _describe(authors, len(found), context)

    if earlier:
        labels = values(found, earlier.model.target)
        return TrainingSet(replace(earlier, preparation=preparation), authors, labels, context)
    labels = values(found)
    with bad_data_in(labelling.attribute):
        own = [labels[author.user] for author in authors]
        blank = Model(choose_target(own, options.kind, options.bands, options.tolerance), options.recipe)
    return TrainingSet(Saved(labelling.attribute, preparation, blank), authors, labels, context)


def _describe(authors: list[Author], labelled: int, context: Context) -> None:
    """Say what the features come from, so that a leak or a mismatch of ids shows before the figures do."""
    if unread := labelled - len(authors):
        say(f"Left out {counted(unread, 'labelled user')} with nothing to read.")
    if fields := {field for author in authors for field in author.profile}:
        say(f"Reading the profile fields {', '.join(sorted(fields))}; --hide leaves any out.")
    for part in context.parts:
        covered = sum(author.user in getattr(context, part) for author in authors)
        if not covered:
            raise UptakeError(f"none of the labelled users has {part}; check that the files name users alike")
        say(f"{covered:,} of {len(authors):,} labelled users have {part}.")


def _preparation(options: ModelOptions) -> Preparation:
    languages = tuple(code.lower() for listed in options.language for code in listed.split(","))
    if unknown := set(languages) - LANGUAGES:
        raise UptakeError(f"--language takes codes such as en, ru or ko, not {', '.join(sorted(unknown))}")
    return Preparation(languages, options.max_posts, tuple(map(field_name, options.hide)))
