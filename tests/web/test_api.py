import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from itertools import islice
from types import SimpleNamespace

import jsonschema
import openapi_spec_validator
import pytest
from hypothesis import given
from hypothesis import strategies as st

from streams.errors import UptakeError
from streams.service.metrics import new_registry
from streams.web import asker
from streams.web.api import ROUTES
from streams.web.server import LARGEST_BODY
from streams.web.status import Monitor
from tests.web.helpers import MARKUP_HANDLE, MARKUP_HASHTAG, MARKUP_USER, Held, new_engine, served, with_markup


def test_every_answer_fits_the_openapi_description(client):
    description = client.send("/api/openapi.json").json
    openapi_spec_validator.validate(description)
    hashtag = client.ask("cascades").json["cascades"][0]["hashtag"]
    user = client.ask("cascade", hashtag=hashtag).json["candidates"][0]["user"]
    values = {"hashtag": hashtag, "user": user, "q": "a"}
    for route in ROUTES:
        operation = description["paths"][route.path][route.method.lower()]
        needed = {one["name"]: values[one["name"]] for one in operation.get("parameters", []) if one["required"]}
        reply = client.ask(route.name, **({"users": [user], "why": user} if route.method == "POST" else needed))
        schema = operation["responses"]["200"]["content"]["application/json"]["schema"]
        assert reply.status == 200
        jsonschema.validate(reply.json, schema | {"components": description["components"]})


def test_a_prediction_for_any_users_leaves_them_out_and_names_the_unknown(client, engine):
    users = engine.users.by_row[1:4]
    found = client.ask("predict", users=[*users, "nobody"], top=25).json
    assert found["unknown"] == ["nobody"]
    assert len({one["user"] for one in found["candidates"]} - set(users)) == 25


def test_search_finds_hashtags_ids_and_handles_and_names_stay_text():
    with served(Held(with_markup())) as client:

        def found(q, **more):
            reply = client.ask("search", q=q, top=2, **more).json
            return [one["hashtag"] for one in reply["hashtags"]], [one["user"] for one in reply["users"]]

        assert found("#ＥARLIER1") == (["earlier1", "earlier11"], [])
        assert found("onerror") == ([MARKUP_HASHTAG], [])
        assert found("@" + MARKUP_HANDLE.upper()) == found(MARKUP_USER) == ([], [MARKUP_USER])
        assert found("earlier", among=2) == (["earlier11"], [])
        assert found("earlier3", among=0) == (["earlier3"], [])
        assert found(".*") == found("#") == ([], [])
        reply = client.ask("cascade", hashtag="#" + MARKUP_HASHTAG.upper())
        assert reply.json["candidates"][0]["handle"] == MARKUP_HANDLE
        assert (reply.headers["Content-Type"], reply.headers["X-Content-Type-Options"]) == (
            "application/json",
            "nosniff",
        )


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("/api/cascade", None, 400, "hashtag"),
        ("/api/cascade?hashtag=never", None, 404, "never"),
        ("/api/cascade?hashtag=%ff%00", None, 404, "hashtag"),
        ("/api/cascades?top=101", None, 400, "100"),
        ("/api/cascades?top=many", None, 400, "top"),
        ("/api/cascades?tpo=1", None, 400, "tpo"),
        ("/api/user?user=nobody", None, 404, "nobody"),
        ("/api/user?user=" + "x" * 3000, None, 400, "2048"),
        ("/api/nothing", None, 404, "openapi.json"),
        ("/api/predict", None, 405, "method"),
        ("/api/predict", b"{", 400, "truncated"),
        ("/api/predict", b'{"users": ["\xff"]}', 400, "UTF-8"),
        ("/api/predict", b'{"users": []}', 400, "users"),
        ("/api/predict", b'{"users": [%s"a"]}' % (b'"a",' * 512), 400, "512"),
        ("/api/predict", b" " * (LARGEST_BODY + 1), 413, "bytes"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_requests_are_told_what_is_wrong(client, path, body, status, words):
    reply = client.send(path, body)
    assert reply.status == status
    assert words in reply.json["error"]


@given(st.data(), st.sampled_from(ROUTES))
def test_no_parameters_make_a_query_fail(client, engine, data, route):
    known = st.sampled_from([engine.users.by_row[1], engine.hashtags.by_row[1], "1", "3"])
    values = known | st.text() | st.integers() | st.lists(known)
    parameters = data.draw(st.fixed_dictionaries({}, optional=dict.fromkeys(route.takes.__struct_fields__, values)))
    assert client.ask(route.name, **parameters).status in (200, 400, 404)


def test_an_empty_engine_gives_empty_answers():
    with served(Held(new_engine())) as client:
        assert client.ask("cascades").json["cascades"] == []
        assert client.ask("search", q="a").json == {"hashtags": [], "users": []}
        assert client.ask("predict", users=["ann"]).json["candidates"] == []


def test_a_process_without_an_engine_says_so():
    class Intake(Held):
        async def ask(self, question):
            raise UptakeError("this process has no engine")

    backend = Intake(None)
    backend.registry = new_registry()
    with served(backend) as client:
        reply = client.ask("cascades")
        assert (reply.status, reply.json) == (503, {"error": "this process has no engine"})
        assert client.ask("status").status == 200


def test_queries_past_the_limit_are_refused_while_the_rest_wait(monkeypatch):
    monkeypatch.setattr(asker, "PATIENCE", 60)
    backend, extra = Held(new_engine()), 3
    with served(backend) as client, ThreadPoolExecutor(asker.MOST_WAITING + extra) as pool:
        backend.pause = threading.Event()
        replies = as_completed([pool.submit(client.ask, "cascades") for _ in range(asker.MOST_WAITING + extra)])
        refused = [reply.result() for reply in islice(replies, extra)]
        assert client.ask("status").status == client.send("/healthz").status == 200
        backend.pause.set()
        assert {(reply.status, reply.headers["Retry-After"]) for reply in refused} == {(429, "1")}
        assert {reply.result().status for reply in replies} == {200}


def test_a_query_gives_up_on_an_engine_that_never_pauses(monkeypatch):
    monkeypatch.setattr(asker, "PATIENCE", 0.05)
    backend = Held(new_engine())
    backend.pause = threading.Event()
    with served(backend) as client:
        reply = client.ask("cascades")
        assert reply.status == 503 and "no pause" in reply.json["error"]


def test_queries_keep_to_their_share_of_the_time(monkeypatch):
    class Clock:
        now = 1000.0
        monotonic = thread_time = classmethod(lambda clock: clock.now)

    def work(_):
        Clock.now += 0.01

    async def sleep(seconds):
        Clock.now += max(0, seconds)

    async def flood():
        paced = asker.Asker(Held(None))
        await paced.compile()
        monkeypatch.setattr(asker, "time", Clock)
        # Only the asker's sleep: other tests' servers sleep too, in their own threads.
        monkeypatch.setattr(asker, "asyncio", SimpleNamespace(sleep=sleep, timeout=asyncio.timeout))
        for _ in range(1000):
            async with paced.turn():
                await paced.ask(work)

    asyncio.run(flood())
    assert Clock.now - 1000 == pytest.approx(1000 * 0.01 / asker.SHARE - asker.BURST, abs=0.1)


def test_the_status_reads_the_metrics():
    backend = Held(None)
    monitor, metrics = Monitor(backend.registry, lambda: "starting", saved=False), backend.metrics
    monitor.read()
    metrics.adoptions.inc(50)
    metrics.users.set(7)
    metrics.lag.set(3)
    metrics.latency.observe(0.1)
    metrics.latency.observe(0.3)
    metrics.precision.labels("uptake").set(0.4)
    metrics.precision.labels("frequency").set(0.1)
    monitor.read()
    status = monitor.status()
    idle, busy = status.readings
    assert (status.problem, status.users) == ("starting", 7)
    assert (idle.adoptions_per_second, idle.latency_seconds, idle.precision) == (0, None, None)
    assert (busy.lag_records, busy.latency_seconds, busy.precision, busy.baseline_precision) == (3, 0.2, 0.4, 0.1)
    assert busy.adoptions_per_second > 0
