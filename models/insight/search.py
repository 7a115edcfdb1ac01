"""Finding hashtags and users by name."""

from collections.abc import Iterable
from itertools import islice

from models.engine.engine import Engine
from models.insight.answers import Match, Matches, Person
from models.insight.lookup import person, size_of


def matches(engine: Engine, hashtags: Iterable[str], users: Iterable[str], limit: int) -> Matches:
    """The first `limit` of each that the engine holds."""
    cascades = filter(None, map(engine.hashtags.rows.get, hashtags))
    return Matches(
        [Match(engine.hashtags.by_row[row], size_of(engine, row)) for row in islice(cascades, limit)],
        [Person(**person(engine, row)) for row in islice(filter(None, map(engine.row_of, users)), limit)],
    )
