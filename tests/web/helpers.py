"""Engines that have learned something, and the server around one, on loopback."""

import asyncio
import contextlib
import itertools
import json
import threading
import urllib.error
import urllib.request
from datetime import timedelta
from email.message import Message
from typing import NamedTuple
from urllib.parse import urlencode

import numpy as np
from aiohttp.test_utils import TestServer

from models.engine.adoptions import Adoptions
from models.engine.engine import Engine
from models.engine.settings import EngineSettings
from streams.demo.generator import posts
from streams.service.metrics import EngineMetrics, new_registry
from streams.web.server import application
from streams.web.settings import WebSettings
from tests.brokers import wait_for

TOKEN = "a-token-for-the-tests"
MARKUP_HASHTAG = "<img src=x onerror=alert(1)>/../&x=?"
MARKUP_USER = '"><script>alert(2)</script>'
MARKUP_HANDLE = "<b>[red]bold\x1b[2J</b>"


def stream(count=6000, seed=0):
    times, users, hashtags = zip(*itertools.islice(posts(1.7e9, seed), count), strict=True)
    return Adoptions(list(users), list(hashtags), (np.array(times) * 1000).astype(np.int64))


def new_engine(**settings):
    return Engine(EngineSettings(**{"horizon": timedelta(seconds=30), "memory_gb": 0.05} | settings))


def learned(count=6000, **settings):
    engine = new_engine(**settings)
    engine.take(stream(count))
    return engine


def adopt(engine, hashtag, *users, handles=None):
    """These users adopt it at the stream's present time."""
    times = np.full(len(users), engine.state.clock.times.max() or 1_700_000_000_000)
    profiles = handles and [(handle, "test") for handle in handles]
    return engine.take(Adoptions(list(users), [hashtag] * len(users), times, None, profiles))


def with_markup():
    """A few friends, one of them named in markup, who is the likeliest to follow the rest into a hashtag of markup."""
    engine = new_engine()
    for number in range(12):
        adopt(engine, f"earlier{number}", "ann", "bob", "cy", MARKUP_USER, handles=["ann", "bob", "cy", MARKUP_HANDLE])
    adopt(engine, MARKUP_HASHTAG, "ann", "bob", "cy")
    return engine


class Held:
    """A backend whose engine the test holds. Questions wait while `pause` is set to an event that has not happened."""

    def __init__(self, engine):
        self.engine, self.registry, self.pause = engine, new_registry(), None
        self.metrics = EngineMetrics(self.registry)

    def unhealthy(self):
        return None

    unready = unhealthy

    async def ask(self, question):
        while self.pause and not self.pause.is_set():
            await asyncio.sleep(0.01)
        return question(self.engine)


class Reply(NamedTuple):
    status: int
    headers: Message
    text: str

    @property
    def json(self):
        return json.loads(self.text)


class Client:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"

    def send(self, path, body=None, headers=None):
        try:
            response = urllib.request.urlopen(urllib.request.Request(self.url + path, body, headers or {}), timeout=60)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return Reply(response.status, response.headers, response.read().decode())

    def ask(self, name, **parameters):
        if name == "predict":
            return self.send("/api/predict", json.dumps(parameters).encode())
        return self.send(f"/api/{name}?{urlencode(parameters)}")


@contextlib.contextmanager
def served(backend, **settings):
    """It listens on loopback, whatever host the settings tell it that it has."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    server = TestServer(application(backend, WebSettings(**settings)), host="127.0.0.1")
    try:
        asyncio.run_coroutine_threadsafe(server.start_server(), loop).result()
        client = Client(server.port)
        client.within = lambda work: asyncio.run_coroutine_threadsafe(work, loop).result()
        wait_for(lambda: client.send("/readyz").status == 200, "the query kernel", 280)
        yield client
    finally:
        asyncio.run_coroutine_threadsafe(server.close(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
