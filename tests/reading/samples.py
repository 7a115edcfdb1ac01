"""Invented records in each platform's shape, and short ways to read them."""

import json

import polars as pl

from streams.reading.files import read_adoptions
from streams.reading.options import ReadOptions
from streams.reading.records import Parser
from streams.reading.summary import Summary

NOW_MS = 1_700_000_000_000
SECONDS = 1_396_000_000
MS = SECONDS * 1000
ISO = "2014-03-28T09:46:40.000Z"
DID = "did:plc:ada"


def encoded(records):
    return [
        record if record is None or isinstance(record, bytes) else json.dumps(record).encode() for record in records
    ]


def parse(*records, **options):
    return Parser(ReadOptions(**options)).parse(encoded(records), NOW_MS)


def pairs(*records, **options):
    parsed = parse(*records, **options)
    assert parsed.rejected == []
    return parsed.adoptions.select("user", "hashtag").rows()


def read(*paths, **options):
    """The (user, hashtag, time) rows of some files, and their summary."""
    summary = Summary()
    batches = list(read_adoptions(paths, ReadOptions(**options), summary))
    return pl.concat(batches).select("user", "hashtag", "time").rows() if batches else [], summary


def plain(user="42", hashtag="python", timestamp=SECONDS, **others):
    return {"user": user, "hashtag": hashtag, "timestamp": timestamp, **others}


def v1_entities(*tags, urls=(), mentions=()):
    return {
        "hashtags": [{"text": tag, "indices": [0, 1]} for tag in tags],
        "urls": [{"url": "https://t.co/x", "expanded_url": url} for url in urls],
        "user_mentions": [{"id": int(user), "id_str": user, "screen_name": f"u{user}"} for user in mentions],
    }


def v1(*tags, user="42", post="900000000000000001", **others):
    return {
        "created_at": "Fri Mar 28 09:46:40 +0000 2014",
        "id": float(post),
        "id_str": post,
        "text": "words &amp; more",
        "lang": "en",
        "user": {"id": int(user), "id_str": user, "screen_name": f"u{user}", "name": "Ada", "followers_count": 3},
        "entities": v1_entities(*tags),
        **others,
    }


def v2(*tags, user="42", post="900000000000000001", **others):
    entities = {"hashtags": [{"start": 0, "end": 1, "tag": tag} for tag in tags]}
    return {"id": post, "author_id": user, "created_at": ISO, "text": "words", "entities": entities, **others}


def sky_record(*tags, **others):
    facets = [{"features": [{"$type": "app.bsky.richtext.facet#tag", "tag": tag}]} for tag in tags]
    return {"text": "words #unlinked", "createdAt": ISO, "langs": ["de"], "facets": facets, **others}


def jetstream(record, collection="app.bsky.feed.post", operation="create"):
    commit = {"operation": operation, "collection": collection, "rkey": "k1", "record": record}
    return {"did": DID, "time_us": (SECONDS + 2) * 10**6, "kind": "commit", "commit": commit}


def sky_account(**state):
    return {"did": DID, "time_us": SECONDS * 10**6, "kind": "account", "account": state}


def sky_view(*tags):
    author = {"did": DID, "handle": "ada.example"}
    return {"uri": f"at://{DID}/app.bsky.feed.post/k1", "author": author, "record": sky_record(*tags), "indexedAt": ISO}


def toot(*tags, acct="ada", server="one.example", **others):
    return {
        "id": "7",
        "uri": f"https://{server}/statuses/7",
        "created_at": ISO,
        "account": {"id": "42", "acct": acct, "url": f"https://{server}/@ada"},
        "content": '<p>Tea &amp; <a href="https://a.example/x">cake</a><br><a class="mention" href="/t">#a</a></p>',
        "tags": [{"name": tag} for tag in tags],
        "reblog": None,
        **others,
    }
