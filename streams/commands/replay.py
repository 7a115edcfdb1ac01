"""`uptake replay`: the engine over files."""

import contextlib
import copy
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from streams.errors import UptakeError
from streams.reading.options import ReadOptions
from streams.settings import DEFAULT_ENGINE, DEFAULT_READING, NO_FILTERS, EngineOptions, Filters

if TYPE_CHECKING:
    from models.engine.results import Results
    from streams.reading.summary import Summary
    from streams.state.checkpoint import Progress

SLICE = 16_384


def replay(
    *files: Path,
    out: Path | None = None,
    outcomes: Path | None = None,
    state: Path | None = None,
    engine: EngineOptions = DEFAULT_ENGINE,
    reading: ReadOptions = DEFAULT_READING,
    filters: Filters = NO_FILTERS,
) -> None:
    """Run the engine over files in time order, with no broker.

    Parameters
    ----------
    files
        Posts as JSON, CSV, TSV or Parquet, compressed or not; - is standard input.
    out
        Write the predictions here as JSON Lines; - is standard output.
    outcomes
        Write here the candidates who then adopted in time.
    state
        Go on from this folder's checkpoint, if it has one, and save to it at the end.
    """
    import msgspec

    from models.engine.engine import Engine
    from streams.console import reading_progress
    from streams.logs import start_logging
    from streams.outputs import refuse_overwriting, replacing
    from streams.state.checkpoint import Progress
    from streams.state.folder import StateFolder

    if not (out or outcomes or state):
        raise UptakeError("give --out for the predictions, --state for what is learned, or both")
    refuse_overwriting(files, [out, outcomes])
    start_logging()
    encode, made = msgspec.json.Encoder().encode_lines, 0
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(StateFolder(state)) if state else None
        progress = (folder and folder.load(engine)) or Progress(Engine(engine))
        if progress.log:
            raise UptakeError(
                f"{state} belongs to a service; send the files with `uptake publish`, or use another --state"
            )
        filters.apply(progress.engine)
        paths = {"predictions": out, "outcomes": outcomes}
        sinks: dict[str, BinaryIO] = {
            kind: stack.enter_context(replacing(path)) for kind, path in paths.items() if path
        }
        before = progress.engine.position
        with reading_progress("Predicting") as summary:
            for results in _results(progress, files, reading, summary):
                made += len(results.predictions)
                for kind, sink in sinks.items():
                    sink.write(encode(getattr(results, kind)))
        if folder:
            folder.save(progress, alone=bool(progress.engine.erasing) and progress.engine.purge())

    print(summary, file=sys.stderr)
    if skipped := summary.adoptions - (progress.engine.position - before):
        print(
            f"Skipped {skipped:,} adoptions: repeated post ids, erased users, or older than the state's end.",
            file=sys.stderr,
        )
    sizes = f"{len(progress.engine.users):,} users and {len(progress.engine.hashtags):,} hashtags"
    print(f"Made {made:,} predictions from {sizes}.", file=sys.stderr)


def _results(
    progress: "Progress", files: Iterable[Path], reading: ReadOptions, summary: "Summary"
) -> Iterator["Results"]:
    from models.stream.hashing import keys_of
    from streams.frames import to_adoptions
    from streams.reading.files import read_adoptions
    from streams.reading.ordering import run_bytes_within

    earlier = copy.deepcopy(progress.archive)
    earlier.expect_overlap()
    frames = read_adoptions(list(files), reading, summary, run_bytes_within(progress.engine.settings.memory_gb))
    for number, frame in enumerate(frames):
        if number == 0:
            progress.engine.erase(keys_of(list(summary.deleted)).tolist())
        for piece in frame.iter_slices(SLICE):
            unseen = earlier.unseen(to_adoptions(piece))
            progress.archive.extend(unseen)
            yield progress.engine.take(unseen)
    progress.engine.erase(keys_of(list(summary.deleted)).tolist())  # the files may have held nothing else
