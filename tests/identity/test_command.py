from pathlib import Path

import polars as pl
import pytest

from models.identity.synthetic import generate

PHONE = """id,name,birthday,city
p1,José Núñez,1984-03-02,Madrid
p2,Анна Петрова,1990-12-25,Москва
p3,Mary Okafor,,Lagos
p4,=SUM(A1),1971-07-07,Oslo
"""
WORK = """id,full_name,dob,team
007,"Nunez, Jose",2 March 1984,Sales
008,Anna Petrova,25.12.1990,Legal
009,Mary Okafore,,Sales
010,Wei Zhang,1965-01-30,Legal
"""
CONTACTS = ("--profiles", "phone.csv", "work.csv")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("phone.csv").write_text(PHONE, encoding="utf-8")
    Path("work.csv").write_text(WORK, encoding="utf-8")


def read(path):
    return pl.read_csv(path, infer_schema=False)


def write(path, **columns):
    pl.DataFrame(columns).write_csv(path)


def test_two_contact_lists_are_matched_and_merged(uptake):
    assert uptake("match", *CONTACTS, "--out", "out.csv", "--merged", "all.csv").code == 0
    pairs = read("out.csv").sort("a")
    assert pairs.columns[:3] == ["a", "b", "score"]
    assert pairs.select("a", "b").rows() == [("p1", "007"), ("p2", "008"), ("p3", "009")]
    assert pairs["similarity_birthday=dob"].to_list() == ["1.0", "1.0", None]
    assert read("all.csv").sort("a", nulls_last=True).select("b", "name", "team").rows() == [
        ("007", "José Núñez | Nunez, Jose", "Sales"),
        ("008", "Анна Петрова | Anna Petrova", "Legal"),
        ("009", "Mary Okafor | Mary Okafore", "Sales"),
        (None, "'=SUM(A1)", None),
        ("010", "Wei Zhang", "Legal"),
    ]


def test_accuracy_leaves_out_the_anchors(uptake):
    write("anchors.csv", a=["p1", "gone"], b=["007", "010"])
    write("truth.csv", a=["p1", "p2", "p4"], b=["007", "008", "009"])
    result = uptake("match", *CONTACTS, "--anchors", "anchors.csv", "--truth", "truth.csv", "--out", "out.csv")
    assert result.out.split() == ["precision", "0.500", "recall", "0.500", "F1", "0.500", "Hits@1", "0.500"]
    assert "unknown account: 1" in result.err
    assert read("out.csv").row(0)[:4] == ("p1", "007", "1.0", "1")


def test_a_table_of_prior_similarities_is_enough(uptake):
    write("prior.csv", a=["x", "x", "y", "y"], b=["u", "v", "u", "v"], similarity=[0.2, 0.95, 0.9, 0.1])
    uptake("match", "--prior", "prior.csv", "--out", "out.csv", "--min-score", 0)
    assert sorted(read("out.csv").select("a", "b").rows()) == [("x", "v"), ("y", "u")]


def test_row_order_and_the_truth_change_nothing_and_min_score_only_prunes(uptake):
    a, b, truth = generate(200)
    write("truth.csv", a=truth.a, b=truth.b)
    for name, step in (("forward", 1), ("backward", -1)):
        write(f"a-{name}.csv", source=a.links.a[::step], target=a.links.b[::step])
        write(f"b-{name}.csv", source=b.links.a[::step], target=b.links.b[::step])
        write(f"anchors-{name}.csv", a=truth.a[:40][::step], b=truth.b[:40][::step])

    def run(name, *options):
        inputs = "--edges", f"a-{name}.csv", f"b-{name}.csv", "--anchors", f"anchors-{name}.csv"
        assert uptake("match", *inputs, "--out", "out.csv", *options).code == 0
        return pl.read_csv("out.csv")

    pruned, everything = run("forward"), run("backward", "--min-score", 0, "--truth", "truth.csv")
    assert 100 < pruned.height < everything.height
    assert pruned.equals(everything.filter(pl.col("score") >= 0.5))


def test_equal_ids_are_no_evidence(uptake):
    write("star.csv", source=[0] * 60, target=range(1, 61))
    write("anchors.csv", a=[0], b=[0])
    uptake("match", "--edges", "star.csv", "star.csv", "--anchors", "anchors.csv", "--out", "out.csv", "--min-score", 0)
    leaves = pl.read_csv("out.csv").filter(anchor=0)
    assert leaves.height > 0
    assert (leaves["a"] == leaves["b"]).sum() < 5
    assert leaves["score"].max() < 0.5


@pytest.mark.parametrize(
    ("options", "content", "message"),
    [
        ((), "", "give two networks"),
        (("--edges", "absent.csv", "absent.csv"), "", "absent.csv"),
        (("--edges", "bad.csv", "bad.csv"), "source,target\n", "lists no accounts"),
        (("--edges", "bad.csv", "bad.csv"), "source,target,weight\n1,2,-3\n", "weight '-3'"),
        (("--edges", "bad.csv", "bad.csv", "--method", "weighted-sum"), "source,target\n1,2\n", "no field in common"),
        (("--profiles", "bad.csv", "work.csv"), "id,shoe\n1,44\n", "nothing to match on"),
        (("--profiles", "bad.csv", "work.csv"), "id,name\n1,Ann\n1,Bo\n", "two different profiles"),
        ((*CONTACTS, "--anchors", "bad.csv"), "a,b\np1,007\np1,008\n", "more than one partner"),
        ((*CONTACTS, "--anchors", "bad.csv"), "a,b\n007,p1\n", "swapped"),
        ((*CONTACTS, "--anchors", "bad.csv"), "a,b\np1,\n", "has no b"),
        ((*CONTACTS, "--prior", "bad.csv"), "a,b,similarity\np1,007,7\n", "from 0 to 1"),
        ((*CONTACTS, "--merged", "work.csv"), "", "already an input"),
        ((*CONTACTS, "--compare", "name"), "", "second profiles have no field name"),
        ((*CONTACTS, "--compare", "name=full_name:colour"), "", "kind must be one of"),
        ((*CONTACTS, "--compare", "name=full_name:date"), "", "not dates"),
    ],
)
def test_bad_input_is_explained(uptake, options, content, message):
    Path("bad.csv").write_text(content)
    result = uptake("match", *options, "--out", "out.csv")
    assert result.code == 1
    assert message in result.err
    assert not Path("out.csv").exists()
