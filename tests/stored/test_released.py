"""What released versions stored still opens. Each folder holds that format's files, made from `tests.samples`."""

import gzip
from pathlib import Path

import numpy as np
import pytest

from models.attributes.ngrams import Author
from models.engine.settings import EngineSettings
from models.engine.snapshots import snapshot
from streams.attributes.store import load_models
from streams.kafka import log
from streams.state import checkpoint
from streams.state.merge import Merge
from tests.samples import adoptions, records

FIRST, SECOND = (Path(__file__).with_name(name) for name in "12")


@pytest.mark.parametrize(("folder", "posts", "room"), [(FIRST, 700, 500_000), (SECOND, 2048, 250_000)])
def test_a_checkpoint_opens_whole_and_goes_on(tmp_path, folder, posts, room):
    (path := tmp_path / "checkpoint").write_bytes(gzip.decompress((folder / "checkpoint.npz.gz").read_bytes()))
    engine = checkpoint.read(path, EngineSettings(dimensions=8, memory_gb=1)).engine
    with np.load(path) as stored:
        arrays = snapshot(engine)[1]
        for name in set(stored) - {"format", "document"}:
            np.testing.assert_array_equal(arrays[name], stored[name], name)
    stream = adoptions(records(posts + 200))
    learned = stream.part(0, posts)
    assert set(zip(*engine.history(), strict=True)) == set(zip(learned.users, learned.hashtags, strict=True))
    assert engine.state.ledger.tally.opened > 0 and len(engine.state.ledger.open) == room
    assert engine.take(stream.part(posts, posts + 200)).outcomes


def test_a_record_of_the_log_is_read():
    merge = Merge()
    merge.add(log.decode((FIRST / "log.msgpack").read_bytes(), "the log"))
    (read,), written = merge.ready, adoptions(records(5))
    assert (read.users, read.hashtags, read.times.tolist()) == (written.users, written.hashtags, written.times.tolist())
    assert read.posts == list("12345") and read.profiles == [("ann", "twitter")] * 5


def test_an_attribute_model_guesses():
    (saved,) = load_models(FIRST)
    assert saved.model.predict([Author("new", ["good dog"]), Author("newer", ["a cat"])])[0] == ["dog", "cat"]
