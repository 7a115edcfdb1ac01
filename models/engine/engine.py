"""The engine as Python sees it: names in, predictions out."""

from collections.abc import Collection, Iterable

import numpy as np

from models.compute.arrays import Array, zeros
from models.engine import eviction, steps
from models.engine.adoptions import UNKNOWN, Adoptions, Profile
from models.engine.results import SCHEMA, Candidate, Outcome, Prediction, Results, Walk, moment, prediction_id
from models.engine.settings import Capacity, EngineSettings
from models.engine.state import SEGMENT, new_scratch, new_state
from models.stream.hashing import keys_of
from models.stream.lists import contents
from models.stream.names import NOBODY, Names
from models.stream.repeats import Repeats
from models.vectors.index import Generations


class Engine:
    """Learns from adoptions and predicts. What it gives depends on their order, never on how they are batched.

    >>> engine = Engine(EngineSettings())
    >>> posts = Adoptions(["dan", "ann", "bob", "cy"], ["tea", "jazz", "jazz", "jazz"], np.arange(4))
    >>> engine.take(posts).predictions[0].candidates[0].user
    'dan'
    """

    def __init__(self, settings: EngineSettings, held: Capacity | None = None) -> None:
        """`held` makes room for a saved state, which may be over a budget that has since been lowered."""
        self.settings = settings
        users, cascades, entries = map(max, settings.capacity, held or settings.capacity)
        self.state = new_state(settings, Capacity(users + SEGMENT + 1, cascades + SEGMENT + 1, entries + entries // 8))
        self.scratch = new_scratch(settings, self.state)
        self.generations = Generations(self.state.index)
        self.users, self.hashtags = Names(), Names()
        self.profiles: dict[str, Profile] = {}
        self.repeats = Repeats()
        self.suppressed: set[int] = set()
        """The keys of erased users, whose posts are ignored for good."""
        self.erasing: set[int] = set()
        """The keys of those among them who await `purge`."""
        self.watchlist: Collection[str] | None = None
        self.gives_walks = False
        self._excluded: Collection[str] = ()

    @property
    def position(self) -> int:
        """How many adoptions it has learned from."""
        return int(self.state.users.tally.posts)

    def take(self, adoptions: Adoptions) -> Results:
        adoptions = adoptions.without(self.suppressed)
        if adoptions.posts:
            adoptions = adoptions.where(self.repeats.fresh(adoptions.posts, adoptions.users, adoptions.hashtags))
        results, done = Results(), 0
        while done < len(adoptions.users):
            piece = adoptions.part(done, done + SEGMENT - self.position % SEGMENT)
            self._take_segment(piece, results)
            done += len(piece.users)
            if self.position % SEGMENT == 0:
                eviction.keep_within_budget(self)
                self.generations.advance(self.position, self.state.trainer.vectors, self._last_posts)
        if self.watchlist is not None:
            results.predictions = [made for made in results.predictions if made.hashtag in self.watchlist]
            results.outcomes = [outcome for outcome in results.outcomes if outcome.hashtag in self.watchlist]
        return results

    def warm_up(self) -> None:
        """Compile or load the kernels, and go on with any index build, before the first post has to wait for it."""
        nothing = np.zeros(0, np.int32)
        steps.take(self.state, self.scratch, nothing, nothing, np.zeros(0, np.int64))
        self.generations.resume()

    def exclude(self, users: Collection[str]) -> None:
        """Never name these users as candidates, but go on learning from them."""
        self._excluded = users
        rows = self.state.users.rows[: len(self.users.by_row)]
        rows["hidden"] = np.isin(rows["key"], list(self.erasing))
        rows["hidden"][[self.users.rows[user] for user in users if user in self.users.rows]] = True

    def erase(self, keys: Iterable[int]) -> None:
        """Hide the users with these keys at once and ignore their posts from now on. `purge` removes their data."""
        if new := set(keys) - self.suppressed:
            self.suppressed |= new
            self.erasing |= new
            rows = self.state.users.rows[: len(self.users.by_row)]
            rows["hidden"] |= np.isin(rows["key"], list(new))

    def purge(self) -> bool:
        return eviction.purge(self)

    def row_of(self, user: str) -> int:
        """The user's row, or `NOBODY` if they are unknown or erased."""
        row = self.users.rows.get(user, NOBODY)
        return NOBODY if self.state.users.rows[row].key in self.erasing else row

    def user_vectors(self) -> tuple[list[str], Array]:
        """The users who have been on a walk with another, and their vectors at unit length."""
        rows = np.flatnonzero(self.state.trainer.walked[: len(self.users.by_row)] & self.visible())
        vectors = self.state.trainer.vectors[rows, : self.settings.dimensions]
        vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
        return self.users.of(rows), vectors

    def history(self) -> tuple[list[str], list[str]]:
        """The user and hashtag of every retained first adoption."""
        adopters = self.state.cascades.adopters[: len(self.hashtags.by_row)]
        users, _ = contents(self.state.pool, adopters)
        hashtags, known = np.repeat(np.arange(len(adopters)), adopters["size"]), self.visible()[users]
        return self.users.of(users[known]), self.hashtags.of(hashtags[known])

    def visible(self) -> Array:
        """For each row, whether it holds a user who is not erased."""
        rows = self.state.users.rows[: len(self.users.by_row)]
        return (rows["posts"] > 0) & ~np.isin(rows["key"], list(self.erasing))

    def candidates(self, rows: list[int], scores: list[float], probabilities: list[float]) -> list[Candidate]:
        users = map(self.users.by_row.__getitem__, rows)
        if not self.profiles:
            return list(map(Candidate, users, scores, probabilities))
        profile = self.profiles.get
        return [
            Candidate(user, score, probability, *profile(user, UNKNOWN))
            for user, score, probability in zip(users, scores, probabilities, strict=False)
        ]

    def _last_posts(self) -> Array:
        count = len(self.users.by_row)
        return np.where(self.state.trainer.effort[:count] > 0, self.state.users.rows["position"][:count], -1)

    def _take_segment(self, piece: Adoptions, results: Results) -> None:
        users, hashtags = self._admit_users(piece.users), self._admit_hashtags(piece.hashtags)
        times, done = np.array(piece.times, np.int64), 0
        while done < len(users):
            taken = steps.take(self.state, self.scratch, users[done:], hashtags[done:], times[done:])
            self._collect(piece.part(done, done + taken), results)
            done += taken
            if not taken:  # one huge cascade can overshoot the budget between two evictions
                larger = zeros(2 * len(self.state.pool.entries), np.int64)
                larger[: self.state.pool.tally.used] = self.state.pool.entries[: self.state.pool.tally.used]
                self.state = self.state._replace(pool=self.state.pool._replace(entries=larger))

    def _admit_users(self, names: list[str]) -> Array:
        rows, new = self.users.admit(names)
        if new:
            newcomers = [self.users.by_row[row] for row in new]
            self.state.users.rows["key"][new] = keys_of(newcomers)
            self.state.users.rows["hidden"][new] = [user in self._excluded for user in newcomers]
        return rows

    def _admit_hashtags(self, names: list[str]) -> Array:
        rows, new = self.hashtags.admit(names)
        if new:
            self.assign_shard(new)
        return rows

    def assign_shard(self, rows: list[int]) -> None:
        index, count = self.settings.share
        ours = count == 1 or (keys_of([self.hashtags.by_row[row] for row in rows]) >> 1) % count == index
        self.state.cascades.rows["scored"][rows] = ours

    def _collect(self, taken: Adoptions, results: Results) -> None:
        output, horizon = self.scratch.output, int(self.settings.horizon.total_seconds())
        made = output.tally.predictions
        columns = (
            output.candidates[:made],
            *(rounded(column[:made]) for column in (output.scores, output.probabilities)),
        )
        noted = 0
        for (event, time, _, size, count), users, *numbers in zip(
            output.predictions[:made].tolist(), *(c.tolist() for c in columns), strict=True
        ):
            noted = self._note_profiles(taken, noted, event)
            hashtag, candidates = taken.hashtags[event], self.candidates(users[:count], *numbers)
            results.predictions.append(
                Prediction(SCHEMA, prediction_id(hashtag, size, time), hashtag, moment(time), size, horizon, candidates)
            )
        self._note_profiles(taken, noted, len(taken.users))
        for event, time, _, size, rank in output.outcomes[: output.tally.outcomes].tolist():
            hashtag, when = taken.hashtags[event], moment(int(taken.times[event]))
            results.outcomes.append(
                Outcome(SCHEMA, prediction_id(hashtag, size, time), hashtag, taken.users[event], rank, when)
            )
        results.grades += output.grades[: output.tally.grades].tolist()
        for event, hashtag in enumerate(taken.hashtags if self.gives_walks else ()):
            walkers = self.users.of(output.walks[event, : output.walk_lengths[event]])
            results.walks.append(
                Walk(SCHEMA, hashtag, moment(int(taken.times[event])), list(filter(self.row_of, walkers)))
            )

    def _note_profiles(self, taken: Adoptions, start: int, stop: int) -> int:
        """Profiles are noted only up to each prediction, so that none shows a handle from a later post."""
        if taken.profiles:
            pairs = zip(taken.users[start:stop], taken.profiles[start:stop], strict=True)
            self.profiles.update(pair for pair in pairs if pair[1] != UNKNOWN)
        return stop


def rounded(values: Array) -> Array:
    return values.astype(np.float64).round(5)
