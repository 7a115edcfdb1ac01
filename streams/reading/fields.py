"""The names that a plain record's fields, or a table's columns, usually go by."""

from streams.reading.options import ReadOptions

_USUAL = {
    "user": "user user_id_str user_id author_id from_user_id account_id did uid author account "
    "user_screen_name screen_name username author_username from_user handle",
    "timestamp": "timestamp timestamp_utc timestamp_ms created_at created_utc datetime publish_date published_at "
    "posted_at tweet_time event_time ts time created date",
    "text": "text full_text tweet_text content tweet message body",
    "id": "post_id tweet_id status_id id_str id",
    "handle": "handle user_screen_name screen_name author_username author_handle username",
    "platform": "platform",
    "language": "language lang tweet_language",
    "repost": "repost is_repost is_retweet retweet retweeted_id retweeted_user_id",
    "name": "display_name user_display_name user_name author_name name",
    "description": "user_description author_description description bio",
    "location": "user_location author_location location",
    "followers": "followers followers_count follower_count user_followers user_followers_count",
    "following": "following following_count friends_count user_friends user_friends_count",
    "post_count": "post_count statuses_count user_tweets user_statuses_count",
}
# `url` is missing here because exports give that name to the post's own address.
_ONE_TOPIC = {"hashtag": "hashtag tag", "url": "link expanded_url", "mention": "mention"}
_MANY_TOPICS = {
    "hashtag": "hashtags entities_hashtags tweet_hashtags tags",
    "url": "urls links entities_urls",
    "mention": "mentions mentioned_names user_mentions entities_mentions",
}


def named_fields(options: ReadOptions) -> dict[str, str]:
    """The fields that the user has named. A named hashtag field may hold a list."""
    named = {
        "user": options.user_field,
        "timestamp": options.time_field,
        "hashtags": options.hashtag_field,
        "text": options.text_field,
        "id": options.id_field,
    }
    return {ours: theirs for ours, theirs in named.items() if theirs}


def field_names(options: ReadOptions) -> dict[str, list[str]]:
    """Every field's names, best first. `hashtag` and `hashtags` stand for whatever kind of topic is adopted."""
    named, usual = named_fields(options), dict(_USUAL)
    if not named.keys() & {"hashtags", "text"}:
        usual |= {"hashtag": _ONE_TOPIC[options.topic_kind], "hashtags": _MANY_TOPICS[options.topic_kind]}
    others = {ours: names.split() for ours, names in usual.items() if ours not in named}
    return {ours: [theirs] for ours, theirs in named.items()} | others
