"""`uptake predict`: who would follow a list of adopters."""

from pathlib import Path

from streams.errors import UptakeError
from streams.flags import AsJson


def predict(
    *users: str,
    state: Path = Path("state"),
    top: int = 10,
    why: str | None = None,
    as_json: AsJson = False,
) -> None:
    """Predict who follows a list of adopters, from a saved state. A service may be running on it.

    Parameters
    ----------
    users
        The adopters of a new hashtag, in order: ids, or handles after an @.
    state
        The state folder.
    top
        How many candidates to list.
    why
        Also give the reasons for this user.
    as_json
        Print what POST /api/predict would.
    """
    from models.engine.engine import Engine
    from models.insight.answers import Forecast, NotFound
    from models.insight.reasons import forecast
    from streams.web.parameters import PredictQuery
    from streams.web.text import answer, checked, id_of

    if not users:
        raise UptakeError("name at least one adopter")
    query = checked(PredictQuery, users=users, top=top, why=why)

    def question(engine: Engine) -> Forecast:
        adopters = [id_of(engine, user) for user in query.users]
        if not any(map(engine.row_of, adopters)):
            raise NotFound("none of these users is known")
        return forecast(engine, adopters, query.top, query.why and id_of(engine, query.why))

    answer(state, question, as_json=as_json)
