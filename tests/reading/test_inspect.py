import json

from tests.reading.samples import SECONDS, plain, v1, v1_entities


def save(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_overlapping_archives_count_once_but_rows_without_ids_never_merge(uptake, tmp_path):
    first = save(tmp_path / "a.jsonl", plain("9", "B", SECONDS + 5), v1("A", "b"), v1(post="2"), {"limit": {}}, "torn")
    second = save(tmp_path / "b.jsonl", v1("A", "b"), plain("9", "B", SECONDS + 5))
    result = uptake("inspect", first, second, "--out", tmp_path / "events.tsv", "--json")
    assert result.code == 0
    assert (tmp_path / "events.tsv").read_text().splitlines() == [
        "user\thashtag\ttimestamp",
        f"42\ta\t{SECONDS}",
        f"42\tb\t{SECONDS}",
        *[f"9\tb\t{SECONDS + 5}"] * 2,
    ]
    report = json.loads(result.out)
    counts = {"posts": 5, "adoptions": 4, "users": 2, "hashtags": 2, "repeated_adoptions": 2, "without_hashtags": 1}
    assert (counts | {"notices": 1, "rejected": 1, "last": "2014-03-28T09:46:45Z"}).items() <= report.items()
    assert report["problems"][0].startswith(f"{first}, line 5: ")


def test_the_report_for_people(uptake, tmp_path):
    result = uptake("inspect", save(tmp_path / "a.jsonl", v1("A")))
    for part in ("JSON Lines, Twitter v1.1", "2014-03-28T09:46:40Z to", "a (1)"):
        assert part in result.out


def test_profiles_and_the_mention_graph(uptake, tmp_path):
    mention = v1(entities=v1_entities(mentions=["7", "7", "42"]))
    retweet = v1(post="2", retweeted_status=v1(user="7"))
    by_handle = plain("7", text="@U42 and @stranger", platform="twitter", name="=Bob")
    path = save(tmp_path / "a.jsonl", mention, mention, retweet, by_handle)
    assert uptake("inspect", path, "--profiles", tmp_path / "p.csv", "--mentions", tmp_path / "m.csv").code == 0
    assert (tmp_path / "m.csv").read_text().split() == ["source,target,weight", "42,7,2", "7,42,1", "7,stranger,1"]
    assert (tmp_path / "p.csv").read_text().split()[1:] == ["42,u42,twitter,Ada,,,3,,", "7,,twitter,'=Bob,,,,,"]


def test_a_useless_file_fails_and_writes_nothing(uptake, tmp_path):
    path = save(tmp_path / "a.jsonl", {"temperature": 20})
    result = uptake("inspect", path, "--out", tmp_path / "events.tsv")
    assert (result.code, list(tmp_path.iterdir())) == (1, [path])
    assert "expected a Twitter, Bluesky or Mastodon post" in result.err


def test_an_input_is_never_overwritten(uptake, tmp_path):
    path = save(tmp_path / "a.jsonl", plain())
    assert uptake("inspect", path, "--out", path).code == 1
    assert json.loads(path.read_text()) == plain()


def test_a_sample_of_a_topic(uptake, kafka):
    kafka.create("inspected")
    kafka.send("inspected", [*(plain(str(n), "old") for n in range(5)), plain("a"), b"torn", plain("b")])
    result = uptake("inspect", "--broker", kafka.address, "--topics", "inspected", "--sample", 3, "--json")
    report = json.loads(result.out)
    assert (report["posts"], report["users"], report["top_hashtags"]) == (2, 2, {"python": 2})
    assert report["problems"][0].startswith("inspected/0 at offset 6: ")


def test_every_partition_is_sampled_and_an_absent_or_empty_topic_is_an_error(uptake, kafka):
    command = "inspect", "--broker", kafka.address, "--topics", "inspected-wide", "--json"
    assert "no topic inspected-wide" in uptake(*command).err
    kafka.create("inspected-wide", partitions=3)
    assert "holds no posts" in uptake(*command).err
    kafka.send("inspected-wide", [plain(str(n)) for n in range(30)])
    assert json.loads(uptake(*command).out)["users"] == 30
