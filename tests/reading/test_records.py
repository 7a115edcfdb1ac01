import json
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streams.reading.options import ReadOptions
from streams.reading.platforms.plain import Plain
from streams.reading.records import Parser
from streams.reading.sources import MAX_RECORD_BYTES
from streams.reading.topics import fold, hashtags_in, listed_in
from tests.reading.samples import NOW_MS, encoded, jetstream, pairs, parse, plain, sky_record, sky_view, toot, v1, v2

BAD = {
    "not valid JSON": b'{"user": "42", ',
    "not a JSON object": b"42",
    "not UTF-8": b'{"user": "Jos\xe9", "hashtag": "a", "timestamp": 1}',
    "nested too deeply": b'{"a":' * 100_000,
    "larger than 16 MiB": b" " * MAX_RECORD_BYTES + b"{}",
    "--schema-registry": b"\0\0\0\0\1data",
    "has no user (its fields: temperature)": {"temperature": 20},
    "has no user": plain(user=" "),
    "has no time": plain(timestamp=None),
    "no hashtag, hashtags or text": {"user": "42", "timestamp": 1, "subject": "a"},
    "wrong type": plain(user=True),
    "rounded an id (1.23E+17)": plain(user="1.23E+17"),
    "rounded an id (9E+17)": plain(id="9E+17"),
    "reformatted an id (123,456,789)": plain(user="123,456,789"),
    "floating-point": plain(user=1.23e17),
    "longer than 512": plain(user="x" * 513),
    "longer than 2048": plain(hashtag="x" * 2049),
    "more than 100 hashtags": plain(hashtags=[f"t{n}" for n in range(101)]),
    "in the future": plain(timestamp=NOW_MS // 1000 + 301),
    "before 1970": plain(timestamp=-1),
}

scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8)
values = st.recursive(scalars, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner))


@pytest.mark.parametrize(("cause", "record"), BAD.items(), ids=list(BAD))
def test_a_bad_record_is_named_and_costs_only_itself(cause, record):
    parsed = parse(plain(), record, plain())
    assert [(index, cause in reason) for index, reason in parsed.rejected] == [(1, True)]
    assert parsed.adoptions["record"].to_list() == [0, 2]


def test_a_clock_may_run_five_minutes_ahead():
    assert pairs(plain(timestamp=NOW_MS + 300_000)) == [("42", "python")]


def test_ids_stay_exact():
    ids = ["007", "1e10", "Ada", "ada", "192.168.100.200", 123456789012345678901234567890]
    assert [user for user, _ in pairs(*map(plain, ids))] == list(map(str, ids))


def test_an_empty_batch_has_the_usual_columns():
    assert parse().adoptions.schema == parse(plain()).adoptions.schema == parse(v1("a")).adoptions.schema


@given(
    st.lists(
        st.builds(
            plain,
            st.sampled_from(["1", "a_b", " 1", "1.2E+17", "1.0", "1,000,000", "é"]),
            st.sampled_from(["a", "É", "#a #b", "", "a b"]),
            st.sampled_from([0, 1_396_000_000, 1_396_000_000_123, 10**11, 10**15, 2**70]),
            id=st.sampled_from([None, "", "5", "5E+17"]),
        ),
        max_size=3,
    )
)
@settings(max_examples=300)
def test_the_column_shortcut_agrees_with_the_long_way(records):
    quick, slow = parse(*records), parse(*records, None)
    assert (quick.adoptions.rows(), quick.rejected) == (slow.adoptions.rows(), slow.rejected)


@given(st.data(), st.sampled_from(["hashtag", "url", "mention"]))
@settings(max_examples=300)
def test_no_value_in_any_field_makes_the_parser_raise(data, kind):
    sound = [
        plain(text="a", followers=1),
        v1("a"),
        {"data": v2("a")},
        jetstream(sky_record("a")),
        sky_view(),
        toot("a"),
    ]
    original = data.draw(st.sampled_from(sound))
    holder = record = json.loads(json.dumps(original))
    key = data.draw(st.sampled_from(sorted(holder)))
    while isinstance(holder[key], dict) and data.draw(st.booleans()):
        holder = holder[key]
        key = data.draw(st.sampled_from(sorted(holder)))
    holder[key] = data.draw(values)
    parser = Parser(ReadOptions(topic_kind=kind))
    for read in (parser.parse, parser.parse_posts):
        parsed = read(encoded([original, record]), NOW_MS)
        assert parsed.posts + parsed.notices + len(parsed.rejected) >= 2


@given(st.binary(max_size=40))
def test_no_bytes_make_the_parser_raise(value):
    parsed = parse(value)
    assert parsed.notices + len(parsed.rejected) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#one, (#two) and #3rd!", ["one", "two", "3rd"]),
        ("room #12, C#, a#b, &#39;, #_", []),
        ("＃東京 です。#タワー", ["東京", "タワー"]),
        ("❤️#love #️⃣ #हिन्दी #col·legi", ["love", "हिन्दी", "col·legi"]),
        ("https://a.example/#top a.example/b?c=#d #real", ["real"]),
        ("#glued#together #ftp://x and/or #fine", ["fine"]),
    ],
)
def test_hashtags_in_text(text, expected):
    assert hashtags_in(text) == expected


@pytest.mark.parametrize(
    "cell", ["a|é", "#a #é", "a; é", "['a', 'é']", '["#a", "#\\u00e9"]', "[{'text': 'a'}, {'text': 'é'}]"]
)
def test_lists_in_cells(cell):
    assert listed_in(cell) == ["a", "é"]


def test_folding():
    assert {fold(tag) for tag in ("Straße", "STRASSE", "＃ｓｔｒａｓｓｅ")} == {"strasse"}
    assert fold("Cafe\u0301") == fold("CAFÉ") == "café"


@given(st.text(max_size=6))
@settings(max_examples=300)
def test_folding_twice_changes_nothing(text):
    assert fold(fold(text)) == fold(text)


def test_the_published_schema_describes_the_plain_record():
    schema = json.loads((Path(__file__).parents[2] / "docs/schemas/input.json").read_text())
    assert set(schema["properties"]) == set(Plain.__struct_fields__)
    for example in schema["examples"]:
        jsonschema.validate(example, schema)
        assert ("42", "python") in pairs(example)
