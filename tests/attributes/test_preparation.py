from datetime import date

import polars as pl
import pytest

from streams.attributes.declared import BIO, Declarations
from streams.attributes.preparation import Preparation

TODAY = date(2020, 6, 15)
SENTENCES = {
    "en": "The weather is lovely today, so we are walking to the market with the children",
    "ru": "Сегодня прекрасная погода, поэтому мы идём на рынок вместе с детьми",
    "de": "Das Wetter ist heute schön, deshalb gehen wir mit den Kindern zum Markt",
    "fr": "Il fait très beau aujourd'hui, alors nous allons au marché avec les enfants",
    "it": "Oggi il tempo è bellissimo, quindi andiamo al mercato con i bambini",
    "es": "Hoy hace muy buen tiempo, así que vamos al mercado con los niños",
    "pt": "Hoje o tempo está muito bom, então vamos à feira com as crianças",
    "ko": "오늘은 날씨가 좋아서 아이들과 함께 시장에 갑니다",
}


def admitted(preparation, texts, language=None, repost=False):
    posts = pl.DataFrame({"text": texts}).with_columns(language=pl.lit(language, pl.String), repost=repost)
    return posts.filter(preparation.admits(posts))["text"].to_list()


def age(profile):
    return Declarations("age", True, {}, 22).label(profile, TODAY)


@pytest.mark.parametrize("language", SENTENCES)
def test_the_filter_keeps_one_language_and_posts_that_have_none(language):
    texts = [*SENTENCES.values(), "😀\x01"]
    assert admitted(Preparation((language,)), texts) == [SENTENCES[language], "😀\x01"]


def test_the_platforms_tag_outranks_the_detector():
    assert admitted(Preparation(("pt",)), [SENTENCES["en"]], "pt-BR") == [SENTENCES["en"]]


def test_reposts_are_dropped():
    assert admitted(Preparation(), ["RT @a: theirs", "RT“@a: theirs”", "ART @a", None]) == ["ART @a"]
    assert admitted(Preparation(), ["theirs"], repost=True) == []


@pytest.mark.parametrize(
    "bio",
    [
        *("Baker. 30 years old", "Мне 30 лет, пекарь", "Bäcker | 30 Jahre alt", "J’ai 30 ans.", "Ho 30 anni"),
        *("Tengo 30 años", "padeiro, 30 anos", "30살 / 제빵사", "born in 1990", "1990 г.р.", "née en 1990"),
        *("1990년생", "Class of 2012", "выпуск 2012"),
    ],
)
def test_a_bio_gives_an_age_that_is_then_hidden(bio):
    assert age({"description": bio}) == ("30", BIO)
    hidden = Preparation(hides_ages=True).author("u", [bio], {"description": bio})
    assert not any(character.isdigit() for character in hidden.posts[0] + hidden.profile["description"])


@pytest.mark.parametrize("bio", ["20 ans d'expérience", "Mum of a 12 year old", "15 лет опыта", "born in 1900"])
def test_other_numbers_in_a_bio_are_no_age(bio):
    assert age({"description": bio}) is None


def test_the_most_direct_source_of_an_age_wins():
    assert age({"age": "41", "birthdate": "1990-01-01"}) == ("41", "age")
    assert age({"birthdate": "1990-12-25", "graduationyear": "2000"}) == ("29", "birthdate")
    assert age({"birthday": "25 December", "graduationyear": "2000"}) == ("42", "graduationyear")


def test_given_names_are_found_where_each_language_puts_them():
    reader = Declarations("gender", False, {"anna": "f", "james": "m", "иван": "m", "민준": "m"}, 22)
    names = ["Dr. ANNA James", "Петров Иван", "김민준", "Xiu James"]
    found = [reader.label({"name": name}, TODAY) for name in names]
    assert [label and label.value for label in found] == ["f", "m", "m", None]


def test_a_hidden_name_is_cut_out_of_everything():
    profile = {"name": "Mo Brooks", "handle": "mb5", "description": "Mo from town"}
    author = Preparation(hidden=("name", "handle")).author("u", ["More from #TeamBrooks and @MB5"], profile)
    assert (author.posts, author.profile) == (["More from #Team and @"], {"description": " from town"})
