"""The service's peers, as Faust workers: `python -m benchmarks.faust_peers decode|stock BROKER TOPIC POSTS`.

`decode` only decodes each record's JSON. `stock` is the job built plainly from Faust Tables, gensim and hnswlib.
Each prints its posts a second from its first post on, over that many posts or 30 seconds, and exits.
"""

import os
import random
import sys
import tempfile
import time

import faust
import hnswlib
import numpy as np
from gensim.models import Word2Vec

kind, broker, topic, wanted = sys.argv[1:]
app = faust.App(
    f"{kind}-{topic}", broker=f"kafka://{broker}", web_enabled=False, topic_partitions=8, datadir=tempfile.mkdtemp()
)
posts = app.topic(topic, value_serializer="json")
MILESTONES = {3, 5, 10, 20, 30, 40, 50, 75, 100, 150, 200, 300, 400, 500}


class Stock:
    def __init__(self) -> None:
        self.windows, self.adopters = app.Table("windows", default=list), app.Table("adopters", default=list)
        self.predictions = app.topic(f"{topic}-stock-predictions")
        self.model = Word2Vec(vector_size=100, window=10, min_count=1, sg=1, workers=1)
        self.walks: list[list[str]] = []
        self.index: hnswlib.Index | None = None

    async def take(self, user: str, hashtag: str, timestamp: int) -> None:
        window = [post for post in self.windows[hashtag] if post[1] >= timestamp - 3600][-99:]
        self.walks.append([user, *(post[0] for post in random.sample(window, min(9, len(window))))])
        self.windows[hashtag] = [*window, (user, timestamp)]
        if len(self.walks) == 10_000:
            self.train()
        if user not in (adopters := self.adopters[hashtag]):
            self.adopters[hashtag] = adopters = [*adopters, user]
            vectors = self.model.wv
            if len(adopters) in MILESTONES and self.index and (known := [each for each in adopters if each in vectors]):
                self.index.set_ef(50 + len(known))
                rows, _ = self.index.knn_query(np.mean(vectors[known], axis=0), min(10 + len(known), len(vectors) // 2))
                candidates = [name for at in rows[0] if (name := vectors.index_to_key[at]) not in adopters][:10]
                await self.predictions.send(key=hashtag, value={"hashtag": hashtag, "candidates": candidates})

    def train(self) -> None:
        self.model.build_vocab(self.walks, update=len(self.model.wv) > 0)
        self.model.train(self.walks, total_examples=len(self.walks), epochs=1)
        self.walks = []
        self.index = hnswlib.Index("cosine", 100)
        self.index.init_index(len(self.model.wv))
        self.index.add_items(self.model.wv.vectors)


stock = Stock() if kind == "stock" else None


@app.agent(posts)
async def consume(stream: faust.StreamT) -> None:
    count, began, last = 0, 0.0, int(wanted)
    async for post in stream:
        count, began = count + 1, began or time.perf_counter()
        if stock:
            for hashtag in post.get("hashtags") or [post["hashtag"]]:
                await stock.take(post["user"], hashtag, post["timestamp"])
        if count == last or (count % 1000 == 0 and time.perf_counter() - began > 30):
            print("", count / (time.perf_counter() - began), file=sys.__stdout__, flush=True)
            os._exit(0)


faust.Worker(app, loglevel="error", quiet=True).execute_from_commandline()
