"""The report folder: a page that needs no other file, the figures as JSON, and the questions as CSV."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from importlib.resources import files
from pathlib import Path

import jinja2
import msgspec
import polars as pl

from models.evaluation.questions import FIRST_ADOPTERS
from streams.errors import UptakeError
from streams.evaluation import plots
from streams.evaluation.study import Study
from streams.evaluation.summary import Figures, question_rows
from streams.evaluation.tables import share, tables_of
from streams.outputs import refuse_overwriting, replacing
from streams.reading.tables import write_table
from streams.wording import printable

PAGE, FIGURES = "report.html", "report.json"
SHEETS = ("live.csv", "next-adopter.csv", "held-out.csv")
LISTED_QUESTIONS = 1000


def prepare_folder(folder: Path, inputs: Iterable[Path]) -> None:
    refuse_overwriting(inputs, [folder / name for name in (PAGE, FIGURES, *SHEETS)])
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UptakeError(f"cannot make the folder {folder}: {error.strerror}") from None


def write_report(folder: Path, study: Study, figures: Figures, sources: Sequence[Path]) -> None:
    live = question_rows(study, study.live)
    held_out = question_rows(study, study.experiment.marks) if study.experiment else pl.DataFrame()
    for name, rows in zip(SHEETS, (live, question_rows(study, study.very_next, ranks=True), held_out), strict=True):
        if rows.is_empty():
            (folder / name).unlink(missing_ok=True)  # an earlier run's would pass for this one's
        else:
            write_table(rows, folder / name)
    with replacing(folder / FIGURES) as file:
        file.write(msgspec.json.format(msgspec.json.encode(figures)) + b"\n")
    with replacing(folder / PAGE) as file:
        file.write(_page(study, figures, sources, live).encode())


def _page(study: Study, figures: Figures, sources: Sequence[Path], live: pl.DataFrame) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {
        "share": share,
        "thousands": "{:,}".format,
        "printable": printable,
        "embedded": lambda svg: f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}",
    }
    leading = [score for score in figures.live if score.first_adopters == FIRST_ADOPTERS[0]]
    return environment.from_string(files(__package__).joinpath(PAGE).read_text("utf-8")).render(
        study=study,
        figures=figures,
        names=[path.name for path in sources],
        tables=tables_of(figures),
        plots=plots,
        own=leading[0] if leading else None,
        runner_up=max(leading[1:], key=lambda score: score.precision_at_10.mean, default=None),
        questions=live.filter(first_adopters=FIRST_ADOPTERS[0]).drop("first_adopters").head(LISTED_QUESTIONS),
    )
