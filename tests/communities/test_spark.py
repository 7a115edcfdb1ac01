import importlib.util
import os
import shutil

import numpy as np
import polars as pl
import pytest

from models.communities.detect import detect
from models.communities.nmi import overlapping_nmi
from models.communities.quality import measure
from models.communities.recipe import Recipe
from streams.communities.network import read_cover, read_network
from streams.communities.spark import spark_network


@pytest.fixture
def spark():
    for name, found in {"pyspark": importlib.util.find_spec("pyspark"), "Java": shutil.which("java")}.items():
        if not found:
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{name} is not installed")


@pytest.mark.timeout(600)
def test_two_executors_share_the_graph_and_find_the_same_cover_as_one_machine(spark, planted_files, tmp_path):
    table = pl.read_csv(planted_files[0]).with_columns(weight=1 + pl.col("source") % 2)
    hub = pl.DataFrame({"source": 0, "target": range(200, 400), "weight": 1}, table.schema)
    for number, part in enumerate([table[:2000], table[2000:], hub]):
        part.write_csv(tmp_path / f"{number}.csv")
    recipe = Recipe(splits=0, samples=2)
    local = read_network(tmp_path, directed=True, weighted=True)
    expected = detect(local.workers, recipe)

    with spark_network("local-cluster[2,1,1024]", tmp_path, directed=True, weighted=True) as network:
        cover = detect(network.workers, recipe)
        quality = measure(network.workers, cover)
        executors, links = zip(*network.workers.map(lambda block: (os.getppid(), len(block.contacts))), strict=True)

    assert len(set(executors)) == 2
    assert max(links) < 0.7 * sum(links)
    assert network.names.equals(local.names)
    assert np.array_equal(cover.toarray(), expected.toarray())
    assert np.allclose(quality, measure(local.workers, expected))
    assert overlapping_nmi(cover, read_cover(planted_files[1], network.names)).max_normalised > 0.8


def test_a_bad_file_is_explained_as_it_is_without_spark(spark, uptake, tmp_path):
    (tmp_path / "edges.csv").write_text("source,target,weight\na,b,-1\n")
    result = uptake("communities", tmp_path / "edges.csv", "--spark", "local[1]")
    assert result.err == uptake("communities", tmp_path / "edges.csv").err
    assert "has the weight '-1'" in result.err
