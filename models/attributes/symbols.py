"""Lines of text as arrays of symbols: characters, tokens or shapes, with or without case."""

import functools
import re
import unicodedata
from collections.abc import Sequence
from typing import Literal

import numba
import numpy as np

Alphabet = Literal["characters", "uncased_characters", "tokens", "uncased_tokens", "shapes"]

BREAK, SPACE = ord("\n"), ord(" ")
UPPER, LOWER, DIGIT = ord("A"), ord("a"), ord("0")

# A link's host says something about its author; its path is mostly a random code.
_LINK_PATH = re.compile(r"/(?:(?<=\.[a-z]{2}/)|(?<=\.[a-z]{3}/))\S*")


class Symbols:
    r"""Every alphabet's reading of some lines. A `BREAK` stands before and after each line.

    >>> "".join(map(chr, Symbols(["Привет, 2024!!!"]).read("shapes")))
    '\nAa, 00!!\n'
    """

    def __init__(self, lines: Sequence[str]) -> None:
        text = "\n".join(["", *(unicodedata.normalize("NFC", line).replace("\n", " ") for line in lines), ""])
        encoded = _LINK_PATH.sub("", text).encode("utf-32-le", "surrogatepass")
        self._characters = np.frombuffer(encoded, np.int32).copy()
        present = np.flatnonzero(np.bincount(self._characters))
        table = np.zeros((2, present[-1] + 1), np.int32)
        table[:, present] = np.transpose([_describe(code) for code in present.tolist()])
        self._uncased, self._shapes = (row.take(self._characters) for row in table)

    def read(self, alphabet: Alphabet) -> np.ndarray:
        if alphabet == "shapes":
            return _squeeze(self._shapes)
        characters = self._uncased if alphabet.startswith("uncased") else self._characters
        return _tokenise(characters, self._shapes) if alphabet.endswith("tokens") else characters


@functools.cache
def _describe(code: int) -> tuple[int, int]:
    """A character's lower case and its shape. Punctuation and emoji are their own shapes."""
    character = chr(code)
    if character.isspace():
        shape = BREAK if code == BREAK else SPACE
    elif character.isdigit():
        shape = DIGIT
    elif character.isalpha() or unicodedata.category(character) in ("Mn", "Mc"):
        shape = UPPER if character.isupper() else LOWER
    else:
        shape = code
    return ord(character.lower()[0]), shape


@numba.njit(cache=True)
def _tokenise(characters: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """A token is a run of letters and digits, or one other character. Words hash below zero, clear of those."""
    tokens = np.empty_like(characters)
    size, word = 0, 0
    for position, shape in enumerate(shapes):
        if shape in (LOWER, UPPER, DIGIT):
            word = (word * 1000003 + characters[position]) & 0x7FFFFFFF
            continue
        if word:
            tokens[size] = -word
            size, word = size + 1, 0
        if shape != SPACE:
            tokens[size] = characters[position]
            size += 1
    return tokens[:size]


@numba.njit(cache=True)
def _squeeze(shapes: np.ndarray) -> np.ndarray:
    """Cut runs of lower-case letters to one and other runs to two, which leaves the layout and drops the words."""
    squeezed = np.empty_like(shapes)
    size, run, previous = 0, 0, -1
    for shape in shapes:
        run = run + 1 if shape == previous else 1
        if run <= (1 if shape == LOWER else 2) or shape == BREAK:
            squeezed[size] = shape
            size += 1
        previous = shape
    return squeezed[:size]
