"""One checkpoint file: a zip of NumPy arrays and one MessagePack document, each with a checksum."""

import os
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import msgspec
import numpy as np

from models.engine import snapshots
from models.engine.engine import Engine
from models.engine.settings import EngineSettings
from streams.errors import UptakeError
from streams.state.archive import ArchiveEnd
from streams.state.merge import Merge, SavedMerge

FORMAT = 2
DAMAGE = (zipfile.BadZipFile, msgspec.DecodeError, KeyError, ValueError, EOFError, NotImplementedError, RuntimeError)
"""What reading a damaged file can raise."""


class LogPosition(msgspec.Struct):
    topic_id: str
    offset: int
    """Of the next record to take."""


@dataclass
class Progress:
    """An engine, and how far it has come in its input."""

    engine: Engine
    log: LogPosition | None = None
    merge: Merge = field(default_factory=Merge)
    archive: ArchiveEnd = field(default_factory=ArchiveEnd)


class _Document(msgspec.Struct):
    engine: snapshots.Facts
    log: LogPosition | None
    merge: SavedMerge
    archive: ArchiveEnd


def write(progress: Progress, file: BinaryIO) -> None:
    facts, arrays = snapshots.snapshot(progress.engine)
    document = msgspec.msgpack.encode(
        _Document(facts, progress.log, progress.merge.saved(without=progress.engine.suppressed), progress.archive)
    )
    np.savez(file, allow_pickle=False, format=FORMAT, document=np.frombuffer(document, np.uint8), **arrays)
    file.flush()
    os.fsync(file.fileno())


def read(path: Path, settings: EngineSettings | None) -> Progress:
    """Open it under these settings, or under those that it was saved with."""
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
        if (found := int(arrays["format"])) > FORMAT:
            raise UptakeError(f"{path} is in state format {found}, newer than this release's {FORMAT}: upgrade Uptake")
        document = msgspec.msgpack.decode(arrays["document"].data, type=_Document)
        saved = document.engine.settings
        for name in snapshots.differing(saved, settings or saved, snapshots.FIXED):
            flag, value = f"--{name.replace('_', '-')}", getattr(saved, name)
            learned = f"without {flag}" if value is None else f"with {flag} {value}"
            raise UptakeError(f"{path.parent} was learned {learned}: keep to that, or start in an empty --state folder")
        engine = snapshots.restore(document.engine, arrays, settings or saved)
    return Progress(engine, document.log, Merge(document.merge), document.archive)
