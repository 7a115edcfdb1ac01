"""Saved models, with the context that they need, answering for batches of users."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from models.attributes.context import Context
from models.attributes.ngrams import Author
from streams.attributes.context import read_context
from streams.attributes.labels import read_labels, values
from streams.attributes.options import ContextOptions, GuessOptions
from streams.attributes.store import Saved, load_models
from streams.errors import UptakeError, bad_data_in

GUESSES = pl.Schema({"user": pl.String(), "attribute": pl.String(), "value": pl.String(), "confidence": pl.Float64()})
_FLAGS = {"vectors": "--vectors", "communities": "--communities", "neighbours": "--edges"}


@dataclass(frozen=True)
class Guesser:
    saved: Saved
    context: Context
    labels: dict[str, str]
    min_confidence: float

    def guess(self, authors: Sequence[Author]) -> pl.DataFrame:
        """A row per author. The value is null where the model abstains."""
        with bad_data_in(self.saved.attribute):
            guesses, confidences = self.saved.model.predict(authors, self.context, self.labels)
        users = [author.user for author in authors]
        return guess_table(users, self.saved.attribute, guesses, confidences.tolist(), self.min_confidence)


def guess_table(
    users: Sequence[str], attribute: str, guesses: Sequence[str], confidences: Sequence[float], min_confidence: float
) -> pl.DataFrame:
    table = pl.DataFrame([users, [attribute] * len(users), guesses, confidences], GUESSES, orient="col")
    confidence = pl.col("confidence").round(4)
    return table.with_columns(confidence, value=pl.when(confidence >= min_confidence).then("value"))


def load_guessers(options: GuessOptions, sources: ContextOptions) -> list[Guesser]:
    models, context = load_models(options.model, options.attribute), read_context(sources)
    guessers = []
    for saved in models:
        check_context(saved, context)
        known = {}
        if "neighbours" in saved.model.context:
            if not options.labels:
                raise UptakeError(f"the model of {saved.attribute} reads neighbours' labels; pass --labels")
            known = values(read_labels(options.labels, saved.attribute), saved.model.target)
        guessers.append(Guesser(saved, context, known, options.min_confidence))
    return guessers


def check_context(saved: Saved, context: Context) -> None:
    if flags := [_FLAGS[part] for part in saved.model.context if part not in context.parts]:
        raise UptakeError(f"the model of {saved.attribute} was trained with {' and '.join(flags)}; pass the same here")
