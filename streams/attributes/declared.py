"""Labels that profiles declare: a stated field, a birth date, a graduation year or a given name."""

import contextlib
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

from dateutil import parser

from streams.attributes import phrases
from streams.attributes.preparation import is_korean

BIRTH_FIELDS = ("birthdate", "dateofbirth", "birthday", "dob", "bdate", "born", "birthyear", "yearofbirth")
GRADUATION_FIELDS = ("graduationyear", "yearofgraduation", "graduation", "graduated", "classof")
DATE_FIELDS = (*BIRTH_FIELDS, *GRADUATION_FIELDS)
BIO = "description phrase"
PLAUSIBLE_AGES = range(10, 111)


class Label(NamedTuple):
    value: str
    source: str
    """The profile field that it came from, or `BIO`."""


@dataclass(frozen=True)
class Declarations:
    field: str
    is_age: bool
    names: Mapping[str, str]
    """From folded given names to values."""
    graduation_age: int

    def label(self, profile: Mapping[str, str], today: date) -> Label | None:
        """The most direct thing that a profile says."""
        if self.field in profile and not (self.is_age and self.field in DATE_FIELDS):
            return Label(profile[self.field], self.field)
        for age, source in self._ages(profile, today) if self.is_age else ():
            if age in PLAUSIBLE_AGES:
                return Label(str(age), source)
        if self.names:
            for field in ("firstname", "name"):
                for name in _given_names(profile.get(field, "")):
                    if name in self.names:
                        return Label(self.names[name], field)
        return None

    def _ages(self, profile: Mapping[str, str], today: date) -> Iterator[tuple[int | None, str]]:
        for field in BIRTH_FIELDS:
            yield _age(profile.get(field, ""), today), field
        bio = profile.get("description", "")
        yield phrases.number_in(bio, phrases.AGE), BIO
        if born := phrases.number_in(bio, phrases.BIRTH_YEAR):
            yield today.year - born, BIO
        graduations = [(phrases.number_in(profile.get(field, ""), phrases.YEAR), field) for field in GRADUATION_FIELDS]
        for year, source in (*graduations, (phrases.number_in(bio, phrases.GRADUATION_YEAR), BIO)):
            if year:
                yield today.year - year + self.graduation_age, source


def fold(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def _age(birth: str, today: date) -> int | None:
    """A birthday with no year says nothing, and a year with no day is taken from its start."""
    if not (year := phrases.number_in(birth, phrases.YEAR)):
        return None
    born = datetime(year, 1, 1)
    with contextlib.suppress(ValueError, OverflowError):
        born = parser.parse(birth, default=born, ignoretz=True)
    return today.year - year - ((today.month, today.day) < (born.month, born.day))


def _given_names(full_name: str) -> list[str]:
    """Only where a given name can stand, since many family names are given names too."""
    words = re.findall(r"[^\W\d_]+(?:-[^\W\d_]+)*(?![\w.])", fold(full_name))
    if words and is_korean(words[0]):
        return [words[0][1:], *words[:2]]
    family_name_may_lead = re.search("[а-я]", "".join(words))
    return words[:2] if family_name_may_lead else words[:1]
