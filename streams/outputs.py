"""Writing files without ever spoiling one."""

import contextlib
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from xopen import xopen

from streams.errors import UptakeError

STANDARD = Path("-")


def refuse_overwriting(inputs: Iterable[Path], outputs: Iterable[Path | None]) -> None:
    taken = {path.resolve() for path in inputs if path != STANDARD}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise UptakeError(f"{path} is already an input or another output; choose another name")
        taken.add(path.resolve())


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes its name only once it is whole, compressed if its suffix says so. `-` is standard output."""
    if path == STANDARD:
        yield sys.stdout.buffer
        return
    is_device = path.exists() and (path.is_symlink() or not path.is_file())
    draft = path if is_device else path.with_name(f".unfinished-{path.name}")
    try:
        draft.parent.mkdir(parents=True, exist_ok=True)
        file = xopen(draft, "wb", threads=0)
    except OSError as error:
        raise UptakeError(f"cannot write {path}: {error.strerror}") from None
    try:
        with file:
            yield file
        if not is_device:
            draft.replace(path)
    finally:
        if not is_device:
            draft.unlink(missing_ok=True)
