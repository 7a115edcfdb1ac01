"""`uptake neighbours`: who is near a user, and what they may adopt."""

from pathlib import Path

from streams.flags import AsJson


def neighbours(
    user: str,
    *,
    state: Path = Path("state"),
    top: int = 10,
    as_json: AsJson = False,
) -> None:
    """List a user's nearest users and likeliest hashtags, from a saved state. A service may be running on it.

    Parameters
    ----------
    user
        An id, or a handle after an @.
    state
        The state folder.
    top
        How many of each to list.
    as_json
        Print what GET /api/user would.
    """
    from models.insight.portrait import portray
    from streams.web.parameters import UserQuery
    from streams.web.text import answer, checked, id_of

    query = checked(UserQuery, user=user, top=top)
    answer(state, lambda engine: portray(engine, id_of(engine, query.user), query.top), as_json=as_json)
