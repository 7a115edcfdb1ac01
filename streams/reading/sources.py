"""Open a file or standard input, whatever its compression and encoding."""

import codecs
import contextlib
import io
import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from xopen import xopen

from streams.errors import UptakeError

HEAD_BYTES = 1 << 18
BLOCK_BYTES = 1 << 22
MAX_RECORD_BYTES = 1 << 24
TOO_LARGE = f"the record is larger than {MAX_RECORD_BYTES >> 20} MiB"
NOT_UTF8 = "the text is not UTF-8; save the file as UTF-8, or name its --encoding"


@dataclass
class Source:
    """An open input. `head` is its first bytes, decompressed, which `stream` has yet to deliver."""

    name: str
    head: bytes
    encoding: str
    stream: BinaryIO
    _file: BinaryIO
    _decompressed: "_Decompressed"

    @property
    def damage(self) -> str | None:
        """Why `stream` ends early, if it does. Known for certain only once it has ended."""
        error = self._decompressed.damage
        return f"the file is damaged or cut short, and was read only up to there ({error})" if error else None

    @property
    def is_parquet(self) -> bool:
        return self.head.startswith(b"PAR1\x15")

    @property
    def position(self) -> int:
        """Bytes taken from the disk so far; zero for a pipe."""
        return self._file.tell() if self._file.seekable() else 0

    def opening(self) -> str:
        return self.head.decode(self.encoding, "replace")

    def text(self) -> TextIO:
        # Undecodable bytes travel on as surrogates, so that they cost their own line and not the file.
        return io.TextIOWrapper(self.stream, self.encoding, "surrogateescape", newline="")


class _Decompressed(io.RawIOBase):
    """Fills each read, even from a pipe, and ends quietly at damage, so that what precedes it is not lost."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self.damage: Exception | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        filled = 0
        try:
            while not self.damage and filled < len(buffer) and (count := self._stream.readinto1(buffer[filled:])):
                filled += count
        except Exception as error:  # Each codec has an error class of its own.
            self.damage = error
        return filled


@contextlib.contextmanager
def open_source(path: Path | str, encoding: str | None = None) -> Iterator[Source]:
    """Open `path`, or standard input for `-`. A byte-order mark outranks `encoding`."""
    with contextlib.ExitStack() as stack:
        name = "standard input" if str(path) == "-" else str(path)
        try:
            file = sys.stdin.buffer if str(path) == "-" else stack.enter_context(Path(path).open("rb"))
        except OSError as error:
            raise UptakeError(f"cannot read {name}: {error.strerror}") from None
        decompressed = _Decompressed(xopen(file, "rb", threads=0))
        stream = io.BufferedReader(decompressed, HEAD_BYTES)
        head = stream.peek()
        if decompressed.damage and not head:
            raise UptakeError(f"{name} is damaged: {decompressed.damage}")
        if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise UptakeError(f"{name} is a workbook or a zip archive; save the sheet as CSV, or unpack the archive")
        marked = json.detect_encoding(head)
        try:
            chosen = codecs.lookup(encoding).name if encoding and marked == "utf-8" else marked
        except LookupError:
            raise UptakeError(f"--encoding {encoding} is not an encoding's name, such as cp1252") from None
        try:
            yield Source(name, head, chosen, stream, file, decompressed)
        except UnicodeDecodeError as error:
            raise UptakeError(f"{name} is not valid {error.encoding}: {error.reason}") from None
