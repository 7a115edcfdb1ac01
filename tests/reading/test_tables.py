import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from streams.errors import UptakeError
from streams.reading import rows
from streams.reading.tables import TableWriter, read_table, write_table

EDGES = {"source": ["source", "from"], "target": ["target", "to"]}
EXPECTED = [("007", "é"), ("123456789012345678", "007")]
SAVED = {
    "clean": "source,target\n007,é\n123456789012345678,007\n",
    "semicolons and other names": "To;FROM;\né;007;\n007;123456789012345678;\n;;\n",
    "title": "Edges from a source to a target\n\nsource\ttarget\n007\té\n\n123456789012345678\t007",
    "spaces and quotes": 'source , target\r\n007, "é"\r\n  \r\n"123456789012345678", 007 \r\n',
    "old Mac": "sep=|\rsource|target\r007|é\r123456789012345678|007\r",
    "SNAP": "# Directed graph\n# FromNodeId\tToNodeId\n007\té\n# more\n123456789012345678\t007\n",
    "commented header": "# source target\n007\té\n123456789012345678\t007\n",
    "aligned": "% graph\n   007   é\n123456789012345678 007 \n",
}


@pytest.fixture
def table(tmp_path):
    def read(text, *names, encoding="utf-8", **options):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return read_table(tmp_path / "table.csv", *names, **options)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_table_reads_the_same_however_it_was_saved(table, text, encoding):
    assert table(text, EDGES, encoding=encoding).rows() == EXPECTED


def test_optional_and_other_columns(table):
    text = "Note,from,to,w\nx,a,b,\n"
    assert table(text, EDGES, {"weight": ["w"], "time": []}).to_dicts() == [
        {"source": "a", "target": "b", "weight": None}
    ]
    assert table(text, EDGES, rest=True).columns == ["source", "target", "Note", "w"]
    assert table("1 2 0.5\n", EDGES, {"weight": []}).rows() == [("1", "2", "0.5")]


@pytest.mark.parametrize("text", ["user\nada\nbob\n", "ada\nbob\n", "To forget\n\nUser\nada\nbob\n"])
def test_a_list_of_users(table, text):
    assert table(text, {"user": []})["user"].to_list() == ["ada", "bob"]


def test_a_user_called_user_is_not_a_header(table):
    assert table("ada\nuser\nbob\n", {"user": []})["user"].to_list() == ["ada", "user", "bob"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("left,right\na,b\n", "no column for source"),
        ("source,other\n1,2\n", "no column for target"),
        ("source,target\n1,2\n1,2,3\n", "line 3: the row has more cells"),
        ('source,target\n"a\nb",c\n"1,2\n3,4\n', "line 4: a quote is left open"),
        ("source,target\n\n1,1.23E+17\n", r"line 3: a spreadsheet has rounded an id \(1.23E\+17\)"),
        ("source,target\n,2\n", "line 2: the row has no source"),
        ("source,target\n1,é\n", "line 2: the text is not UTF-8"),
        ("PK\x03\x04", "workbook"),
        ("PAR1\x15 torn", "Parquet"),
    ],
)
def test_a_bad_table_is_refused_by_line_and_cause(table, text, message):
    with pytest.raises(UptakeError, match=message):
        table(text, EDGES, encoding="cp1252")


cells = st.text("a1 '=+-@#,;\t\"\r\né", min_size=1, max_size=5)


@given(
    st.lists(st.tuples(cells, cells | st.none()), max_size=6),
    st.sampled_from(["csv", "tsv", "csv.gz", "tsv.zst", "parquet"]),
    st.sampled_from([1, 9, 1000]),
)
def test_written_tables_read_back_exactly(tmp_path_factory, content, suffix, block):
    path = tmp_path_factory.getbasetemp() / f"written.{suffix}"
    write_table(pl.DataFrame(content, dict.fromkeys(EDGES, pl.String), orient="row"), path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rows, "BLOCK_BYTES", block)
        assert read_table(path, EDGES).rows() == content


def test_a_spreadsheet_runs_no_written_cell(tmp_path):
    write_table(pl.DataFrame({"name": ["=1+1", "@ada", "-5"], "score": [-0.5, 1.0, 2.0]}), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "name,score\n'=1+1,-0.5\n'@ada,1.0\n-5,2.0\n"


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(KeyError), TableWriter(path) as writer:
        writer.write(pl.DataFrame({"a": [1]}))
        raise KeyError
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
