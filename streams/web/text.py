"""Answers as text, for the commands that put the API's questions to a saved state."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from models.engine.engine import Engine
from models.insight.answers import Forecast, NotFound, Portrait, Reasons
from streams.console import say, show
from streams.errors import UptakeError
from streams.state.folder import open_state
from streams.web.parameters import Query
from streams.wording import printable

Asked = TypeVar("Asked", bound=Query)
_REASONS = 5


def checked(kind: type[Asked], **arguments: object) -> Asked:
    """The API's limits hold in a shell too."""
    try:
        return msgspec.convert(arguments, kind)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise UptakeError(str(error).replace("`$.", "`")) from None


def answer(state: Path, question: Callable[[Engine], Forecast | Portrait], *, as_json: bool) -> None:
    try:
        found = question(open_state(state))
    except NotFound as error:
        raise UptakeError(f"in {state}, {error}") from None
    if as_json:
        print(msgspec.json.encode(found).decode())
    elif isinstance(found, Forecast):
        _print_forecast(found)
    else:
        _print_portrait(found)


def id_of(engine: Engine, name: str) -> str:
    """An id as it is, or the id behind an @handle that only one user has."""
    if engine.row_of(name) or not name.startswith("@"):
        return name
    handle = name[1:].casefold()
    owners = [user for user, (theirs, _) in engine.profiles.items() if theirs and theirs.casefold() == handle]
    owners = list(filter(engine.row_of, owners))
    if len(owners) > 1:
        raise UptakeError(printable(f"several users go by {name}; give one of their ids: {', '.join(owners[:10])}"))
    return owners[0] if owners else name


def _print_forecast(forecast: Forecast) -> None:
    if forecast.unknown:
        say(printable(f"Unknown, so left out: {', '.join(forecast.unknown)}"))
    _print(("Candidate", "Probability"), ((_name(one), f"{one.probability:.1%}") for one in forecast.candidates))
    if forecast.reasons:
        _print_reasons(forecast.reasons)


def _print_reasons(reasons: Reasons) -> None:
    _print(
        (f"Hashtag that speaks for {_name(reasons.candidate)}", "Shared adopters", "Weight"),
        ((f"#{one.hashtag}", str(one.shared), f"{one.weight:.0%}") for one in reasons.hashtags[:_REASONS]),
    )
    _print(
        ("Adopter", "Shared hashtags", "Weight"),
        ((_name(one), str(one.shared), f"{one.weight:.0%}") for one in reasons.adopters[:_REASONS] if one.shared),
    )


def _print_portrait(portrait: Portrait) -> None:
    _print(("Neighbour", "Similarity"), ((_name(one), f"{one.similarity:.3f}") for one in portrait.neighbours))
    _print(
        ("Live hashtag", "Adopters", "Probability"),
        ((f"#{one.hashtag}", f"{one.adopter_count:,}", f"{one.probability:.1%}") for one in portrait.likely),
    )


def _name(person: Any) -> str:
    return f"{person.user} (@{person.handle})" if person.handle else person.user


def _print(headings: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> None:
    show(headings, list(rows) or [("none",)])
