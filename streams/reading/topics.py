"""Find hashtags, URLs and mentions in text and in table cells, and fold them so that they compare."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

MAX_TOPICS = 100
MAX_TOPIC_LENGTH = 2048

# Besides letters, marks and digits, scripts need these inside a word: joiners, the Catalan middle dot, Hebrew and
# Tibetan punctuation, Cyrillic kavyka, and Japanese wave dashes, voicing and ditto marks.
_JOINING = r"_\u200c\u200d\xb7\u05be\u05f3\u05f4\u0f0b\u0f0c\ua67e\u301c\uff5e\u309b\u309c\u30a0\u30fb\u3003"
_IN_HASHTAG = rf"\p{{L}}\p{{M}}\p{{Nd}}{_JOINING}"
_HASHTAG = rf"""
    [\#＃]
    (?<! [&{_IN_HASHTAG}] (?<! [\ufe0e\ufe0f] ) . )   # Not inside a word, though it may follow an emoji.
    (?! [\ufe0f\u20e3] )                              # Not the keycap emoji.
    (?= [\p{{Nd}}{_JOINING}]*+ [\p{{L}}\p{{M}}] )     # Not a bare number.
    ( [{_IN_HASHTAG}]++ )
    (?! [\#＃] | :// )
"""
_URL = re.compile(r"https?://[^\s<>\"…]*[^\s<>\"….,;:!?')\]]", re.IGNORECASE)
_ADDRESS = re.compile(r"https?://[!-~]+|(?<![\w.-])[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}/[!-~]*", re.ASCII | re.IGNORECASE)
_GLUED_SIGN = re.compile(r"#(?<=[!-~]#)")
_MENTION = re.compile(r"(?<![\w/@＠])[@＠](\w+(?:@[\w-]+(?:\.[\w-]+)+|(?:\.[\w-]+){2,})?)", re.ASCII)
_LISTED = re.compile(r"[^\s,;|#＃\[\]{}()'\"]+")
_LISTED_URL = re.compile(r"[^\s|\[\]{}'\",;](?:[^\s|\[\]{}'\",;]|[,;](?!\s|http|['\"]))*")
_ENTITY = re.compile(r"""['"](?:text|tag|name|expanded_url|screen_name|username)['"]: *u?['"]([^'"]+)""")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
MISSING = ("NA", "N/A", "#N/A", "NaN", "NULL", "None", "\\N", "character(0)")
"""What data tools write into a cell for an empty list."""


@cache
def _hashtag_pattern() -> Any:
    import regex  # Slow to load, and most inputs list their hashtags.

    return regex.compile(_HASHTAG, regex.VERBOSE)


def hashtags_in(text: str) -> list[str]:
    """The hashtags that Twitter would link.

    >>> hashtags_in("#Python on the #16 bus, example.com/#top")
    ['Python']
    """
    if "#" not in text and "＃" not in text:
        return []
    if "/" in text and _GLUED_SIGN.search(text):
        text = _ADDRESS.sub("://", text)
    return _hashtag_pattern().findall(text)


def urls_in(text: str) -> list[str]:
    return _URL.findall(text)


def mentions_in(text: str) -> list[str]:
    return _MENTION.findall(text)


def listed_in(cell: str) -> list[str]:
    """The items of a list that was written into one cell: `a|b`, `#a #b`, `['a', 'b']` or `[{'text': 'a'}]`."""
    if cell.isalnum():
        return [] if cell in MISSING else [cell]
    if cell in MISSING:
        return []
    cell = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), cell).encode("utf-16", "surrogatepass").decode("utf-16")
    cell = re.sub(r'^c(?=\(")', "", cell)
    return _ENTITY.findall(cell) or (_LISTED_URL if "://" in cell else _LISTED).findall(cell)


def single_in(cell: str) -> list[str]:
    """A cell that should hold one topic. It may be a title or a URL, so only a plain list is taken apart."""
    is_list = cell.startswith(("['", '["', "[{", "[]")) or (cell.count("#") > 1 and "://" not in cell)
    return listed_in(cell) if is_list or cell == "#N/A" else [cell]


def fold(topic: str) -> str:
    """The form in which topics are compared: NFKC, case folded, without the leading sign.

    >>> fold(" ＃Straße")
    'strasse'
    """
    if not topic.isascii():
        # Folding can undo the normal form, so one round would not be the last.
        topic = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", topic).casefold())
    return topic.casefold().strip().lstrip("#@ ")


@lru_cache(1 << 16)
def _checked(topic: str) -> str:
    if len(topic) > MAX_TOPIC_LENGTH or len(folded := fold(topic)) > MAX_TOPIC_LENGTH:
        raise ValueError(f"a hashtag is longer than {MAX_TOPIC_LENGTH} characters")
    return folded


def adopted(topics: Sequence[str]) -> list[str]:
    """The distinct topics of one post, folded, in order."""
    if len(topics) == 1 and (only := _checked(topics[0])):
        return [only]
    distinct = [topic for topic in dict.fromkeys(map(_checked, topics)) if topic]
    if len(distinct) > MAX_TOPICS:
        raise ValueError(f"the post has more than {MAX_TOPICS} hashtags")
    return distinct
