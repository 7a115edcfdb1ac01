"""The paper's own experiment: train on 80% of the hashtags, and ask about the rest."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

from models.engine.settings import EngineSettings
from models.evaluation import baselines, neighbourhoods, recipe
from models.evaluation.embedding import Embedding
from models.evaluation.history import History
from models.evaluation.measures import Marks
from models.evaluation.neighbourhoods import Comparison, Picture
from models.evaluation.questions import FIRST_ADOPTERS, Method, Question, ask
from streams.evaluation.dataset import Dataset
from streams.evaluation.rehearsal import new_engine, slices

DRAWN_HASHTAGS = 2


@dataclass
class Experiment:
    marks: Marks
    embedding: Embedding
    """The paper's vectors at d = 100, which its neighbourhood studies and pictures are about."""
    comparison: Comparison | None = None
    map: Picture | None = None
    surroundings: dict[Question, Picture] = field(default_factory=dict)

    def draw(self, placed: list[int], seed: int) -> None:
        """Map users whose place is known, or else any, and the surroundings of two hashtags' first adopters."""
        known = self.embedding.users[self.embedding.places(np.array(placed, int))]
        users = known if len(known) >= neighbourhoods.FEWEST_DRAWN else self.embedding.users
        self.map = neighbourhoods.draw_sample(self.embedding, users, seed)
        for question in self.marks.questions:
            if len(self.surroundings) == DRAWN_HASHTAGS or len(question.seen) > FIRST_ADOPTERS[0]:
                break
            if picture := neighbourhoods.draw_surroundings(self.embedding, question, seed):
                self.surroundings[question] = picture


def run_experiment(
    data: Dataset,
    training: History,
    questions: list[Question],
    followers: csr_array | None,
    settings: EngineSettings,
    announce: Callable[[str], object],
) -> Experiment:
    methods: dict[str, Method] = {}
    embeddings = []
    for dimensions in recipe.DIMENSIONS:
        announce(f"Training the paper's vectors at d = {dimensions}")
        embeddings.append(recipe.train(training, dimensions, settings.seed))
        methods |= embeddings[-1].methods(f"paper d={dimensions}")
    announce("Training Uptake's vectors on the same hashtags")
    methods |= _own_vectors(data, training, settings).methods("uptake's vectors")
    methods["frequency"] = baselines.frequency(training)
    if followers is not None:
        methods["exposure"] = baselines.exposure(training, followers)
    experiment = Experiment(Marks(questions, ask(methods, questions)), embeddings[0])
    if followers is not None:
        announce("Comparing neighbourhoods")
        experiment.comparison = neighbourhoods.compare(embeddings[0], followers, data.history.matrix(), settings.seed)
    return experiment


def _own_vectors(data: Dataset, training: History, settings: EngineSettings) -> Embedding:
    engine = new_engine(settings)
    for adoptions in slices(data, training, 0, len(training)):
        engine.take(adoptions)
    users, vectors = engine.user_vectors()
    return Embedding.of(data.users.of(users), vectors)
