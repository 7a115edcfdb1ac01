"""An engine as named arrays and plain data, and back."""

import dataclasses
from collections.abc import Mapping

import msgspec
import numpy as np

from models.compute.arrays import Array
from models.engine.engine import Engine, Profile
from models.engine.settings import Capacity, EngineSettings
from models.engine.state import leaves, per_cascade, per_user
from models.stream.names import Names

FIXED = ("dimensions", "walk_length", "tau", "seed")
"""What was learned under one value of these settings cannot go on under another."""
LEDGER = ("top", "horizon", "ranking", "most_open")
"""A change to one of these drops the open predictions and starts the calibration afresh."""


class Facts(msgspec.Struct):
    """All that is not an array."""

    settings: EngineSettings
    users: list[str]
    hashtags: list[str]
    profiles: dict[str, Profile]
    suppressed: set[int]
    erasing: set[int]


def snapshot(engine: Engine) -> tuple[Facts, dict[str, Array]]:
    """Views of the engine, not copies, cut to the rows in use."""
    state = engine.state
    in_use = [
        (per_user(state), len(engine.users.by_row)),
        (per_cascade(state), len(engine.hashtags.by_row)),
        ([state.pool.entries], state.pool.tally.used),
        ([state.trainer.adoptions], state.trainer.tally.adoptions),
        ([state.index.neighbours], state.index.tally.users + 1),
        (list(state.ranker[1:-1]), state.ranker.tally.lessons),
        (list(state.ledger[1:-1]), state.ledger.tally.opened),
    ]
    rows = {id(array): count for arrays, count in in_use for array in arrays}
    arrays = {name: leaf[: rows[id(leaf)]] if id(leaf) in rows else np.asarray(leaf) for name, leaf in leaves(state)}
    build = engine.generations
    arrays |= {"build.members": build.members, "build.snapshot": build.snapshot, "build.found": build.kept()}
    arrays["repeats.tally"] = np.asarray(engine.repeats.tally)
    arrays["repeats.sets"] = engine.repeats.sets[: 2 if engine.repeats.tally.added else 0]
    names = engine.users.by_row, engine.hashtags.by_row
    return Facts(engine.settings, *names, engine.profiles, engine.suppressed, engine.erasing), arrays


def differing(saved: EngineSettings, wanted: EngineSettings, names: tuple[str, ...]) -> list[str]:
    return [name for name in names if getattr(saved, name) != getattr(wanted, name)]


def restore(facts: Facts, arrays: Mapping[str, Array], settings: EngineSettings) -> Engine:
    """`settings` must agree with the saved ones on `FIXED`."""
    saved = facts.settings
    indexed = max(settings.indexed_users, int(arrays["index.tally"]["users"]), len(arrays["build.members"]))
    held = Capacity(len(facts.users), len(facts.hashtags), int(arrays["pool.tally"]["used"]))
    most_open = settings.open_predictions or saved.most_open
    settings = dataclasses.replace(settings, indexed_users=indexed, open_predictions=most_open)
    engine = Engine(settings, held)
    keeps_ledger = not differing(saved, settings, LEDGER)
    repeats = {"repeats.tally": engine.repeats.tally, "repeats.sets": engine.repeats.sets}
    for name, leaf in [*leaves(engine.state), *repeats.items()]:
        if keeps_ledger or not name.startswith("ledger."):
            values = arrays[name]
            if values.ndim:
                leaf[: len(values)] = values
            else:
                for field in values.dtype.names or ():
                    leaf[field] = values[field]
    if not keeps_ledger:
        engine.state.cascades.rows["last_open"][: held.cascades] = 0
    engine.users, engine.hashtags = Names(facts.users), Names(facts.hashtags)
    engine.profiles, engine.suppressed, engine.erasing = facts.profiles, facts.suppressed, facts.erasing
    build = engine.generations
    build.members, build.snapshot = arrays["build.members"], arrays["build.snapshot"]
    build.found = arrays.get("build.found", build.found)  # format 1 has none, and builds again
    if saved.shard != settings.shard:
        engine.assign_shard(list(engine.hashtags.rows.values()))
    return engine
