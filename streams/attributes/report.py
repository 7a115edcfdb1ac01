"""Show how well a model guessed, and how much abstaining helps."""

import json
from pathlib import Path

import polars as pl

from models.attributes.evaluation import Trial, coverage_curve
from models.attributes.targets import Numbers
from streams.console import show
from streams.reading.tables import write_table
from streams.wording import printable

THRESHOLDS = (0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


def show_trial(attribute: str, trial: Trial) -> None:
    rows = [[name.replace("_", " "), f"{figure:.3f}"] for name, figure in trial.figures().items()]
    if isinstance(trial.target, Numbers):
        rows.insert(0, ["right if within", f"{trial.target.tolerance:g}"])
    show([attribute, f"{len(set(trial.users)):,} users"], rows)
    hits, answered = trial.hits, {threshold: trial.confidences >= threshold for threshold in THRESHOLDS}
    show(
        ["--min-confidence", "coverage", "accuracy"],
        ([f"{at:g}", f"{mask.mean():.3f}", f"{hits[mask].mean():.3f}"] for at, mask in answered.items() if mask.any()),
    )


def write_report(attribute: str, trial: Trial, folder: Path) -> None:
    thresholds, coverage, accuracy = coverage_curve(trial.confidences.round(3), trial.hits)
    curve = pl.DataFrame({"min_confidence": thresholds, "coverage": coverage, "accuracy": accuracy})
    guesses = {"user": trial.users, "label": trial.labels, "value": trial.guesses, "confidence": trial.confidences}
    figures = trial.figures()
    write_table(curve, folder / "coverage.csv")
    write_table(pl.DataFrame(guesses), folder / "guesses.csv")
    summary = {"schema": 1, "attribute": attribute, "users": len(set(trial.users)), **figures}
    (folder / "summary.json").write_text(json.dumps(summary, indent=2) + "\n")
    _plot(attribute, curve, figures["baseline_accuracy"], folder / "coverage.png")


def _plot(attribute: str, curve: pl.DataFrame, baseline: float, path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    figure = Figure(figsize=(7, 4.5), layout="constrained")
    axes = figure.subplots()
    # The first few answers swing between all right and all wrong.
    steady = curve.filter(pl.col("coverage") >= 0.05)
    axes.plot(steady["coverage"], steady["accuracy"], marker=".", markevery=[-1], label="Most confident guesses first")
    axes.axhline(baseline, color="grey", linestyle="--", label="One answer for everyone")
    axes.set(xlabel="Coverage: users who get an answer", ylabel="Accuracy", xlim=(0, 1.02))
    axes.set_title(f"Accuracy against coverage: {printable(attribute)}", parse_math=False)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=150)
