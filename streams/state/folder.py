"""The state folder: the latest two checkpoints, and a lock for the one process that writes them."""

import gc
import os
import signal
import warnings
from pathlib import Path
from typing import BinaryIO, NoReturn, Self

import filelock
import structlog

from models.engine.engine import Engine
from models.engine.settings import EngineSettings
from streams.errors import UptakeError
from streams.state import checkpoint
from streams.state.checkpoint import Progress

log = structlog.get_logger()


class FolderInUse(UptakeError):
    pass


def open_state(folder: Path) -> Engine:
    """The engine in a folder's latest checkpoint, to read from. A service may be running on the folder."""
    return StateFolder(folder).load_existing().engine


class StateFolder:
    """Enter it to write. A checkpoint is written under another name and then renamed, so it is whole or absent."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = filelock.FileLock(path / "lock", blocking=False, thread_local=False)
        self._partial = path / f"partial-{os.getpid()}"
        self._last_good: Path | None = None
        self._writer: int | None = None

    def __enter__(self) -> Self:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except filelock.Timeout:
            raise FolderInUse(f"another process is using {self.path}: stop it, or give each its own --state") from None
        for leftover in self.path.glob("partial-*"):
            leftover.unlink()
        return self

    def __exit__(self, *_: object) -> None:
        self._abandon()
        self._lock.release()

    def load(self, settings: EngineSettings | None) -> Progress | None:
        """The latest checkpoint that is not damaged, or None if the folder has none at all."""
        paths = self._checkpoints()
        for path in reversed(paths):
            try:
                progress = checkpoint.read(path, settings)
            except (*checkpoint.DAMAGE, OSError) as error:
                if isinstance(error, PermissionError):
                    raise
                log.warning("passing over a damaged checkpoint", path=str(path), cause=str(error))
            else:
                self._last_good = path
                return progress
        if paths:
            raise UptakeError(
                f"every checkpoint in {self.path} is damaged: restore a backup, or empty the folder to learn afresh"
            )
        return None

    def load_existing(self) -> Progress:
        if progress := self.load(None):
            return progress
        raise UptakeError(f"{self.path} holds no checkpoint; `uptake replay --state` and `uptake run` write them")

    def save(self, progress: Progress, *, alone: bool = False) -> None:
        """`alone` also removes the previous checkpoint, which may hold erased users."""
        self._abandon()
        try:
            with self._create_partial() as file:
                checkpoint.write(progress, file)
        except OSError as error:
            self._fail(error.strerror or str(error))
        self._commit(alone)

    def start_saving(self, progress: Progress) -> None:
        """Save from a forked copy of this process, which sees the state as it is now while the original goes on."""
        with self._create_partial() as file, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            self._writer = os.fork()  # Python warns of other threads' locks, but the copy takes none
            if self._writer == 0:
                _write_and_exit(progress, file)

    def finish_saving(self, *, alone: bool = False) -> bool:
        """Whether the checkpoint that `start_saving` began is now in place. It does not wait."""
        assert self._writer
        done, status = os.waitpid(self._writer, os.WNOHANG)
        if done:
            self._writer = None
            if code := os.waitstatus_to_exitcode(status):
                self._fail(os.strerror(code) if code > 0 else f"its writer was killed by signal {-code}")
            self._commit(alone)
        return bool(done)

    def _create_partial(self) -> BinaryIO:
        return open(self._partial, "wb", opener=lambda path, flags: os.open(path, flags, 0o600))

    def _checkpoints(self) -> list[Path]:
        return sorted(self.path.glob(f"checkpoint-{'[0-9]' * 10}.npz"))

    def _commit(self, alone: bool) -> None:
        earlier = self._checkpoints()
        number = int(earlier[-1].stem.removeprefix("checkpoint-")) + 1 if earlier else 1
        latest = self._partial.rename(self.path / f"checkpoint-{number:010}.npz")
        folder = os.open(self.path, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)
        for path in earlier:
            if alone or path != self._last_good:
                path.unlink()
        self._last_good = latest

    def _fail(self, cause: str) -> NoReturn:
        self._abandon()
        raise UptakeError(
            f"cannot write a checkpoint in {self.path}: {cause}. "
            "Mend that and start again; the last checkpoint is intact."
        )

    def _abandon(self) -> None:
        if self._writer:
            os.kill(self._writer, signal.SIGKILL)
            os.waitpid(self._writer, 0)
            self._writer = None
        self._partial.unlink(missing_ok=True)


def _write_and_exit(progress: Progress, file: BinaryIO) -> NoReturn:
    code = 1
    try:
        gc.disable()
        os.nice(5)
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.SIG_IGN)
        # Should the original be killed, this copy must not keep its lock, its port or its connections.
        os.closerange(0, file.fileno())
        os.closerange(file.fileno() + 1, os.sysconf("SC_OPEN_MAX"))
        checkpoint.write(progress, file)
        code = 0
    except OSError as error:
        code = error.errno or 1
    finally:
        os._exit(code)
