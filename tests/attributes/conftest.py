import csv
from types import SimpleNamespace

import numpy as np
import pytest

from models.attributes.ngrams import Author

LATIN = "abcdefghijklmnopqrstuvwxyz"


def invent(users=60, classes=("cat", "dog"), letters=LATIN, signal=0.25, seed=0, prefix="u"):
    """Authors whose posts mix shared words with a `signal` share of their class's own. The words ignore `seed`."""
    random = np.random.default_rng(1)
    words = np.array(["".join(random.choice(list(letters), random.integers(2, 7))) for _ in range(600)])
    random, authors, labels = np.random.default_rng(seed), [], {}
    for number in range(users):
        kind = number % len(classes)
        own, shared = random.integers(0, 30, (8, 8)) + 30 * kind, random.integers(300, 600, (8, 8))
        posts = words[np.where(random.random((8, 8)) < signal, own, shared)]
        authors.append(Author(f"{prefix}{number}", [" ".join(post) for post in posts]))
        labels[f"{prefix}{number}"] = classes[kind]
    return authors, labels


@pytest.fixture
def crowd():
    return invent


@pytest.fixture
def tables(tmp_path):
    """Write and read CSV files in the test's folder."""

    def write(name, header, rows):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header.split(","), *rows])
        return tmp_path / name

    def posts(name, authors):
        return write(name, "user,text", [(author.user, post) for author in authors for post in author.posts])

    def read(path):
        with path.open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    return SimpleNamespace(write=write, posts=posts, read=read)
