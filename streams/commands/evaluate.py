"""`uptake evaluate`: accuracy against baselines, on the user's own data."""

from pathlib import Path

from streams.errors import UptakeError
from streams.evaluation.options import StudyOptions
from streams.reading.options import ReadOptions
from streams.settings import DEFAULT_ENGINE, DEFAULT_READING, EngineOptions

_QUICK_STUDY = StudyOptions()


def evaluate(
    *files: Path,
    report: Path | None = None,
    options: StudyOptions = _QUICK_STUDY,
    engine: EngineOptions = DEFAULT_ENGINE,
    reading: ReadOptions = DEFAULT_READING,
) -> None:
    """Measure accuracy against baselines on your own data.

    Parameters
    ----------
    files
        Posts as JSON, CSV, TSV or Parquet, compressed or not; - is standard input.
    report
        Write a page with plots, the figures as JSON and a row per question into this folder.
    """
    from streams.console import reading_progress, say, show
    from streams.evaluation.dataset import read_dataset
    from streams.evaluation.study import run_study
    from streams.evaluation.summary import figures_of
    from streams.evaluation.tables import tables_of

    if not files:
        raise UptakeError("name the files of posts to evaluate on")
    if report:
        from streams.evaluation.report import PAGE, prepare_folder, write_report

        prepare_folder(report, [*files, *options.files])
    with reading_progress("Ordering") as summary:
        data = read_dataset(files, reading, summary)
    say(summary)

    study = run_study(data, engine, options, pictures=bool(report))
    figures = figures_of(study)
    for name, table in tables_of(figures).items():
        if name != "final_sizes":  # easily misread without the report's explanation
            print(table.title)
            show(table.header, ([str(cell) for cell in row] for row in table.rows))
    for note in study.notes:
        say(note)
    if report:
        write_report(report, study, figures, files)
        say(f"The report is {report / PAGE}")
