"""What the engine does with each post."""

from models.compute.arrays import Array, Record
from models.compute.chance import below
from models.compute.compiling import entry, kernel
from models.compute.lanes import prefetch
from models.compute.selection import order
from models.engine.state import CLOSED_PER_POST, SEGMENT, Scratch, State
from models.scoring import distances, features, ledger, ranker, retrieval, votes
from models.scoring.desk import SHORTLIST, clear_desk, consider, open_desk
from models.scoring.network import forward
from models.stream import cascades, clock, users, windows
from models.stream.lists import Pool, row_of, value_of
from models.stream.names import NOBODY
from models.vectors import index, trainer

LEARNED, MIN = 0, 1
REPLAYS = 2
"""Fresh walks through earlier cascades for each adoption, in place of a batch method's epochs."""
WELL_KNOWN = 64
"""The adoptions of a user who has more than this many are replayed less and less."""
EAGER_STEPS = 80_000
"""Until the ranker has taken this many steps, it takes five for each prediction; then one for every three."""


@entry
def take(state: State, scratch: Scratch, posters: Array, hashtags: Array, times: Array) -> int:
    """Take posts in order, and return how many. It stops early if the pool or the output needs attention."""
    output, pool = scratch.output, state.pool
    output.tally.predictions = output.tally.outcomes = output.tally.grades = 0
    for event in range(len(posters)):
        user, row, time = posters[event], hashtags[event], times[event]
        if event + 2 < len(posters):
            _prefetch_rows(
                state.users, state.cascades, state.windows, state.index, posters[event + 2], hashtags[event + 2]
            )
            _prefetch_lists(state.users, state.cascades, state.windows, pool, posters[event + 1], hashtags[event + 1])
        members, cascade = state.cascades.members[row], state.cascades.rows[row]
        if output.tally.outcomes > SEGMENT or pool.tally.used + 8 * members.room + 4096 > len(pool.entries):
            return event

        adopts = not cascades.has_adopted(pool, members, state.users.rows[user].key)
        if adopts and cascade.scored and cascade.posts and state.ranker.network.tally.steps < EAGER_STEPS:
            _practise(state, scratch, row)

        if state.users.rows[user].posts == 0:
            trainer.start_vector(state.trainer, user, state.walking)
        clock.tick(state.clock, user, time)
        cascade.posts, cascade.position = cascade.posts + 1, state.users.tally.posts
        users.note_post(state.users, user, time / 1000)
        index.note_poster(state.index, user)

        if adopts:
            outcomes = output.outcomes[output.tally.outcomes :]
            output.tally.outcomes += ledger.settle(state.ledger, cascade, user, time, event, outcomes)
            _adopt(state, user, row, time / 1000)

        place = windows.insert(state.windows, pool, row, user, time / 1000)
        walk = output.walks[event]
        output.walk_lengths[event] = length = windows.walk(state.windows, pool, row, place, state.walking, walk)
        if adopts or below(state.walking, 4) == 0:  # repeat posts are subsampled: they are most of a spammer's
            trainer.train(state.trainer, walk, length, state.walking)
        for _ in range(REPLAYS if adopts else 0):
            _replay(state.trainer, state.windows, pool, state.users.rows, state.walking, output.walks[SEGMENT])

        if cascades.is_due(cascade, state.cascades.adopters[row].size, time / 1000, state.ledger.tally.horizon / 1000):
            _predict(state, scratch, row, time, event)
        grades = output.grades[output.tally.grades : output.tally.grades + CLOSED_PER_POST]
        output.tally.grades += ledger.close(state.ledger, state.clock.tally.now, state.users.tally.posts, grades)
    return len(posters)


@kernel
def _prefetch_rows(
    people: users.Users, tags: cascades.Cascades, posts: windows.Windows, near: index.Index, user: int, row: int
) -> None:
    """With millions of users, a post's time goes to waiting for memory, unless it is asked for ahead."""
    prefetch(people.rows, user)
    prefetch(people.history, user)
    prefetch(near.places, user)
    prefetch(tags.rows, row)
    prefetch(tags.adopters, row)
    prefetch(tags.members, row)
    prefetch(posts.posts, row)


@kernel
def _prefetch_lists(
    people: users.Users, tags: cascades.Cascades, posts: windows.Windows, pool: Pool, user: int, row: int
) -> None:
    for block in (people.history[user], tags.adopters[row], posts.posts[row]):
        prefetch(pool.entries, block.start + block.size)
    prefetch(
        pool.entries, tags.members[row].start + ((people.rows[user].key >> 1) & max(0, tags.members[row].room - 1))
    )


@kernel
def _adopt(state: State, user: int, row: int, now: float) -> None:
    cascade, place = state.cascades.rows[row], state.cascades.adopters[row].size
    if place:
        windows.follow_pace(state.windows.pace, now - cascade.last_adoption)
    cascades.join(state.cascades, state.pool, row, user, state.users.rows[user].key, now)
    users.note_adoption(state.users, state.pool, user, row, place)
    ranker.mark(state.ranker, cascade, user, place)
    trainer.remember(state.trainer, user, row)


@kernel
def _replay(
    learner: trainer.Trainer, posts: windows.Windows, pool: Pool, rows: Array, chance: Record, walk: Array
) -> None:
    adoption = trainer.recall(learner, chance)
    row = value_of(adoption)
    prefetch(posts.posts, row)
    if row != NOBODY and below(chance, rows[row_of(adoption)].adoptions) < WELL_KNOWN:
        place = below(chance, posts.posts[row].size)
        for back in range(0, min(place, 48), 8):
            prefetch(pool.entries, posts.posts[row].start + place - back)
        length = windows.walk(posts, pool, row, place, chance, walk)
        trainer.train(learner, walk, length, chance)


@kernel
def _practise(state: State, scratch: Scratch, row: int) -> None:
    """Now and then, make a lesson of the moment before an adoption. Queries come at such times; predictions do not."""
    cascade, adopters = state.cascades.rows[row], state.cascades.adopters[row]
    if below(state.scoring, adopters.size) == 0:
        now = clock.latest(state.clock) / 1000
        score(state, scratch, state.pool, adopters, row, cascade, now, NOBODY, ranker.LATER)
        ranker.keep(state.ranker, scratch.desk, scratch.sheet.features, row, cascade, adopters.size, now, state.scoring)


@kernel
def _predict(state: State, scratch: Scratch, row: int, time: int, event: int) -> None:
    output, cascade, adopters = scratch.output, state.cascades.rows[row], state.cascades.adopters[row]
    cascade.predicted_size, cascade.last_prediction = adopters.size, time / 1000
    at = output.tally.predictions
    output.tally.predictions += 1
    prediction, candidates = output.predictions[at], output.candidates[at]
    prediction.event, prediction.time, prediction.cascade, prediction.size = event, time, row, adopters.size

    score(state, scratch, state.pool, adopters, row, cascade, time / 1000, NOBODY, ranker.LATER)
    prediction.count = choose(state, scratch, candidates, output.scores[at], output.probabilities[at])
    if prediction.count == 0:
        return
    if ledger.has_room(state.ledger, state.scoring):
        opened = ledger.track(state.ledger, prediction, candidates, cascade, state.users)
        ledger.guess_by_frequency(opened, state.pool, state.users, state.cascades.members[row])
    # A long cascade is renewed many times, and would crowd the young ones out of the lessons.
    if cascades.is_milestone(adopters.size) or below(state.scoring, 4) == 0:
        sheet = scratch.sheet
        ranker.keep(state.ranker, scratch.desk, sheet.features, row, cascade, adopters.size, time / 1000, state.scoring)
    eager = state.ranker.network.tally.steps < EAGER_STEPS
    for _ in range(5 if eager else int(below(state.scoring, 3) == 0)):
        ranker.study(state.ranker, state.scoring)


@kernel
def score(
    state: State,
    scratch: Scratch,
    source: Pool,
    adopters: Record,
    row: int,
    cascade: Record,
    now: float,
    guest: int,
    goal: int,
) -> None:
    """Draw up a shortlist for the adopters, a list in `source`, and score it. It includes the guest, if eligible."""
    desk, sheet, pool, members = scratch.desk, scratch.sheet, state.pool, state.cascades.members[row]
    open_desk(desk, source, adopters)
    features.aim(sheet, desk, state.trainer.vectors, state.trainer.effort)
    votes.find_similar(desk, pool, state.users, state.cascades, row, adopters.size)
    votes.vote_similar(desk, pool, state.cascades, now)
    votes.vote_successors(desk, pool, state.users, state.cascades, row, now)
    consider(desk, pool, state.users.rows, members, guest)
    least = scratch.ranking == MIN
    if scratch.ranking == LEARNED:
        retrieval.shortlist_voted(desk, pool, state.users, members)
        retrieval.shortlist_neighbours(desk, pool, state.users, state.index, members)
    else:
        distances.measure_nearby(desk, sheet.directions, state.trainer, state.index, state.users, now, least)
        retrieval.shortlist_best(desk, pool, state.users, members, SHORTLIST)
    retrieval.shortlist_active(desk, pool, state.users, members)
    clear_desk(desk, source, adopters)

    network, count = state.ranker.network, desk.tally.shortlist
    features.describe(sheet, desk, state.users.rows, state.trainer.vectors, cascade, adopters.size, now)
    forward(network, network.average, sheet.features, count)
    for output in (ranker.LATER, ranker.NEXT):
        ranker.softmax(network.outputs[output], count)
    for i in range(count):
        if scratch.ranking == LEARNED:
            sheet.scores[i] = network.outputs[goal, i]
        else:
            user, seeds = desk.users[desk.shortlist[i]], sheet.directions[: desk.tally.seeds]
            sheet.scores[i] = distances.closeness(state.trainer, state.users.rows, user, seeds, now, least)


@kernel
def choose(state: State, scratch: Scratch, candidates: Array, scores: Array, probabilities: Array) -> int:
    """Write the best of the scored shortlist, best first, and return how many there are."""
    desk, sheet = scratch.desk, scratch.sheet
    count = order(sheet.scores, desk.tally.shortlist, len(candidates), sheet.ranking)
    for i in range(count):
        candidates[i], scores[i] = desk.users[desk.shortlist[sheet.ranking[i]]], sheet.scores[sheet.ranking[i]]
    ledger.estimate(state.ledger.network, sheet, state.ranker.network.outputs, count, probabilities)
    return count
