"""Collect labels from a file and from what profiles declare, and work out what must then be hidden."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import polars as pl

from models.attributes.targets import Categories, Target
from streams.attributes.corpus import USER, Corpus, Profiles, field_name, read_profiles
from streams.attributes.declared import BIO, DATE_FIELDS, Declarations, Label, fold
from streams.attributes.options import LabelOptions
from streams.attributes.preparation import NAMING_FIELDS, Preparation
from streams.errors import UptakeError
from streams.reading.tables import read_table
from streams.wording import printable

SOURCE = "label_source"
LINKED = "linked "
MISSING = ("NA", "N/A", "NaN", "nan", "NULL", "null")
"""What statistics packages write in an empty cell."""


def read_labels(path: Path, *columns: str) -> dict[str, Label]:
    """From the first of `columns` that the table has, or from rows of user, attribute and value."""
    table = read_table(path, {**USER, "value": [*columns, "label"]}, {"attribute": [], SOURCE: []})
    if "attribute" in table.columns:
        table = table.filter(pl.col("attribute").is_in(columns))
    if SOURCE not in table.columns:
        table = table.with_columns(pl.lit(None, pl.String).alias(SOURCE))
    labels: dict[str, Label] = {}
    for user, value, source in table.filter(~pl.col("value").is_in(MISSING)).select("user", "value", SOURCE).rows():
        earlier = labels.setdefault(user, Label(value, source or "")).value
        if fold(earlier) != fold(value):
            raise UptakeError(printable(f"{path} labels user {user} as both {earlier} and {value}"))
    if not labels:
        raise UptakeError(f"{path} has no value for {columns[0]} in any row")
    return labels


def values(labels: Mapping[str, Label], target: Target | None = None) -> dict[str, str]:
    """`Female` and `female` are one value, spelt as `target` has it or else as most labels do."""
    spellings = target.names if isinstance(target, Categories) else ()
    counted = Counter(label.value for label in labels.values()).most_common()
    usual = {fold(value): value for value in reversed([*spellings, *(value for value, _ in counted)])}
    return {user: usual[fold(label.value)] for user, label in labels.items()}


def compiles(options: LabelOptions) -> bool:
    if bool(options.linked_profiles) != bool(options.matches):
        raise UptakeError("--linked-profiles and --matches need each other")
    return not options.labels or bool(options.names or options.matches)


def compile_labels(corpus: Corpus, options: LabelOptions) -> dict[str, Label]:
    """A user's own profile outranks a linked one, unless all it offers is a name."""
    names = _read_names(options.names, options.attribute) if options.names else {}
    direct = Declarations(field_name(options.field or options.attribute), _is_age(options), {}, options.graduation_age)
    by_name = replace(direct, names=names)
    linked, latest = _read_linked(options), dict(corpus.posts.select("user", "time").iter_rows())
    labels = {}
    for user in sorted({*corpus.profiles, *latest}):
        today = date(options.as_of, 12, 31) if options.as_of else _day(latest.get(user))
        own, other = corpus.profiles.get(user, {}), linked.get(user, {})
        for reader, profile in ((direct, own), (direct, other), (by_name, own), (by_name, other)):
            if label := reader.label(profile, today):
                labels[user] = label if profile is own else label._replace(source=LINKED + label.source)
                break
    return labels


def hiding_sources(preparation: Preparation, labels: Mapping[str, Label], options: LabelOptions) -> Preparation:
    """Hide from every user whatever labelled any user, or the model would learn to read the answer off."""
    sources = {label.source.removeprefix(LINKED) for label in labels.values()}
    hidden = {*preparation.hidden, *sources, field_name(options.attribute), field_name(options.field or "")}
    if _is_age(options):
        hidden |= {*DATE_FIELDS}
    if sources & {"name", "firstname"}:
        hidden |= {*NAMING_FIELDS}
    hides_ages = preparation.hides_ages or BIO in sources
    return replace(preparation, hidden=tuple(sorted(hidden - {"", BIO})), hides_ages=hides_ages)


def _is_age(options: LabelOptions) -> bool:
    return field_name(options.attribute) == "age"


def _day(time_ms: int | None) -> date:
    return (
        date.today() if time_ms is None else (datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=time_ms)).date()
    )


def _read_names(path: Path, attribute: str) -> dict[str, str]:
    """A name that is listed with two values labels nobody."""
    table = read_table(path, {"name": ["name", "first_name", "given_name"], "value": [attribute, "label"]})
    listed: dict[str, dict[str, str]] = defaultdict(dict)
    for name, value in table.drop_nulls().iter_rows():
        listed[fold(name)][fold(value)] = value
    return {name: next(iter(found.values())) for name, found in listed.items() if len(found) == 1}


def _read_linked(options: LabelOptions) -> Profiles:
    if not (options.linked_profiles and options.matches):
        return {}
    matches = read_table(options.matches, {"a": [], "b": []}, {"score": []})
    if "score" in matches.columns:
        scores = matches["score"].cast(pl.Float64, strict=False)
        if scores.null_count():
            raise UptakeError(f"{options.matches} has a score that is not a number")
        matches = matches.with_columns(scores).filter(scores >= options.min_match_score).sort("score")
    profiles = read_profiles(options.linked_profiles)
    return {ours: profiles[theirs] for ours, theirs in matches.select("a", "b").iter_rows() if theirs in profiles}
