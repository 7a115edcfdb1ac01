"""Earlier cascades that share adopters with this one vote for their other adopters.

There are sixteen kinds of vote, one per lane, so casting them all costs one addition. The ranker learns which count.
Every loop has a fixed bound, so a prediction costs the same however long the history grows.
"""

import numpy as np

from models.compute.algebra import f32
from models.compute.arrays import Record
from models.compute.compiling import kernel
from models.compute.lanes import load, multiply_add, prefetch, spread, store
from models.compute.selection import select
from models.scoring.desk import SIMILAR, Desk, slot_of
from models.stream.cascades import Cascades
from models.stream.lists import Pool, row_of, value_of
from models.stream.names import NOBODY
from models.stream.users import DAY, HISTORY, Users

VOTED = 96
"""How many of its adopters a similar cascade votes for: those who came at about the seeds' place."""
LEADS, LEAD_HISTORY = 4, 40
"""How many of the latest seeds are followed into how many of their latest cascades, to see who came right after."""

# The kinds of vote. With o shared seeds and n adopters, a cascade's closeness is o²/n.
MANY, CLOSE, CLOSER, OVERLAPPING = 0, 1, 2, 3  # 1, closeness, closeness², o⁴
EARLY, LATEST, RARE, FRESH = 4, 5, 6, 7  # seeds count more if early in both, new here, seldom active, or lately there
RECENT, ONGOING, YOUNG = 8, 9, 10  # the cascade gained an adopter lately, very lately, or began lately
AFTERWARDS, NEARBY = 11, 12  # only for those who came after the seeds, or within a few places of them
SUCCESSOR, ADJACENT, DUE = 13, 14, 15  # next after a lead, near one, or as long after one as it has been now

# The columns of `Desk.shared`, besides EARLY, LATEST, RARE and FRESH.
OVERLAP, PLACE = 0, 1
# The rows of `Desk.ballots`: what a cascade gives its adopters, by where they came, and the sum of all ballots.
BEFORE, JUST_BEFORE, JUST_AFTER, AFTER, TOTAL = range(5)


@kernel
def find_similar(desk: Desk, pool: Pool, users: Users, cascades: Cascades, cascade: int, size: int) -> None:
    """Pick the other cascades that share the most seeds for their size."""
    slots, shared, entries, others, terms = desk.cascade_slots, desk.shared, pool.entries, desk.cascades, desk.ballots
    for seed in desk.seeds[: desk.tally.seeds]:
        prefetch(entries, users.history[seed].start + users.history[seed].size - 1)
    for seed in desk.seeds[: desk.tally.seeds]:
        history = users.history[seed]
        for back in range(1, min(history.size, HISTORY) + 1):
            prefetch(slots, row_of(entries[history.start + history.size - back]))
    # An entry adds the first row of `terms` to its cascade's sums, and a multiple of each other row.
    terms[:] = 0
    terms[0, OVERLAP] = terms[1, PLACE] = terms[2, EARLY] = terms[3, FRESH] = 1
    of_place, of_early, of_fresh = load(terms, 1, 0), load(terms, 2, 0), load(terms, 3, 0)
    count = 1
    for seed in range(desk.tally.seeds):
        history = users.history[desk.seeds[seed]]
        terms[0, LATEST], terms[0, RARE] = 0.6**seed, 1 / np.sqrt(users.rows[desk.seeds[seed]].adoptions + 1)
        of_seed, newest = load(terms, 0, 0), history.start + history.size - 1
        for back in range(min(history.size, HISTORY)):
            other, place = row_of(entries[newest - back]), value_of(entries[newest - back])
            # Whether the cascade is new is too random for a branch, so the next slot is always made ready.
            is_new = slots[other] == 0
            slot = slots[other] = slots[other] + is_new * count
            others[count] = other
            prefetch(cascades.adopters, other)
            store(shared, count, 0, spread(0))
            count += is_new
            sums = multiply_add(of_seed, spread(1), load(shared, slot, 0))
            sums = multiply_add(of_place, spread(place), sums)
            sums = multiply_add(of_early, spread(f32(2) / f32(2 + max(place, size - 1 - seed))), sums)
            store(shared, slot, 0, multiply_add(of_fresh, spread(f32(8) / f32(8 + back)), sums))
    desk.merits[0] = 0
    for slot in range(1, count):
        other = others[slot]
        slots[other] = 0
        adopters, overlap = f32(cascades.adopters[other].size), shared[slot, OVERLAP]
        merit = overlap * (f32(0.3) * overlap + shared[slot, FRESH]) / np.sqrt(adopters + f32(4))
        desk.merits[slot] = merit * f32((adopters > overlap) & (other != cascade))
    desk.tally.similar = select(desk.merits, count, SIMILAR, desk.similar)
    for slot in desk.similar[: desk.tally.similar]:
        prefetch(cascades.rows, desk.cascades[slot])
        adopters = cascades.adopters[desk.cascades[slot]]
        first = _first_voted(desk, slot, adopters.size)
        for at in range(first, min(adopters.size, first + VOTED), 8):
            prefetch(entries, adopters.start + at)


@kernel
def _usual_place(desk: Desk, slot: int) -> int:
    return int(desk.shared[slot, PLACE] / desk.shared[slot, OVERLAP])


@kernel
def _first_voted(desk: Desk, slot: int, size: int) -> int:
    return max(0, min(_usual_place(desk, slot) - VOTED // 3, size - VOTED))


@kernel
def vote_similar(desk: Desk, pool: Pool, cascades: Cascades, now: float) -> None:
    store(desk.ballots, TOTAL, 0, spread(1e-9))
    for slot in desk.similar[: desk.tally.similar]:
        adopters = cascades.adopters[desk.cascades[slot]]
        first = _first_voted(desk, slot, adopters.size)
        for at in range(first, min(adopters.size, first + VOTED)):
            prefetch(desk.user_slots, row_of(pool.entries[adopters.start + at]))
    for slot in desk.similar[: desk.tally.similar]:
        adopters = cascades.adopters[desk.cascades[slot]]
        _fill_ballots(desk, slot, cascades.rows[desk.cascades[slot]], f32(adopters.size), now)
        place, at = _usual_place(desk, slot), _first_voted(desk, slot, adopters.size)
        last = min(adopters.size, at + VOTED)
        for kind, end in enumerate((place - 6, place, place + 8, last)):
            ballot = load(desk.ballots, kind, 0)
            while at < min(end, last):
                voted = slot_of(desk, row_of(pool.entries[adopters.start + at]))
                store(desk.votes, voted, 0, multiply_add(ballot, spread(1), load(desk.votes, voted, 0)))
                at += 1


@kernel
def _fill_ballots(desk: Desk, slot: int, other: Record, size: float, now: float) -> None:
    ballots, ballot, shared = desk.ballots, desk.ballots[JUST_AFTER], desk.shared[slot]
    overlap, idle = shared[OVERLAP], f32(abs(now - other.last_adoption) / DAY)
    close = overlap * overlap / size
    ballot[MANY] = 1
    ballot[CLOSE] = ballot[NEARBY] = close
    ballot[CLOSER] = close**2
    ballot[OVERLAPPING] = overlap**4
    ballot[EARLY] = shared[EARLY] ** 3
    ballot[LATEST] = shared[LATEST] ** 2 / np.sqrt(size)
    ballot[RARE] = shared[RARE] ** 2 / np.sqrt(size)
    ballot[FRESH] = shared[FRESH] ** 2 / size
    ballot[RECENT] = close * overlap / (f32(0.1) + idle)
    ballot[ONGOING] = overlap * overlap / (f32(0.01) + idle)
    ballot[YOUNG] = close * overlap / (f32(10) + f32(abs(now - other.started) / DAY))
    ballot[AFTERWARDS] = close * overlap
    values = load(ballots, JUST_AFTER, 0)
    for kind in range(TOTAL):
        store(ballots, kind, 0, values)
    store(ballots, TOTAL, 0, multiply_add(values, spread(1), load(ballots, TOTAL, 0)))
    ballots[BEFORE, AFTERWARDS] = ballots[JUST_BEFORE, AFTERWARDS] = 0
    ballots[BEFORE, NEARBY] = ballots[AFTER, NEARBY] = 0


@kernel
def vote_successors(desk: Desk, pool: Pool, users: Users, cascades: Cascades, cascade: int, now: float) -> None:
    """Vote for whoever came next to the latest seeds in their other cascades."""
    entries = pool.entries
    for lead in range(min(desk.tally.seeds, LEADS)):
        history, own = users.history[desk.seeds[lead]], cascades.adopters[cascade]
        end = history.start + history.size
        elapsed = int(now) - value_of(entries[own.start + own.size - 1 - lead]) if lead < own.size else 0
        slack = f32(10 + 0.2 * abs(elapsed))
        for packed in entries[max(history.start, end - LEAD_HISTORY) : end]:
            prefetch(entries, cascades.adopters[row_of(packed)].start + value_of(packed))
        for back in range(min(history.size, LEAD_HISTORY)):
            other, place = row_of(entries[end - 1 - back]), value_of(entries[end - 1 - back])
            if other == cascade or other == NOBODY:  # noqa: SIM109
                continue
            adopters = cascades.adopters[other]
            due = value_of(entries[adopters.start + place]) + elapsed
            weight = f32(8) / f32((1 + lead) * (8 + back))
            first = weight / f32(1 + lead)
            for at in range(max(0, place - 2), min(adopters.size, place + 8)):
                neighbour = entries[adopters.start + at]
                voted = slot_of(desk, row_of(neighbour))
                if at > place and voted:
                    desk.votes[voted, SUCCESSOR] += first
                    first *= f32(0.2)
                desk.votes[voted, ADJACENT] += weight / f32(at - place if at > place else 1 + place - at)
                desk.votes[voted, DUE] += weight * slack / (slack + f32(abs(value_of(neighbour) - due)))
            for kind in (SUCCESSOR, ADJACENT, DUE):
                desk.ballots[TOTAL, kind] += weight
