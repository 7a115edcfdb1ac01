"""Every array that the engine's kernels work in."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from models.compute.arrays import Array, Record, fields, record, zeros
from models.compute.chance import new_chance
from models.engine.settings import RANKINGS, Capacity, EngineSettings
from models.scoring.desk import Desk, new_desk
from models.scoring.features import Sheet, new_sheet
from models.scoring.ledger import LONGEST_CHAIN, OUTCOME, Ledger, new_ledger
from models.scoring.ranker import Ranker, new_ranker
from models.stream.cascades import Cascades, new_cascades
from models.stream.clock import Clock, new_clock
from models.stream.lists import Pool, new_pool
from models.stream.users import Users, new_users
from models.stream.windows import Windows, new_windows
from models.vectors.index import Index, new_index
from models.vectors.trainer import Trainer, new_trainer

SEGMENT = 2048
"""Evictions and index swaps happen only at multiples of this position, so batch sizes cannot move them."""
CLOSED_PER_POST = 4

PREDICTION = fields(event=np.int64, time=np.int64, cascade=np.int32, size=np.int32, count=np.int32)


class Output(NamedTuple):
    """What one call of the kernel gave."""

    predictions: Array
    candidates: Array
    scores: Array
    probabilities: Array
    outcomes: Array
    grades: Array
    walks: Array  # one per post, then one for replayed walks
    walk_lengths: Array
    tally: Record


class State(NamedTuple):
    pool: Pool
    clock: Clock
    users: Users
    cascades: Cascades
    windows: Windows
    trainer: Trainer
    index: Index  # type: ignore[assignment]
    ranker: Ranker
    ledger: Ledger
    # Scoring has its own chance, so that every shard learns the same vectors.
    walking: Record
    scoring: Record


class Scratch(NamedTuple):
    """What a checkpoint leaves out."""

    desk: Desk
    sheet: Sheet
    output: Output
    ranking: int


def new_state(settings: EngineSettings, room: Capacity) -> State:
    return State(
        pool=new_pool(room.entries),
        clock=new_clock(),
        users=new_users(room.users),
        cascades=new_cascades(room.cascades),
        windows=new_windows(room.cascades, (settings.tau and settings.tau.total_seconds()) or None),
        trainer=new_trainer(room.users, settings.dimensions, settings.walk_length),
        index=new_index(room.users, settings.indexed_users),
        ranker=new_ranker(settings.seed),
        ledger=new_ledger(settings.most_open, settings.top, settings.horizon.total_seconds(), settings.seed),
        walking=new_chance(settings.seed),
        scoring=new_chance(~settings.seed),
    )


def new_scratch(settings: EngineSettings, state: State) -> Scratch:
    output = Output(
        predictions=zeros(SEGMENT, PREDICTION),
        candidates=zeros((SEGMENT, settings.top), np.int32),
        scores=zeros((SEGMENT, settings.top)),
        probabilities=zeros((SEGMENT, settings.top)),
        outcomes=zeros(SEGMENT + LONGEST_CHAIN, OUTCOME),
        grades=zeros((SEGMENT * CLOSED_PER_POST, 2), np.int32),
        walks=zeros((SEGMENT + 1, settings.walk_length), np.int32),
        walk_lengths=zeros(SEGMENT, np.int32),
        tally=record(predictions=0, outcomes=0, grades=0),
    )
    desk = new_desk(len(state.users.rows), len(state.cascades.rows))
    return Scratch(desk, new_sheet(state.trainer.vectors.shape[1]), output, RANKINGS.index(settings.ranking))


def per_user(state: State) -> list[Array]:
    users, trainer = state.users, state.trainer
    return [users.rows, users.history, trainer.vectors, trainer.effort, trainer.walked, state.index.places]


def per_cascade(state: State) -> list[Array]:
    return [*state.cascades, state.windows.posts]


def leaves(part: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each array and record, under a name such as `ranker.network.weights`."""
    if isinstance(part, tuple):
        for name, child in part._asdict().items():  # type: ignore[attr-defined]
            yield from leaves(child, f"{path}.{name}" if path else name)
    else:
        yield path, part
