"""Cut a JSON file into records that remember their line: JSON Lines, one array, or documents one after another."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import TextIO

from streams.reading.rows import Reject
from streams.reading.sources import BLOCK_BYTES, MAX_RECORD_BYTES, TOO_LARGE, Source

Batch = tuple[Sequence[int], list[bytes]]
"""Records, after the line on which each begins."""

_BETWEEN = re.compile(r"[\s,\[\]]*")
_ONE_LINE_OBJECT = re.compile(r"(?:^|\r)\{.+\}[ \t]*(?:\r|$)", re.MULTILINE)


def is_json(source: Source) -> bool:
    """Whether one of the first lines opens an object or an array. The very first may be a comment, or torn."""
    lines = source.opening().lstrip().split("\n", 3)[:3]
    return any(re.match(r'\s*(\{\s*("|\}|$)|\[\s*([\[\]{]|$))', line) for line in lines)


def json_records(source: Source, reject: Reject) -> tuple[str, Iterator[Batch]]:
    """The name of the file's layout, and its records."""
    opening = source.opening().lstrip()
    indented = re.match(r"\{\s*\n", opening) and not _ONE_LINE_OBJECT.search(opening)
    run_together = '}{"' in opening.partition("\n")[0]
    if opening.startswith("[") or indented or run_together:
        return "JSON", _Documents(source.text(), reject).batches()
    return "JSON Lines", _lines(source)


def _blocks(source: Source) -> Iterator[bytes]:
    if source.encoding.startswith("utf-8"):
        return iter(lambda: source.stream.read(BLOCK_BYTES), b"")
    text = source.text()
    return iter(lambda: _encoded(text.read(BLOCK_BYTES)), b"")


def _lines(source: Source) -> Iterator[Batch]:
    end = b"\r" if b"\r" in source.head and b"\n" not in source.head else b"\n"
    number, unfinished = 1, b""
    for block in _blocks(source):
        lines = block.split(end)
        # An endless line is kept only to the length at which the parser refuses it.
        lines[0] = (unfinished + lines[0])[: MAX_RECORD_BYTES + 1]
        unfinished = lines.pop()
        yield _without_blanks(lines, number)
        number += len(lines)
    yield _without_blanks([unfinished], number)


def _without_blanks(lines: list[bytes], first: int) -> Batch:
    if all(lines) and not any(map(bytes.isspace, lines)):
        return range(first, first + len(lines)), lines
    numbers = [number for number, line in enumerate(lines, first) if line.strip()]
    return numbers, [lines[number - first] for number in numbers]


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


class _Documents:
    """Walks over top-level arrays and objects with a sliding buffer, so that a file may be larger than memory."""

    def __init__(self, text: TextIO, reject: Reject) -> None:
        self._text, self._reject = text, reject
        self._buffer, self._position, self._line = "", 0, 1
        self._open_arrays = 0
        self._indent = ""
        # Numbers are left as text: only the end of each record matters here.
        self._scan = json.JSONDecoder(strict=False, parse_int=str).raw_decode

    def batches(self) -> Iterator[Batch]:
        numbers: list[int] = []
        records: list[bytes] = []
        size = 0
        while self._skip_to_record():
            line = self._line
            if (record := self._take_record()) is not None:
                numbers.append(line)
                records.append(record)
                size += len(record)
            if size >= BLOCK_BYTES:
                yield numbers, records
                numbers, records, size = [], [], 0
        yield numbers, records
        if self._open_arrays > 0:
            self._reject(self._line, "the file ends inside its array, so it may have been cut short")

    def _refill(self) -> bool:
        more = self._text.read(BLOCK_BYTES)
        self._buffer, self._position = self._buffer[self._position :] + more, 0
        return bool(more)

    def _advance(self, end: int) -> str:
        passed = self._buffer[self._position : end]
        self._line += passed.count("\n")
        self._position = end
        return passed

    def _skip_to_record(self) -> bool:
        while True:
            passed = self._advance(_BETWEEN.match(self._buffer, self._position).end())  # type: ignore[union-attr]
            self._open_arrays += passed.count("[") - passed.count("]")
            if "\n" in passed:
                self._indent = passed.rpartition("\n")[2]
            if self._position < len(self._buffer):
                return True
            if not self._refill():
                return False

    def _take_record(self) -> bytes | None:
        while True:
            try:
                return _encoded(self._advance(self._scan(self._buffer, self._position)[1]))
            except RecursionError:
                cause = "the record is nested too deeply"
            except json.JSONDecodeError as error:
                cause = f"the record is not valid JSON ({error.msg.removesuffix(' at')})"
                if error.msg.startswith("Unterminated") or error.pos > len(self._buffer) - 16:
                    if len(self._buffer) - self._position > MAX_RECORD_BYTES:
                        cause = TOO_LARGE
                    elif self._refill():
                        continue
            line = self._line
            self._reject(line, cause if self._find_next_record() else f"{cause}; nothing after it could be read")
            return None

    def _find_next_record(self) -> bool:
        """After a broken record, the next is the next object with the same indentation."""
        marker = f"\n{self._indent}{{"
        while (found := self._buffer.find(marker, self._position)) < 0:
            self._advance(max(self._position, len(self._buffer) - len(marker)))
            if not self._refill():
                self._advance(len(self._buffer))
                self._open_arrays = 0
                return False
        self._advance(found)
        return True
