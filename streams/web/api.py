"""The queries. Each one's name is its path, and its annotations and docstring are its OpenAPI description."""

import inspect
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, get_type_hints

from models.engine.engine import Engine
from models.insight import answers, atlas, growth, portrait, reasons, surveys
from models.insight.cascade import describe
from models.insight.search import matches
from streams.reading.topics import fold
from streams.web import parameters
from streams.web.asker import Asker
from streams.web.status import Monitor, Status


@dataclass
class Api:
    asker: Asker
    monitor: Monitor

    async def cascades(self, query: parameters.RisingQuery) -> answers.Rising:
        """The live cascades that are gaining adopters fastest."""
        leads = await self.asker.survey(lambda engine: surveys.busy_hashtags(engine, query.window))
        return await self.asker.ask(lambda engine: growth.rising(engine, leads, query.top, query.window))

    async def cascade(self, query: parameters.CascadeQuery) -> answers.Cascade:
        """One cascade's adopters, its present candidates and its published predictions."""
        hashtag = fold(query.hashtag)
        return await self.asker.ask(lambda engine: describe(engine, hashtag, query.top, query.adopters, query.before))

    async def why(self, query: parameters.WhyQuery) -> answers.Reasons:
        """Which earlier hashtags and adopters speak for a user as a hashtag's candidate."""
        hashtag = fold(query.hashtag)
        return await self.asker.ask(lambda engine: reasons.explain(engine, hashtag, query.user, query.after))

    async def map(self, query: parameters.MapQuery) -> answers.Map:
        """A cascade's adopters and candidates in vector space."""
        hashtag = fold(query.hashtag)
        return atlas.draw(await self.asker.ask(lambda engine: atlas.sample(engine, hashtag, query.after)))

    async def predict(self, query: parameters.PredictQuery) -> answers.Forecast:
        """Who would follow any list of adopters."""
        return await self.asker.ask(lambda engine: reasons.forecast(engine, query.users, query.top, query.why))

    async def user(self, query: parameters.UserQuery) -> answers.Portrait:
        """A user's neighbours, and the live hashtags that they are likeliest to adopt."""
        return await self.asker.ask(lambda engine: portrait.portray(engine, query.user, query.top))

    async def search(self, query: parameters.SearchQuery) -> answers.Matches:
        """Hashtags and users by name. A leading # or @ keeps to one kind."""
        text = query.q.strip()
        tag, name = "" if text.startswith("@") else fold(text), "" if text.startswith("#") else text.removeprefix("@")

        def scan(engine: Engine) -> tuple[Iterable[str], Iterable[str]]:
            hashtags = surveys.hashtags_with(engine, tag, query.among) if tag else []
            users = surveys.users_with(engine, name, query.among) if name else []
            return dict.fromkeys([tag, *hashtags]), dict.fromkeys([query.q, name, *users])

        leads = await self.asker.survey(scan)
        return await self.asker.ask(lambda engine: matches(engine, *leads, query.top))

    async def status(self, query: parameters.Query) -> Status:
        """Readiness, accuracy, throughput and lag over the last two minutes."""
        return self.monitor.status()


class Route(NamedTuple):
    name: str
    method: str
    summary: str
    takes: type[parameters.Query]
    gives: type
    call: Callable[[Api, Any], Awaitable[Any]]

    @property
    def path(self) -> str:
        return f"/api/{self.name}"


def _route(call: Any, method: str = "GET") -> Route:
    hints = get_type_hints(call)
    return Route(call.__name__, method, inspect.getdoc(call) or "", hints["query"], hints["return"], call)


ROUTES = [
    *map(_route, (Api.cascades, Api.cascade, Api.why, Api.map, Api.user, Api.search, Api.status)),
    _route(Api.predict, "POST"),
]
