"""One attribute's model: learn from labelled authors, then guess for anyone."""

import functools
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from models.attributes import ridge, slides
from models.attributes.context import Context
from models.attributes.evidence import Evidence
from models.attributes.linear import Linear
from models.attributes.ngrams import Author
from models.attributes.targets import Decoder, Target

Recipe = Literal["ridge", "slides"]
RECIPES = {"ridge": ridge, "slides": slides}

FEWEST_AUTHORS = 4
MOST_HELD_OUT = 4096
NO_CONTEXT = Context()


@dataclass(frozen=True)
class Model:
    """Immutable: `learn` returns a new model, which can learn again.

    >>> from models.attributes.targets import Categories
    >>> posts = ["my cat purrs", "a cat naps", "that cat", "my dog barks", "a dog runs", "that dog"]
    >>> authors = [Author(str(user), [post]) for user, post in enumerate(posts)]
    >>> model = Model(Categories()).learn(authors, dict(zip("012345", ["cats"] * 3 + ["dogs"] * 3)))
    >>> model.predict([Author("new", ["good dog"])])[0]
    ['dogs']
    """

    target: Target
    recipe: Recipe = "ridge"
    context: tuple[str, ...] = ()
    """The parts of a `Context` that the model was trained with."""
    linear: Linear = field(default_factory=Linear.blank)
    held_out: np.ndarray = field(default_factory=lambda: np.zeros((2, 0, 0)))
    """The latest held-out scores and their targets, from which confidence is calibrated."""
    taught: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint64))
    """Digests of the users learnt from, whose scores can never again count as held out."""

    def learn(self, authors: Sequence[Author], labels: Mapping[str, str], context: Context = NO_CONTEXT) -> "Model":
        """Learn from the authors who have a label. The other labels still count as neighbours' labels."""
        # Digests order the authors at random, and the same way whatever order they came in.
        authors = sorted((author for author in authors if author.user in labels), key=_digest)
        fewest = 1 if len(self.taught) else FEWEST_AUTHORS
        if len(authors) < fewest:
            raise ValueError(f"{len(authors)} users have both a label and something to read; {fewest} are needed")
        values = [labels[author.user] for author in authors]
        model = replace(self, target=self.target.including(values))
        if not len(self.taught):
            model = replace(model, context=tuple(context.parts))
        targets = model.target.encode(values)
        lesson = RECIPES[self.recipe].learn(self.linear, model._evidence(authors, context, labels), targets)
        if not len(lesson.linear.vocabulary):
            raise ValueError("the labelled users' texts have nothing in common to learn from")

        unseen = ~self.knows(authors)[lesson.rows]
        earlier = np.pad(self.held_out, ((0, 0), (0, 0), (0, targets.shape[1] - self.held_out.shape[2])))
        held_out = np.hstack([earlier, np.stack([lesson.held_out, targets[lesson.rows]])[:, unseen]])
        taught = np.union1d(self.taught, _digests(authors))
        return replace(model, linear=lesson.linear, held_out=held_out[:, -MOST_HELD_OUT:], taught=taught)

    def predict(
        self, authors: Sequence[Author], context: Context = NO_CONTEXT, labels: Mapping[str, str] | None = None
    ) -> tuple[list[str], np.ndarray]:
        """Each author's likeliest value, and the chance that it is right. `labels` are the neighbours'."""
        if not authors:
            return [], np.zeros(0)
        features = functools.partial(RECIPES[self.recipe].features, self.linear.vocabulary)
        blocks = self._evidence(authors, context, labels or {}).blocks()
        return self._decode(np.vstack([self.linear.score(features(counts)) for counts in blocks]))

    def knows(self, authors: Sequence[Author]) -> np.ndarray:
        """Which of these authors the model has learnt from."""
        return np.isin(_digests(authors), self.taught)

    @functools.cached_property
    def _decode(self) -> Decoder:
        return self.target.decoder(*self.held_out)

    def _evidence(self, authors: Sequence[Author], context: Context, labels: Mapping[str, str]) -> Evidence:
        if missing := set(self.context) - set(context.parts):
            raise ValueError(f"the model was trained with {' and '.join(sorted(missing))}, and needs the same again")
        circles = context.neighbours or {}
        near = {other for author in authors for other in circles.get(author.user, ()) if other in labels}
        terms = {user: self.target.term(labels[user]) for user in near}
        used = Context(**{part: getattr(context, part) for part in self.context}, labels=terms)
        return Evidence(authors, RECIPES[self.recipe].VIEWS, used)


def _digest(author: Author) -> int:
    return int.from_bytes(hashlib.blake2b(author.user.encode(errors="surrogatepass"), digest_size=8).digest())


def _digests(authors: Sequence[Author]) -> np.ndarray:
    return np.array([_digest(author) for author in authors], np.uint64)
