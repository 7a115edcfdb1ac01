"""A study's figures as tables of text, for the terminal and the report alike."""

from collections.abc import Sequence
from math import isclose
from typing import NamedTuple

from models.evaluation.calibration import Band
from models.evaluation.measures import CUTOFFS, Estimate, NextAdopter, Precision
from models.evaluation.neighbourhoods import Neighbourhood
from streams.evaluation.summary import Figures


class Cell(NamedTuple):
    text: str
    margin: str = ""
    best: bool = False

    def __str__(self) -> str:
        return f"{self.text} {self.margin}".strip()


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[Cell]]


def tables_of(figures: Figures) -> dict[str, Table]:
    """Only the tables that have something to show."""
    tables = {
        "live": _precisions("Live Precision@10, by number of first adopters", figures.live),
        "next": _next_adopters("Next adopter, hits", "Hits", figures.next_adopter),
        "next_map": _next_adopters("Next adopter, MAP", "MAP", figures.next_adopter),
    }
    if whole := figures.all_predictions:
        title = "All predictions, within the horizon, by"
        tables["sizes"] = _bands(f"{title} adopters so far", [*whole.by_size, whole.overall])
        tables["final_sizes"] = _bands(f"{title} adopters in the end", whole.by_final_size)
    tables["paper"] = _precisions("Held-out hashtags: Precision@10, by number of first adopters", figures.held_out)
    tables["neighbourhoods"] = _neighbourhoods(figures.neighbourhoods)
    return {name: table for name, table in tables.items() if table.rows}


def share(value: float) -> str:
    return f"{value:.3f}".replace("0.", ".")


def _cell(figure: Estimate, rivals: Sequence[Estimate] = ()) -> Cell:
    best = bool(rivals) and figure.mean > 0 and isclose(figure.mean, max(rival.mean for rival in rivals))
    if figure.low is None or figure.high is None:
        return Cell(share(figure.mean), best=best)
    return Cell(share(figure.mean), f"±{share(max(figure.high - figure.mean, figure.mean - figure.low))}", best)


def _compared(methods: Sequence[str], columns: Sequence[Sequence[Estimate]]) -> list[list[Cell]]:
    return [[Cell(method), *(_cell(column[at], column) for column in columns)] for at, method in enumerate(methods)]


def _precisions(title: str, scores: Sequence[Precision]) -> Table:
    counts = {score.first_adopters: score.questions for score in scores}
    columns = [[score.precision_at_10 for score in scores if score.first_adopters == seen] for seen in counts]
    rows = _compared(list(dict.fromkeys(score.method for score in scores)), columns)
    total = [Cell("(questions)"), *(Cell(f"{count:,}") for count in counts.values())]
    return Table(title, ["method", *map(str, counts)], rows and [*rows, total])


def _next_adopters(title: str, measure: str, scores: Sequence[NextAdopter]) -> Table:
    columns = [[(score.hits_at if measure == "Hits" else score.map_at)[k] for score in scores] for k in CUTOFFS]
    rows = _compared([score.method for score in scores], columns)
    count = scores[0].questions if scores else 0
    return Table(f"{title} (questions: {count:,})", ["method", *(f"{measure}@{k}" for k in CUTOFFS)], rows)


def _bands(title: str, bands: Sequence[Band]) -> Table:
    header = ["adopters", "predictions", "died", "P@10", "expected", "eventual", "error"]
    rows = [
        [
            Cell(band.adopters),
            Cell(f"{band.predictions:,}"),
            Cell(f"{band.died:.0%}"),
            _cell(band.precision_at_10),
            Cell(share(band.expected_precision_at_10)),
            Cell(share(band.eventual_precision_at_10)),
            Cell(share(band.calibration_error)),
        ]
        for band in bands
    ]
    return Table(title, header, rows)


def _neighbourhoods(kinds: Sequence[Neighbourhood]) -> Table:
    rows = [
        [Cell(one.kind), Cell(f"{one.users:,}"), _cell(one.jaccard_with_followers), _cell(one.co_adoption)]
        for one in kinds
    ]
    return Table("Neighbourhoods", ["neighbours", "users", "Jaccard with followers", "co-adoption"], rows)
