"""How long queries take while the stream runs, and what a flood of them costs the stream.

Run as `python -m benchmarks.queries`. It starts real Kafka and `uptake run` on a state learned from a synthetic
stream, and times requests from another process by the wall clock. Neighbours are compared with gensim's exact search.
"""

import asyncio
import contextlib
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import aiohttp
import cyclopts
import numpy as np
from confluent_kafka import Producer
from gensim.models import KeyedVectors

from benchmarks.measuring import header, row
from models.engine.adoptions import Adoptions
from models.engine.engine import Engine
from models.engine.settings import EngineSettings
from models.insight.portrait import nearest
from streams.state.checkpoint import Progress
from streams.state.folder import StateFolder
from tests.brokers import Kafka, Process

COMMUNITY, POSTS_PER_USER, POSTS_PER_HASHTAG, LIVE = 200, 10, 20, 2000
SECONDS_PER_POST = 0.2
TICK = 0.05
FLOODERS = 16
Call = tuple[str, dict[str, Any]]


def synthetic(users: int, start: int, stop: int) -> Adoptions:
    """About `LIVE` hashtags spread at any time, each mostly within one community. A few are huge."""
    random, positions = np.random.default_rng(start), np.arange(start, stop)
    count = len(positions)
    hashtags = positions // POSTS_PER_HASHTAG + random.integers(LIVE, size=count)
    posters = (hashtags * 7919 * COMMUNITY + random.integers(COMMUNITY, size=count)) % users
    posters = np.where(random.random(count) < 0.1, random.integers(users, size=count), posters)
    hashtags = np.where(random.random(count) < 0.05, -random.zipf(2, count), hashtags)
    times = (1000 * (1.6e9 + positions * SECONDS_PER_POST)).astype(np.int64)
    return Adoptions([f"user{user}" for user in posters], [f"tag{hashtag}" for hashtag in hashtags], times)


def compare_neighbours(engine: Engine) -> None:
    users, vectors = engine.user_vectors()
    exact = KeyedVectors(vectors.shape[1])
    exact.add_vectors(users, vectors)
    sample = users[:: len(users) // 200]
    searches = {
        "gensim `most_similar`": lambda user: [name for name, _ in exact.most_similar(user)],
        "Uptake": lambda user: engine.users.of(nearest(engine, engine.row_of(user), 10)[0]),
    }
    header("Ten neighbours", "CPU ms", "Recall")
    truth: list[set[str]] = []
    for name, search in searches.items():
        began = time.process_time()
        found = [set(search(user)) for user in sample]
        took, truth = (time.process_time() - began) / len(sample), truth or found
        recall = np.mean([len(ours & true) / 10 for ours, true in zip(found, truth, strict=True)])
        row(name, f"{1000 * took:.1f}", recall)


def calls(recent: Adoptions) -> Iterator[Call]:
    """Each kind of query in turn, about the users and hashtags of random posts."""
    random = np.random.default_rng(0)
    while True:
        places = random.integers(len(recent.users), size=10)
        users, hashtag = [recent.users[place] for place in places], recent.hashtags[places[0]]
        yield "cascades", {}
        yield "cascade", {"hashtag": hashtag}
        yield "why", {"hashtag": hashtag, "user": users[1]}
        yield "map", {"hashtag": hashtag}
        yield "predict", {"users": users}
        yield "user", {"user": users[0]}
        yield "search", {"q": users[0][-4:]}
        yield "status", {}


class Trial:
    def __init__(self, kafka: Kafka, service: Process, session: aiohttp.ClientSession, users: int) -> None:
        self.service, self.session, self.users = service, session, users
        self.producer = Producer(kafka.client | {"queue.buffering.max.messages": 0})
        self.learned = self.position = users * POSTS_PER_USER
        self.calls = calls(synthetic(users, self.position - 20_000, self.position))

    def send(self, count: int) -> None:
        posts = synthetic(self.users, self.position, self.position + count)
        self.position += count
        for user, hashtag, when in zip(posts.users, posts.hashtags, posts.times.tolist(), strict=True):
            self.producer.produce("tweets", f'{{"user":"{user}","hashtag":"{hashtag}","timestamp":{when / 1000}}}')
        self.producer.poll(0)

    async def feed(self, rate: int) -> None:
        due = time.monotonic()
        while True:
            self.send(int(rate * TICK))
            due += TICK
            await asyncio.sleep(due - time.monotonic())

    async def ask(self) -> tuple[str, int, float]:
        name, parameters = next(self.calls)
        path, began = f"/api/{name}", time.perf_counter()
        call = (
            self.session.post(path, json=parameters) if name == "predict" else self.session.get(path, params=parameters)
        )
        async with call as response:
            await response.read()
        return name, response.status, time.perf_counter() - began

    async def taken(self) -> float:
        return await asyncio.to_thread(self.service.metric, "uptake_adoptions_total")

    async def latencies(self, rate: int, seconds: float) -> None:
        """One client, which rests for 20 ms after each answer."""
        feeding, took = asyncio.create_task(self.feed(rate)), defaultdict(list)
        await asyncio.sleep(5)
        before, began = await self.taken(), time.monotonic()
        while time.monotonic() < began + seconds:
            name, status, wait = await self.ask()
            assert status == 200, f"{name} gave {status}"
            took[name].append(1000 * wait)
            await asyncio.sleep(0.02)
        feeding.cancel()
        print(f"\nThe engine took {(await self.taken() - before) / seconds:,.0f} adoptions a second.")
        header("Query", "Count", "p50 ms", "p99 ms")
        floor = ("status, which needs no engine", took.pop("status"))
        for name, waits in [*took.items(), ("all of those", np.concatenate(list(took.values()))), floor]:
            row(name, f"{len(waits):,}", f"{np.median(waits):.1f}", f"{np.percentile(waits, 99):.1f}")

    async def catch_up(self, clients: int, backlog: int) -> None:
        """The engine at full speed, beside clients that never rest."""
        replies: list[tuple[str, int, float]] = []

        async def flood() -> None:
            while True:
                replies.append(await self.ask())

        self.send(backlog)
        before, began = await self.taken(), time.monotonic()
        flooding = [asyncio.create_task(flood()) for _ in range(clients)]
        while (now := await self.taken()) < self.position - self.learned - 1000:
            await asyncio.sleep(0.1)
        took = time.monotonic() - began
        for task in flooding:
            task.cancel()
        answered = Counter(status for _, status, _ in replies)[200]
        p99 = f"{np.percentile([1000 * wait for *_, wait in replies], 99):.0f}" if replies else ""
        row(clients, f"{(now - before) / took:,.0f}", f"{answered / took:.0f}", p99)


async def measure(kafka: Kafka, service: Process, users: int, rate: int, seconds: float, backlog: int) -> None:
    async with aiohttp.ClientSession(f"http://127.0.0.1:{service.port}") as session:
        trial = Trial(kafka, service, session, users)
        await trial.latencies(rate, seconds)
        header("Clients while catching up", "Adoptions/s", "Queries/s", "p99 ms")
        for clients in (0, 1, FLOODERS):
            await trial.catch_up(clients, backlog)


def main(*, users: int = 100_000, rate: int = 5000, seconds: float = 60, backlog: int = 200_000) -> None:
    """Queries are timed for `seconds` at `rate` adoptions a second, and then while catching up on a `backlog`."""
    with contextlib.ExitStack() as stack:
        folder, engine = Path(stack.enter_context(tempfile.TemporaryDirectory())), Engine(EngineSettings())
        engine.take(synthetic(users, 0, users * POSTS_PER_USER))
        engine.generations.swap()
        print(f"{len(engine.users):,} users and {len(engine.hashtags):,} cascades.")
        compare_neighbours(engine)
        with StateFolder(folder / "state") as state:
            state.save(Progress(engine))
        kafka = stack.enter_context(Kafka(folder))
        kafka.create("tweets")
        service = stack.enter_context(Process(folder, "run", "--broker", kafka.address, "--state", state.path))
        asyncio.run(measure(kafka, service.ready(), users, rate, seconds, backlog))


if __name__ == "__main__":
    cyclopts.run(main)
