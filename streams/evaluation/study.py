"""A whole evaluation: ask the questions, collect every method's answers, and mark them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from scipy.sparse import csr_array

from models.engine.settings import EngineSettings
from models.evaluation import baselines, recipe
from models.evaluation.calibration import Calibration, calibrate
from models.evaluation.history import History
from models.evaluation.measures import Marks
from models.evaluation.questions import (
    FIRST_ADOPTERS,
    TOP,
    Answers,
    Method,
    Question,
    ask,
    ask_refitted,
    held_out_questions,
    live_questions,
    next_questions,
)
from models.stream.cascades import FIRST_PREDICTION
from streams.attributes.places import read_places
from streams.console import progress, say
from streams.errors import UptakeError
from streams.evaluation.dataset import Dataset, read_followers
from streams.evaluation.experiment import Experiment, run_experiment
from streams.evaluation.options import StudyOptions
from streams.evaluation.rehearsal import new_engine, rehearse
from streams.evaluation.rivals import read_rival
from streams.wording import counted, printable

FEW_QUESTIONS = 30
MOSTLY_DEAD = 0.8


@dataclass
class Study:
    data: Dataset
    settings: EngineSettings
    options: StudyOptions
    live: Marks
    very_next: Marks
    calibration: Calibration | None
    places: dict[int, str]
    experiment: Experiment | None = None
    notes: list[str] = field(default_factory=list)
    """What could not be measured and why, and what to read with care."""


def run_study(data: Dataset, settings: EngineSettings, options: StudyOptions, *, pictures: bool) -> Study:
    history = data.history
    if history.sizes.max() < FIRST_PREDICTION:
        raise UptakeError(
            f"too little data to evaluate: no hashtag has the {FIRST_PREDICTION} adopters that a prediction needs"
        )
    live = [question for seen in FIRST_ADOPTERS for question in live_questions(history, seen)]
    very_next = next_questions(history, options.next_steps, settings.seed)
    # A mistake in any of these files should show before the slow work starts.
    followers = read_followers(options.follows, data.users) if options.follows else None
    places = _read_places(options.places, options.place_column, data) if options.places else {}
    rivals = {name: read_rival(path, data, live) for name, path in _named(options.rival).items()}

    with progress("Predicting", len(history)) as update:
        rehearsal = rehearse(new_engine(settings), data, live, very_next, lambda rows: update(advance=rows))
    methods: dict[str, Method] = {"frequency": baselines.frequency(history), "recency": baselines.recency(history)}
    if followers is not None:
        methods["exposure"] = baselines.exposure(history, followers)
    answers = {"uptake": rehearsal.answers, **ask(methods, live + very_next)}
    if options.gensim and (live or very_next):
        answers |= _ask_recipe(history, live + very_next, settings.seed)

    calibration = calibrate(history, rehearsal.forecasts, settings.horizon // timedelta(milliseconds=1))
    study = Study(
        data, settings, options, Marks(live, answers | rivals), Marks(very_next, answers), calibration, places
    )
    if options.paper:
        _add_experiment(study, followers, pictures)
    study.notes[:0] = _notes(study)
    return study


def _ask_recipe(history: History, questions: list[Question], seed: int) -> dict[str, Answers]:
    def fit(past: History) -> dict[str, Method]:
        say(f"Training the paper's recipe on the first {counted(len(past), 'adoption')}")
        return recipe.train(past, recipe.DIMENSIONS[0], seed).methods("paper")

    return ask_refitted(fit, history, questions)


def _add_experiment(study: Study, followers: csr_array | None, pictures: bool) -> None:
    history, least, seed = study.data.history, study.options.least_adopters, study.settings.seed
    held_out, questions = held_out_questions(history, least, seed)
    if not questions:
        study.notes.append(
            f"The paper's experiment was not run: no held-out hashtag has {least:,} adopters (the largest has "
            f"{history.sizes[held_out].max(initial=0):,}). --least-adopters can go down to 20."
        )
        return
    training = history.where(~held_out[history.hashtags])
    study.experiment = run_experiment(study.data, training, questions, followers, study.settings, say)
    if followers is None:
        study.notes.append("The paper's neighbourhood studies need --follows.")
    elif not study.experiment.comparison:
        study.notes.append("The neighbourhood studies were not run: no user with a vector follows another.")
    if pictures:
        say("Drawing the t-SNE pictures")
        study.experiment.draw(list(study.places), seed)
        if not study.experiment.map:
            study.notes.append("There are no t-SNE pictures: too few users post often enough to get a vector.")


def _notes(study: Study) -> Iterator[str]:
    history = study.data.history
    if missing := [seen for seen in FIRST_ADOPTERS if seen not in study.live.seen]:
        yield (
            f"No live figure at {missing[0]} first adopters or more: that needs a hashtag with {missing[0] + TOP} "
            f"adopters, and the largest has {history.sizes.max():,}."
        )
    if 0 < (count := int((study.live.seen == FIRST_ADOPTERS[0]).sum())) < FEW_QUESTIONS:
        yield f"The live figure at {FIRST_ADOPTERS[0]} first adopters rests on only {counted(count, 'question')}."
    for name, marks in (("live", study.live), ("next-adopter", study.very_next)):
        for method, answered in marks.answered.items():
            if not answered.all():
                yield (
                    f"{method} left {(~answered).sum():,} of {counted(len(answered), name + ' question')} "
                    "unanswered; they count as misses."
                )
    if not study.calibration:
        span = timedelta(seconds=int(history.times[-1] - history.times[0]) // 1000)
        yield (
            f"No calibration: no prediction's horizon ({study.settings.horizon}) ends within the data, which spans "
            f"{span}. Try a shorter --horizon."
        )
    elif (died := study.calibration.overall.died) > MOSTLY_DEAD:
        yield f"After {died:.0%} of predictions nobody adopted within the horizon. A longer --horizon may suit better."
    if study.options.next_steps and not study.very_next.questions:
        yield "No next-adopter figures: they need a hashtag with 2 to 500 adopters."


def _named(paths: Sequence[Path]) -> dict[str, Path]:
    alike = len({path.name for path in paths}) < len(set(paths))
    return {printable(f"rival {path if alike else path.name}"): path for path in paths}


def _read_places(path: Path, column: str | None, data: Dataset) -> dict[int, str]:
    numbers = data.users.numbers
    if places := {numbers[user]: place for user, place in read_places(path, column).items() if user in numbers}:
        return places
    raise UptakeError(printable(f"{path} places none of the posts' users, whose ids look like {data.users.names[0]}"))
