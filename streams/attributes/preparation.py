"""What a model may read of a user. It is saved with the model, so that training and prediction see alike."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl
import pycld2

from models.attributes.ngrams import Author
from streams.attributes.phrases import without_ages

NAMING_FIELDS = ("name", "handle", "firstname", "lastname")
PROFILE_FIELDS = ("name", "handle", "description", "location")
LANGUAGES = frozenset(code for _, code in pycld2.LANGUAGES) | {"he"}
UNTAGGED = ("", "und", "un", "unknown")


@dataclass(frozen=True)
class Preparation:
    languages: tuple[str, ...] = ()
    max_posts: int = 500
    hidden: tuple[str, ...] = ()
    """Profile fields. A hidden name or handle is also cut out of everything else that its owner wrote."""
    hides_ages: bool = False

    def admits(self, posts: pl.DataFrame) -> pl.Series:
        """Which posts are their authors' own words, in a wanted language or too short to have one."""
        own = posts["text"].is_not_null() & ~posts["repost"].fill_null(False)
        own &= ~posts["text"].str.contains(r"^RT\W{0,3}@").fill_null(False)
        if not self.languages:
            return own
        spoken = [_language(*post) for post in posts.select("text", "language").iter_rows()]
        return own & pl.Series([language in (*self.languages, *UNTAGGED) for language in spoken], dtype=pl.Boolean)

    def author(self, user: str, posts: Sequence[str], profile: Mapping[str, str]) -> Author:
        posts = posts[-self.max_posts :]
        shown = {field: value for field, value in profile.items() if field not in self.hidden}
        texts = [*posts, *shown.values()]
        names = " ".join(profile.get(field, "") for field in NAMING_FIELDS if field in self.hidden)
        if pattern := _name_pattern(names):
            texts = [pattern.sub("", text) for text in texts]
        if self.hides_ages:
            texts = [without_ages(text) for text in texts]
        return Author(user, texts[: len(posts)], dict(zip(shown, texts[len(posts) :], strict=True)))


def _language(text: str | None, tag: str | None) -> str:
    """The platform's tag if it is a language code, and otherwise CLD2's guess."""
    code = (tag or "").lower().replace("_", "-").partition("-")[0]
    if code in LANGUAGES:
        return code
    try:
        reliable, _, guesses = pycld2.detect(text or "", isPlainText=True)
    except pycld2.error:  # It refuses control characters.
        return ""
    code = guesses[0][1].partition("-")[0] if reliable else ""
    return "he" if code == "iw" else code


def _name_pattern(names: str) -> re.Pattern[str] | None:
    """Names hide inside handles and hashtags. Short ones hide in ordinary words too, so they must stand alone."""
    words = set(re.findall(r"\w{2,}", names))
    # Korean writes the family name and the given name as one word, and joins particles to either.
    korean = {part for word in words if is_korean(word) for part in (word, word[-2:])}
    longest_first = sorted(words | korean, key=lambda word: (-len(word), word))
    choices = [word if len(word) > 3 or word in korean else rf"\b{word}\b" for word in longest_first]
    return re.compile("|".join(choices), re.IGNORECASE) if choices else None


def is_korean(word: str) -> bool:
    return "가" <= word[:1] <= "힣"
