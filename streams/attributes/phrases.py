"""How a bio gives away an age, in English, Russian, German, French, Italian, Spanish, Portuguese and Korean."""

import re

_YEAR = r"(?<!\d)((?:19|20)\d\d)(?!\d)"
_PAUSE = r"[,.;|/•·!()\n–—]"
_I_AM = r"i['’]?m|i am|мне|ich bin|j['’]ai|ho|tengo|tenho"
_YEARS_OLD = r"years? old|y/?o|лет|года?|jahre(?: alt)?|ans|anni|años|anos|살|세"
_BORN = r"born(?: in)?|родил(?:ся|ась) в|geboren|jahrgang|née? en|nat[oa] nel|nacid[oa] en|nascid[oa] em"
_GRADUATED = r"class of|выпуск|abschluss|diplômée? en|laureat[oa] nel|promoción|turma de"

YEAR = re.compile(_YEAR)
# Only as a clause of its own: "20 ans d'expérience" and "mum of a 12 year old" are not the writer's age.
AGE = re.compile(
    rf"(?:^|(?<={_PAUSE})|\b(?:{_I_AM}))\s?(\d\d)\s?(?:{_YEARS_OLD})(?=\s?(?:$|{_PAUSE}))", flags=re.IGNORECASE
)
BIRTH_YEAR = re.compile(rf"\b(?:{_BORN}) {_YEAR}|{_YEAR} ?(?:г\. ?р|года рождения|년생)", flags=re.IGNORECASE)
GRADUATION_YEAR = re.compile(rf"\b(?:{_GRADUATED}) {_YEAR}|{_YEAR}년 졸업", flags=re.IGNORECASE)


def number_in(text: str, phrase: re.Pattern[str]) -> int | None:
    found = phrase.search(text)
    return int(found[found.lastindex or 0]) if found else None


def without_ages(text: str) -> str:
    if not re.search(r"\d\d", text):
        return text
    return AGE.sub("", BIRTH_YEAR.sub("", GRADUATION_YEAR.sub("", text)))
