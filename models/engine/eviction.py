"""Removing users and cascades, to stay within the memory budget or to erase someone.

Rows leave in batches, and one sweep points every reference to them at nobody. So kernels need no checks, and a row that
is used again can never answer for its previous owner.
"""

from typing import TYPE_CHECKING

import numpy as np

from models.compute.arrays import Array
from models.compute.compiling import entry
from models.engine.state import State, per_cascade, per_user
from models.stream.hashing import ERASED
from models.stream.lists import ROW_BITS, ROW_MASK, Pool, blank, compact
from models.stream.names import NOBODY

if TYPE_CHECKING:
    from models.engine.engine import Engine

KEPT = 0.875
"""The share of a budget that is still in use after an eviction."""


def keep_within_budget(engine: "Engine") -> None:
    """Evict the least recently active users and cascades, if either or their history is over its budget."""
    state, budget = engine.state, engine.settings.capacity
    crowded = state.pool.tally.used > budget.entries
    if not crowded and len(engine.users) <= budget.users and len(engine.hashtags) <= budget.cascades:
        return
    users, cascades = state.users.rows[: len(engine.users.by_row)], state.cascades.rows[: len(engine.hashtags.by_row)]
    gone_users, gone_cascades = np.zeros(len(users), bool), np.zeros(len(cascades), bool)
    if len(engine.users) > budget.users:
        gone_users |= _stalest(users, users["posts"] > 0, KEPT * budget.users)
    if len(engine.hashtags) > budget.cascades:
        gone_cascades |= _stalest(cascades, cascades["posts"] > 0, KEPT * budget.cascades)
    if crowded:
        # Half the pool is left free, since lists move to new blocks as they grow.
        sizes = np.sum([blocks["room"][: len(cascades)] for blocks in _blocks(state)[1:]], axis=0)
        gone_cascades |= _stalest(cascades, sizes, 0.4 * budget.entries)
        gone_users |= _stalest(users, state.users.history["room"][: len(users)], 0.25 * budget.entries)
    engine.generations.drop(gone_users, erase=False)  # a restart must build from the same snapshot
    _remove(engine, gone_users, gone_cascades)


def purge(engine: "Engine") -> bool:
    """Remove every trace of the erased users but their keys in `suppressed`, and say whether there was any."""
    keys, state = np.array(sorted(engine.erasing), np.int64), engine.state
    engine.erasing.clear()
    adoptions = _forget_members(state.pool, state.cascades.members[: len(engine.hashtags.by_row)], keys)
    gone = np.isin(state.users.rows["key"][: len(engine.users.by_row)], keys)
    if not adoptions and not gone.any():
        return False
    engine.generations.drop(gone, erase=True)
    _remove(engine, gone, np.zeros(len(engine.hashtags.by_row), bool))
    for scratch in (state.trainer.gathered, state.trainer.gradients):
        scratch[:] = 0
    return True


def _stalest(rows: Array, sizes: Array, kept: float) -> Array:
    """Which rows must go so that the sizes of the most recently active sum to no more than `kept`."""
    newest_first = np.argsort(-rows["position"], kind="stable")
    gone = np.zeros(len(rows), bool)
    gone[newest_first[1:]] = sizes[newest_first].cumsum()[1:] > kept
    return gone & (rows["posts"] > 0)


def _blocks(state: State) -> list[Array]:
    return [state.users.history, state.cascades.adopters, state.windows.posts, state.cascades.members]


def _remove(engine: "Engine", gone_users: Array, gone_cascades: Array) -> None:
    state = engine.state
    state.index.neighbours[state.index.places[: len(gone_users)][gone_users]] = NOBODY
    for user in engine.users.of(np.flatnonzero(gone_users)):
        engine.profiles.pop(user, None)
    for names, tables, gone in (
        (engine.users, per_user(state), gone_users),
        (engine.hashtags, per_cascade(state), gone_cascades),
    ):
        names.release(np.flatnonzero(gone).tolist())
        for table in tables:
            table[: len(gone)][gone] = 0

    history, *others = _blocks(state)
    history, (adopters, posts, members) = (
        history[: len(gone_users)],
        (blocks[: len(gone_cascades)] for blocks in others),
    )
    compact(state.pool, history, adopters, posts, members)
    for blocks, gone in ((history, gone_cascades), (adopters, gone_users), (posts, gone_users)):
        if gone.any():
            blank(state.pool, blocks, gone)

    lessons, opened = state.ranker.tally.lessons, state.ledger.tally.opened
    ledger, index = state.ledger, state.index
    for rows in (
        *(state.users.recent, state.users.boards, index.neighbours[: index.tally.users + 1], index.newcomers),
        *(state.ranker.users[:lessons], ledger.users[:opened], ledger.open["baseline"][:opened]),
    ):
        rows[gone_users[rows]] = NOBODY
    tracked = ledger.open["cascade"][:opened]
    tracked[gone_cascades[tracked]] = NOBODY
    adoptions = state.trainer.adoptions[: state.trainer.tally.adoptions]
    adoptions[gone_users[adoptions & ROW_MASK] | gone_cascades[adoptions >> ROW_BITS]] = NOBODY


@entry
def _forget_members(pool: Pool, sets: Array, keys: Array) -> int:
    """Overwrite these sorted keys in the cascades' sets, and return how many times."""
    found = 0
    for members in sets:
        for at in range(members.start, members.start + members.room):
            low, high = 0, len(keys) if pool.entries[at] & 1 else 0
            while low < high:
                middle = (low + high) // 2
                low, high = (middle + 1, high) if keys[middle] < pool.entries[at] else (low, middle)
            if low < len(keys) and keys[low] == pool.entries[at]:
                pool.entries[at] = ERASED
                found += 1
    return found
