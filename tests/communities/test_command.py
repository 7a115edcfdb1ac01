import csv
import gzip
import re
from itertools import combinations
from xml.etree import ElementTree

import networkx as nx
import polars as pl
import pytest

AWKWARD = ["=1+1", "<b>&amp;", r"$\bad{x}$", "007", "7", "bell\x07", "日本", "[/red]"]


def members(path):
    table = pl.read_csv(path, infer_schema=False)
    return sorted(sorted(nodes) for nodes in table.group_by("community").agg("node")["node"].to_list())


def test_the_cover_is_written_and_scored(uptake, planted_files, tmp_path):
    edges, truth = planted_files
    result = uptake("communities", edges, "--out", tmp_path / "cover.csv", "--truth", truth)
    cover = pl.read_csv(tmp_path / "cover.csv")
    assert cover.columns == ["node", "community"]
    assert set(cover["node"]) == set(range(400))
    assert len(cover) > 420
    assert min(map(float, re.search(r"NMI: (\S+) max-normalised, (\S+) LFK", result.out).groups())) > 0.9


def test_strengths_and_summary_describe_the_same_cover(uptake, planted_files, tmp_path):
    out, summary = tmp_path / "cover.parquet", tmp_path / "summary.csv"
    uptake("communities", planted_files[0], "--out", out, "--strengths", "--summary", summary)
    cover, table = pl.read_parquet(out), pl.read_csv(summary)
    assert cover.group_by("node").sum()["strength"].to_numpy() == pytest.approx(1, abs=1e-3)
    assert table.columns == ["community", "size", "separability", "density", "cohesiveness"]
    assert table.select("community", "size").rows() == sorted(cover.group_by("community").len().rows())


def test_a_snap_list_or_a_folder_in_another_order_gives_the_same_file(uptake, planted_files, tmp_path):
    table = pl.read_csv(planted_files[0]).reverse()
    with gzip.open(tmp_path / "snap.txt.gz", "wt") as snap:
        snap.write("# Undirected graph\n# FromNodeId\tToNodeId\n")
        snap.writelines(f"{a}\t{b}\n{b}\t{a}\n" for a, b in table.rows())
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/_SUCCESS").touch()
    table[:1000].write_parquet(tmp_path / "parts/0.parquet")
    table[1000:].write_csv(tmp_path / "parts/1.txt", separator=" ", include_header=False)

    covers = set()
    for number, edges in enumerate([planted_files[0], tmp_path / "snap.txt.gz", tmp_path / "parts"]):
        uptake("communities", edges, "--strengths", "--out", tmp_path / f"{number}.csv")
        covers.add((tmp_path / f"{number}.csv").read_text())
    assert len(covers) == 1


def test_plain_is_short_for_leaving_out_each_step(uptake, planted_files, tmp_path):
    covers = []
    for flags in (["--plain"], ["--min-clique", 0, "--no-ego", "--no-refine"], ["--min-clique", 0, "--no-refine"]):
        uptake("communities", planted_files[0], "--strengths", "--out", tmp_path / "cover.csv", *flags)
        covers.append((tmp_path / "cover.csv").read_text())
    assert covers[0] == covers[1] != covers[2]


def test_weights_count_unless_they_are_turned_off(uptake, tmp_path):
    edges, out = tmp_path / "edges.csv", tmp_path / "cover.csv"
    rows = [(a, b, 40 if (a < "g") == (b < "g") else 0.5) for a, b in combinations("abcdefghijkl", 2)]
    pl.DataFrame(rows, ["from", "to", "weight"], orient="row").write_csv(edges)
    uptake("communities", edges, "--out", out)
    assert members(out) == [list("abcdef"), list("ghijkl")]
    uptake("communities", edges, "--out", out, "--no-weighted")
    assert members(out) == [list("abcdefghijkl")]


def test_names_stay_text_in_every_output(uptake, tmp_path):
    edges, out, picture, graphml = (tmp_path / name for name in ("edges.parquet", "c.csv", "p.svg", "g.graphml"))
    pl.DataFrame(list(combinations(AWKWARD, 2)), ["source", "target"], orient="row").write_parquet(edges)
    result = uptake("communities", edges, "--out", out, "--picture", picture, "--graphml", graphml)
    assert result.code == 0

    with out.open(encoding="utf-8") as file:
        assert {row["node"] for row in csv.DictReader(file)} == {"'=1+1", *AWKWARD[1:]}
    graph = nx.read_graphml(graphml)
    assert {label for _, label in graph.nodes.data("label")} == {name.replace("\x07", "\ufffd") for name in AWKWARD}
    assert graph.number_of_edges() == 28
    assert ElementTree.parse(picture).getroot().tag.endswith("svg")


def test_graphml_keeps_direction_weights_and_memberships(uptake, tmp_path):
    edges, graphml = tmp_path / "edges.csv", tmp_path / "graph.graphml"
    edges.write_text("source,target,weight\na,b,2\nb,a,3\nb,c,1\nalone,alone,1\n")
    uptake("communities", edges, "--directed", "--graphml", graphml)
    graph = nx.read_graphml(graphml)
    graph = nx.relabel_nodes(graph, dict(graph.nodes.data("label")))
    assert set(graph.edges.data("weight")) == {("a", "b", 2), ("b", "a", 3), ("b", "c", 1)}
    assert graph.nodes["alone"] == {"label": "alone", "community": 1, "communities": "1", "strengths": "1"}


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("source,target\n", [], "holds no edges"),
        ("name,age\nann,old\n", [], "no column for source"),
        ("source,target\na,\n", [], "from 'a' has no target"),
        ("source,target,weight\na,b,-1\n", [], "has the weight '-1'"),
        ("source,target,weight\na,b,nan\n", [], "has the weight 'nan'"),
        ("source,target,weight\na,b,heavy\n", [], "--no-weighted"),
        ("source,target\na,b\n", ["--samples", 0], "--samples must be at least 1"),
        ("source,target\na,b\n", ["--threshold", 2], "--threshold must be between 0 and 1"),
        ("source,target\na,b\n", ["--picture", "picture.doc"], "end its name in .png"),
        ("source,target\na,b\n", ["--summary", "edges.csv"], "already an input"),
        ("source,target\na,b\n", ["--summary", "."], "is a folder"),
        ("source,target\na,b\n", ["--truth", "truth.csv"], "none of the graph's nodes"),
    ],
)
def test_bad_input_is_explained_and_nothing_is_written(uptake, tmp_path, monkeypatch, text, flags, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "edges.csv").write_text(text)
    (tmp_path / "truth.csv").write_text("node,community\nz,1\n")
    result = uptake("communities", "edges.csv", "--out", "cover.csv", *flags)
    assert result.code == 1
    assert message in result.err
    assert not (tmp_path / "cover.csv").exists()


def test_some_input_is_needed(uptake):
    assert "give an edge file, or --state DIR" in uptake("communities").err
