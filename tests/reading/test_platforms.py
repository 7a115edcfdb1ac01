import pytest
from hypothesis import given
from hypothesis import strategies as st

from streams.reading.options import ReadOptions
from streams.reading.records import Parser
from tests.reading.samples import (
    DID,
    ISO,
    MS,
    NOW_MS,
    encoded,
    jetstream,
    pairs,
    parse,
    plain,
    sky_account,
    sky_record,
    sky_view,
    toot,
    v1,
    v1_entities,
    v2,
)

LONG = {"full_text": "all of it", "entities": v1_entities("Seen", "Hidden")}
RETWEET = [{"type": "retweeted", "id": "5"}]
ORIGINAL = v2("seen", "hidden", user="7", post="5")
SKY_REPOST = {"post": sky_view("a"), "reason": {"by": {"did": "did:plc:bob"}, "indexedAt": ISO}}

CASES = {
    "v1": (v1("A", "a", "b"), "42", "a b"),
    "v1 extended": (v1("seen", extended_tweet=LONG), "42", "seen hidden"),
    "v1 retweet": (v1("see", retweeted_status=v1("seen", user="7", extended_tweet=LONG)), "42", "seen hidden"),
    "v1 quote": (v1("mine", quoted_status=v1("theirs", user="7")), "42", "mine"),
    "v1 before entities": (v1(entities=None, text="an #old one"), "42", "old"),
    "v1 search page": ({"statuses": [v1("a"), v1("b")], "search_metadata": {}}, "42", "a b"),
    "v2 stream": ({"data": v2("A"), "matching_rules": []}, "42", "a"),
    "v2 retweet": (
        {"data": [v2("see", referenced_tweets=RETWEET)], "includes": {"tweets": [ORIGINAL]}},
        "42",
        "seen hidden",
    ),
    "v2 retweet alone": ({"data": v2("seen", referenced_tweets=RETWEET)}, "42", "seen"),
    "v2 flat retweet": (v2("see", referenced_tweets=[ORIGINAL | RETWEET[0]]), "42", "seen hidden"),
    "v2 flat quote": (v2("mine", referenced_tweets=[ORIGINAL | {"type": "quoted"}]), "42", "mine"),
    "v2 long": (v2("a", note_tweet={"text": "#a #b"}), "42", "a b"),
    "jetstream": (jetstream(sky_record("A", tags=["b"])), DID, "a b"),
    "post view": (sky_view("a"), DID, "a"),
    "feed": ({"feed": [{"post": sky_view("a")}]}, DID, "a"),
    "repost": (SKY_REPOST, "did:plc:bob", "a"),
    "status": (toot("A"), "ada@one.example", "a"),
    "remote status": (toot("a", acct="ada@two.example"), "ada@two.example", "a"),
    "boost": (toot(content="", reblog=toot("a", acct="bob")), "ada@one.example", "a"),
    "streamed status": ({"event": "update", "payload": encoded([toot("a")])[0].decode()}, "ada@one.example", "a"),
    "plain": (plain(hashtag=" #Python "), "42", "python"),
    "plain list": ({"user": 42, "hashtags": ["#A", "b"], "timestamp": MS}, "42", "a b"),
    "plain string": ({"user": "42", "hashtags": "a, b", "timestamp": ISO}, "42", "a b"),
    "plain text": ({"user": "42", "text": "on #A", "timestamp": ISO}, "42", "a"),
    "plain list over text": ({"user": "42", "hashtags": ["a"], "text": "#b", "timestamp": ISO}, "42", "a"),
    "other names": ({"userId": 42, "Tags": ["a"], "created_at": ISO}, "42", "a"),
    "objects": ({"user": {"id": 42}, "hashtags": [{"text": "a"}], "created_at": ISO, "location": {}}, "42", "a"),
    "platforms' field names": (plain(data=[1], post={}, delete=True, limit=2, name=3), "42", "python"),
}
NOTICES = [
    None,
    b"\r\n",
    {"delete": {"status": {"id": 1, "user_id": 42}}},
    {"limit": {"track": 5}},
    {"user_suspend": {"id": 42}},
    {"id": "1", "action": "delete", "reason": "deactivated"},
    {"data": {"delete": {"tweet": {"id": "1"}}}},
    {"meta": {"result_count": 0}},
    {"event": "delete", "payload": "7"},
    jetstream({"text": 5}, collection="example.other"),
    jetstream(None, operation="delete"),
    sky_account(active=False, status="deactivated"),
    sky_account(active=False, status="takendown"),
]


@pytest.mark.parametrize(("record", "user", "hashtags"), CASES.values(), ids=CASES)
def test_each_shape_gives_its_adoptions_when_new_and_when_familiar(record, user, hashtags):
    parsed = parse(record, record)
    assert parsed.rejected == []
    expected = [(user, hashtag, MS, index) for index in (0, 1) for hashtag in hashtags.split()]
    assert parsed.adoptions.select("user", "hashtag", "time", "record").rows() == expected


@given(st.lists(st.sampled_from([case[0] for case in CASES.values()] + NOTICES), max_size=12))
def test_a_record_reads_the_same_whatever_came_before(records):
    alone = [row for record in records for row in parse(record).adoptions.drop("record").rows()]
    assert parse(*records).adoptions.drop("record").rows() == alone


def test_posts_carry_their_id_handle_and_platform():
    page = {"data": [v2("a")], "includes": {"users": [{"id": "42", "username": "ada"}]}}
    assert parse(v1("a"), page, sky_view("a"), toot("a")).adoptions.select("post", "handle", "platform").rows() == [
        ("900000000000000001", "u42", "twitter"),
        ("900000000000000001", "ada", "twitter"),
        (f"at://{DID}/app.bsky.feed.post/k1", "ada.example", "bluesky"),
        ("https://one.example/statuses/7", "ada@one.example", "mastodon"),
    ]


def test_one_numeric_id_on_three_servers_is_three_users():
    assert len(set(pairs(v1("a"), toot("a"), toot("a", server="two.example")))) == 3


def test_an_edit_keeps_the_first_id_and_an_id_stands_in_for_a_missing_time():
    edited = v2("a", post=str(5 << 40), created_at=None, edit_history_tweet_ids=["1", "2"])
    assert parse({"data": edited}).adoptions.select("post", "time").rows() == [("1", 1_288_834_974_657 + (5 << 18))]


def test_blueskys_server_overrules_a_client_clock_that_runs_ahead():
    assert parse(jetstream(sky_record("a", createdAt="2099-01-01T00:00:00Z"))).adoptions["time"][0] == MS + 2000


def test_notices_are_counted_and_delete_nobody():
    parsed = parse(*NOTICES, v1())
    assert (parsed.notices, parsed.posts, parsed.without_hashtags) == (len(NOTICES), 1, 1)
    assert parsed.rejected == parsed.deleted == []


def test_deleted_accounts_are_reported():
    v2_notice = {"data": {"user_delete": {"user": {"id": "8"}}}}
    parsed = parse({"user_delete": {"id": 7}}, v2_notice, sky_account(active=False, status="deleted"))
    assert parsed.deleted == [(0, "7"), (1, "8"), (2, DID)]


def test_a_bad_post_does_not_cost_its_page():
    parsed = parse({"data": [v2("a", user=None), v2("b")]})
    assert parsed.adoptions["hashtag"].to_list() == ["b"]
    assert "author_id" in parsed.rejected[0][1]


def test_urls_and_mentions_can_be_the_topic():
    tweet = v1(entities=v1_entities("a", urls=["https://a.example/x", "https://x.com/i/web/status/1"], mentions=["7"]))
    texted = plain(text="see https://a.example/x, @U7 (not me@mail.example)")
    assert {url for _, url in pairs(tweet, tweet, texted, toot(), topic_kind="url")} == {"https://a.example/x"}
    assert pairs(tweet, texted, topic_kind="mention") == [("42", "u7")] * 2
    assert pairs(plain(urls=["https://a.example"]), topic_kind="url") == [("42", "https://a.example")]


def test_paths_reach_into_an_envelope():
    assert pairs({"body": {"tweet": v1("a")}}, record_path="body.tweet") == [("42", "a")]
    assert pairs({"body": encoded([v1("a")])[0].decode()}, record_path="body") == [("42", "a")]
    own = {"user": "wrong", "who": [{"key": 42}], "at": {"ms": MS}, "labels": [{"v": "A"}, {"v": "b"}]}
    fields = {"user_field": "who.0.key", "time_field": "at.ms", "hashtag_field": "labels.v"}
    assert pairs(own, **fields) == [("42", "a"), ("42", "b")]
    assert parse(plain(), **fields).rejected == [(0, "the record has nothing at who.0.key")]


def test_whole_posts_keep_text_language_and_profile():
    records = [v1(), v1(retweeted_status=v1(user="7", extended_tweet=LONG)), toot(), {"user": "1", "text": "RT @b: x"}]
    posts = Parser(ReadOptions()).parse_posts(encoded(records), NOW_MS).contents
    assert posts.select("text", "language", "repost", "mentions", "followers", "time").rows() == [
        ("words & more", "en", False, [], 3, MS),
        ("all of it", "en", True, ["7"], 3, MS),
        ("Tea & cake\n#a", None, False, [], None, MS),
        ("RT @b: x", None, True, ["@b"], None, None),
    ]
