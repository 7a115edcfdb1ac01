"""Decide which profile columns to compare, and as what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from models.identity.fields import Field, category_field, number_field, text_field
from streams.errors import UptakeError

KINDS = ("text", "category", "number", "date", "phone")
# Headers that mean the same, with the kind that they imply.
SYNONYMS = {
    "name": ("text", "fullname displayname realname"),
    "firstname": ("text", "givenname forename"),
    "lastname": ("text", "familyname surname"),
    "handle": ("text", "username screenname login nickname nick"),
    "email": ("category", "mail emailaddress"),
    "phone": ("phone", "tel telephone mobile phonenumber"),
    "birthday": (None, "birthdate dateofbirth dob born"),
    "location": (None, "city town hometown place"),
    "gender": ("category", "sex"),
}
MEANINGS = {header: meaning for meaning, (_, headers) in SYNONYMS.items() for header in headers.split()}
NAME_LIKE = re.compile("name|handle|twitter|facebook|instagram|youtube|github|linkedin|mastodon|bluesky|telegram")
DATE_FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d %B %Y", "%d %b %Y", "%B %d, %Y")
MOST_CATEGORIES = 100
PARSED_SHARE = 0.9  # a column is of a kind when this much of it parses; the rest counts as missing


@dataclass(frozen=True)
class Comparison:
    """Columns of A against columns of B. Several on one side are read as one text."""

    a: list[str]
    b: list[str]
    kind: str | None = None


def parse_comparison(text: str, a: pl.DataFrame, b: pl.DataFrame) -> Comparison:
    """Read `COLUMN`, `COLUMN:KIND` or `A1+A2=B1:KIND`."""
    columns, _, kind = text.partition(":")
    if kind and kind not in KINDS:
        raise UptakeError(f"--compare {text}: the kind must be one of {', '.join(KINDS)}")
    left, _, right = columns.partition("=")
    comparison = Comparison(left.split("+"), (right or left).split("+"), kind or None)
    for side, wanted, table in (("first", comparison.a, a), ("second", comparison.b, b)):
        if missing := [column for column in wanted if column not in table.columns]:
            has = ", ".join(table.columns) or "none"
            raise UptakeError(f"--compare {text}: the {side} profiles have no field {missing[0]}. Their fields: {has}")
    return comparison


def pair_columns(a: pl.DataFrame, b: pl.DataFrame) -> list[Comparison]:
    """Pair the columns that mean the same, then pool the names and handles that are left over."""
    comparisons, spare_a, spare_b = [], list(a.columns), list(b.columns)
    for key in (str, _meaning):
        for column in list(spare_a):
            if partner := next((other for other in spare_b if key(other) == key(column)), None):
                comparisons.append(Comparison([column], [partner]))
                spare_a.remove(column)
                spare_b.remove(partner)
    left, right = _name_like(spare_a), _name_like(spare_b)
    if left or right:
        left, right = left or _name_like(a.columns), right or _name_like(b.columns)
    if left and right:
        comparisons.append(Comparison(left, right, "text"))
    return comparisons


def build_field(comparison: Comparison, a: pl.DataFrame, b: pl.DataFrame) -> Field:
    name = "+".join(comparison.a)
    name += "" if comparison.a == comparison.b else "=" + "+".join(comparison.b)
    left, right = _joined(a, comparison.a), _joined(b, comparison.b)
    kind = comparison.kind or _guess_kind(comparison.a[0], left, right)
    if kind == "text":
        return text_field(name, left.to_list(), right.to_list())
    if kind in ("number", "date"):
        parse = _numbers if kind == "number" else _dates
        if not (_parses(parse(left), left) and _parses(parse(right), right)):
            raise UptakeError(f"--compare {name}:{kind}: too many of the values are not {kind}s")
        return number_field(name, parse(left).to_numpy(), parse(right).to_numpy())
    fold = _phones if kind == "phone" else _categories
    return category_field(name, fold(left).to_list(), fold(right).to_list())


def traits(table: pl.DataFrame, compared: Sequence[str]) -> list[np.ndarray]:
    """Codes for the categories that only this network records."""
    spare = (_joined(table, [column]) for column in table.columns if column not in compared)
    return [category_field("", _categories(values).to_list(), []).codes[0] for values in spare if _is_category(values)]


def _meaning(header: str) -> str:
    plain = re.sub(r"[\W_]", "", header.casefold())
    return MEANINGS.get(plain, plain)


def _name_like(columns: Sequence[str]) -> list[str]:
    return [column for column in columns if NAME_LIKE.search(_meaning(column)) and not column.lower().endswith("id")]


def _joined(table: pl.DataFrame, columns: list[str]) -> pl.Series:
    parts = [pl.lit(table[column]) for column in columns]
    return pl.select(pl.concat_str(parts, separator=" ", ignore_nulls=True).str.strip_chars().replace("", None))[:, 0]


def _guess_kind(header: str, left: pl.Series, right: pl.Series) -> str:
    if implied := SYNONYMS.get(_meaning(header), (None,))[0]:
        return implied
    for kind, parse in (("number", _numbers), ("date", _dates)):
        if _parses(parse(left), left) and _parses(parse(right), right):
            return kind
    return "category" if _is_category(pl.concat([left, right])) and _meaning(header) != "location" else "text"


def _is_category(values: pl.Series) -> bool:
    return 1 < values.drop_nulls().n_unique() <= min(MOST_CATEGORIES, values.count() / 4)


def _parses(parsed: pl.Series, values: pl.Series) -> bool:
    return parsed.count() >= PARSED_SHARE * values.count()


def _numbers(values: pl.Series) -> pl.Series:
    return values.cast(pl.Float64, strict=False)


def _dates(values: pl.Series) -> pl.Series:
    """Days since 1970. The format that fits most of the column goes first, which settles day against month."""
    days = values.str.replace(r"[T ]\d\d:\d\d.*", "")
    readings = [days.str.to_date(form, strict=False) for form in DATE_FORMATS]
    readings.sort(key=pl.Series.null_count)
    return pl.select(pl.coalesce(pl.lit(reading) for reading in readings).cast(pl.Int32).cast(pl.Float64))[:, 0]


def _categories(values: pl.Series) -> pl.Series:
    return values.str.normalize("NFKD").str.replace_all(r"[\u0300-\u036f]", "").str.to_lowercase()


def _phones(values: pl.Series) -> pl.Series:
    """The last nine digits, so that country and trunk prefixes do not matter."""
    return values.str.replace_all(r"\D", "").str.tail(9).replace("", None)
