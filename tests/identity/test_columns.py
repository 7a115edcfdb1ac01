import numpy as np
import polars as pl
import pytest

from models.identity.pairs import Pairs
from streams.identity.columns import Comparison, build_field, pair_columns, traits


def headers(text):
    return pl.DataFrame(schema=dict.fromkeys(text.split(), pl.String))


def test_columns_pair_by_meaning_and_spare_names_are_pooled():
    assert pair_columns(headers("first_name last_name DOB city shoe"), headers("Full-Name birthday location")) == [
        Comparison(["DOB"], ["birthday"]),
        Comparison(["city"], ["location"]),
        Comparison(["first_name", "last_name"], ["Full-Name"], "text"),
    ]


@pytest.mark.parametrize(
    ("header", "a", "b"),
    [
        ("born", ["1984-03-02", "1990-12-25T10:00:00Z"], ["2 March 1984", "25.12.1990"]),
        ("born", ["02/03/1984", "25/12/1990"], ["03/02/1984", "12/25/1990"]),
        ("height", ["180", "1e2"], ["180.0", " 100"]),
        ("phone", ["+44 20 7946 0958", "555-0100"], ["020 7946 0958", "5550100"]),
        ("email", ["Ann@Example.org", "bo@example.org"], ["ann@example.org", "BO@example.org"]),
        ("city", ["São Paulo", "Москва"], ["sao paulo", "Moskva"]),
    ],
)
def test_one_value_written_two_ways_is_equal(header, a, b):
    field = build_field(Comparison([header], [header]), pl.DataFrame({header: a}), pl.DataFrame({header: b}))
    first, second, crossed = field.similarity(Pairs(np.array([0, 1, 0]), np.array([0, 1, 1])))
    assert first == second == 1 > crossed


def test_only_uncompared_categories_become_traits():
    table = pl.DataFrame({"party": ["x", "y"] * 6, "gender": ["f", "m"] * 6, "bio": list("abcdefghijkl")})
    assert [codes.tolist() for codes in traits(table, ["gender"])] == [[0, 1] * 6]
