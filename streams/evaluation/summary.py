"""A study as data: its figures, which are `report.json`, and a row for each question."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
import polars as pl

from models.engine.results import moment
from models.engine.settings import EngineSettings
from models.evaluation.calibration import Calibration
from models.evaluation.measures import Marks, NextAdopter, Precision
from models.evaluation.neighbourhoods import Neighbourhood
from streams.evaluation.study import Study

SCHEMA = 1


@dataclass(frozen=True)
class Extent:
    adoptions: int
    users: int
    hashtags: int
    start: datetime
    end: datetime


@dataclass(frozen=True)
class Figures:
    schema: int
    data: Extent
    settings: EngineSettings
    notes: list[str]
    live: list[Precision]
    all_predictions: Calibration | None
    next_adopter: list[NextAdopter]
    held_out: list[Precision]
    neighbourhoods: list[Neighbourhood]


def figures_of(study: Study) -> Figures:
    history, experiment = study.data.history, study.experiment
    start, end = (moment(int(time)) for time in history.times[[0, -1]])
    return Figures(
        schema=SCHEMA,
        data=Extent(len(history), history.user_count, history.hashtag_count, start, end),
        settings=study.settings,
        notes=study.notes,
        live=study.live.precisions(),
        all_predictions=study.calibration,
        next_adopter=study.very_next.next_adopters(),
        held_out=experiment.marks.precisions() if experiment else [],
        neighbourhoods=experiment.comparison.summary() if experiment and experiment.comparison else [],
    )


def question_rows(study: Study, marks: Marks, *, ranks: bool = False) -> pl.DataFrame:
    """Each method's column holds its hits among ten or, with `ranks`, the rank of the right answer (0 if missed)."""
    history = study.data.history
    times = history.times[history.row_at(marks.hashtags, marks.seen)].astype(np.int64)
    return pl.DataFrame(
        {
            "hashtag": study.data.hashtags.series.gather(marks.hashtags),
            "time": pl.Series(times).cast(pl.Datetime("ms")).dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
            "first_adopters": marks.seen,
            "later_adopters": history.sizes[marks.hashtags] - marks.seen,
            **{method: marks.ranks(method) if ranks else marks.hits(method) for method in marks.right},
        }
    )
