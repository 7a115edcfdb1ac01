"""The report's plots, each as SVG text."""

import io
import warnings
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, Concatenate, ParamSpec

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from models.compute.arrays import Array
from models.evaluation.calibration import Calibration
from models.evaluation.measures import Marks, Precision
from models.evaluation.neighbourhoods import Comparison, Picture
from models.evaluation.questions import FIRST_ADOPTERS, NEXT_TOP, TOP, Question
from streams.wording import printable

COLOURS = ("#0b62c4", "#e08a00", "#12936b", "#c2447f", "#7a5bd0", "#3fa9d9", "#8c5a2b", "#d1411e", "#9a9a1f")
GREY = "#c3c8d0"
FEWEST_EXPECTED = 10
STYLE: dict = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#8a919c",
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#eceef2",
    "font.size": 9.5,
    "legend.frameon": False,
    "text.parse_math": False,  # a dollar sign in a name is a dollar sign
    "svg.fonttype": "none",  # the browser has fonts for every script
    "svg.hashsalt": "uptake",
}

Arguments = ParamSpec("Arguments")


def _plot(draw: Callable[Concatenate[Axes, Arguments], None]) -> Callable[Arguments, str]:
    """Give a drawing its axes and a legend of whatever it labelled, and return the SVG."""

    @wraps(draw)
    def plotted(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> str:
        with matplotlib.rc_context(STYLE), warnings.catch_warnings(), io.StringIO() as svg:
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure = Figure(figsize=(5.4, 4.2), layout="constrained")
            draw(axes := figure.subplots(), *arguments, **keywords)
            handles, labels = axes.get_legend_handles_labels()
            if labels:
                short = [printable(label if len(label) <= 26 else f"{label[:12]}…{label[-13:]}") for label in labels]
                figure.legend(handles, short, loc="outside lower center", ncols=3 if max(map(len, short)) < 18 else 2)
            figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
            return svg.getvalue()

    return plotted


@_plot
def precision(axes: Axes, scores: Sequence[Precision]) -> None:
    methods = list(dict.fromkeys(score.method for score in scores))
    for number, method in enumerate(methods):
        own = {score.first_adopters: score.precision_at_10 for score in scores if score.method == method}
        means, lows, highs = np.array([(one.mean, one.low, one.high) for one in own.values()], float).T
        places = np.array(list(own)) + 0.45 * (number - (len(methods) - 1) / 2)  # so that the bars do not overlap
        axes.errorbar(places, means, (means - lows, highs - means), marker="o", ms=4, elinewidth=0.8, label=method)
    axes.set(xlabel="First adopters", ylabel="Precision@10", xticks=FIRST_ADOPTERS, ylim=(0, None))


@_plot
def histogram(axes: Axes, marks: Marks) -> None:
    """The first method's Precision@10 at ten first adopters, question by question."""
    method = next(iter(marks.right))
    counts = np.bincount(marks.hits(method)[marks.seen == FIRST_ADOPTERS[0]], minlength=TOP + 1)
    axes.bar(np.arange(TOP + 1) / TOP, counts, 0.085, label=method)
    axes.set(xlabel="Precision@10", ylabel="Hashtags")
    axes.locator_params(axis="y", integer=True)


@_plot
def reliability(axes: Axes, calibration: Calibration) -> None:
    reach = 0.02
    for band in [calibration.overall, *calibration.by_size]:
        points = [(one.expected, one.observed) for one in band.bins if one.candidates * one.expected >= FEWEST_EXPECTED]
        if points:
            whole, reach = band is calibration.overall, max(reach, np.max(points))
            style: dict = {"lw": 2.2, "marker": "o", "zorder": 3} if whole else {"lw": 0.9, "marker": ".", "alpha": 0.7}
            axes.plot(*np.transpose(points), label=f"{band.adopters} {'sizes' if whole else 'adopters'}", **style)
    _diagonal(axes, reach, "Stated probability", "Share who adopted in time")


@_plot
def sizes(axes: Axes, calibration: Calibration) -> None:
    bands = calibration.by_size
    places = np.arange(len(bands))
    axes.bar(places - 0.2, [band.precision_at_10.mean for band in bands], 0.38, label="observed")
    axes.bar(places + 0.2, [band.expected_precision_at_10 for band in bands], 0.38, color=GREY, label="expected")
    axes.set_xticks(places, [band.adopters for band in bands])
    axes.set(xlabel="Adopters so far", ylabel="Precision@10 within the horizon")


@_plot
def hits(axes: Axes, marks: Marks) -> None:
    for method, right in marks.right.items():
        axes.plot(np.arange(1, NEXT_TOP + 1), right.mean(axis=0).cumsum(), label=method)
    axes.set(xlabel="k", ylabel="Hits@k", xlim=(0, NEXT_TOP), ylim=(0, None))


@_plot
def co_adoption(axes: Axes, comparison: Comparison) -> None:
    followers, nearest, _ = comparison.co_adoption
    axes.scatter(followers, nearest, 10, alpha=0.5, linewidths=0, rasterized=len(nearest) > 2000)
    reach = max(followers.max(), nearest.max(), 0.01)
    _diagonal(axes, reach, "Co-adoption with followers", "Co-adoption with nearest vectors")


@_plot
def user_map(axes: Axes, picture: Picture, places: Mapping[int, str]) -> None:
    """The commonest places each get a colour."""
    own = np.array([places.get(user) for user in picture.users.tolist()], object)
    common = [place for place, _ in Counter(filter(None, own)).most_common(len(COLOURS) - 1)]
    others = ~np.isin(own, np.array(common, object))
    _dots(axes, picture, others, c=GREY if common else COLOURS[0], label="elsewhere" if common else None)
    for place, colour in zip(common, COLOURS, strict=False):
        # The space keeps matplotlib from hiding a name that starts with an underscore.
        _dots(axes, picture, own == place, c=colour, label=f" {place}")


@_plot
def surroundings(axes: Axes, picture: Picture, question: Question) -> None:
    first, later = np.isin(picture.users, question.seen), np.isin(picture.users, question.right)
    _dots(axes, picture, ~(first | later), c=GREY, label="never adopted")
    _dots(axes, picture, later, c=COLOURS[0], label="adopted later")
    _dots(axes, picture, first, c=COLOURS[1], marker="*", s=130, label="first adopters")


def _dots(axes: Axes, picture: Picture, shown: Array, **style: Any) -> None:
    if shown.any():
        axes.scatter(*picture.points[shown].T, **{"s": 14, "linewidths": 0, **style})
    axes.set_axis_off()


def _diagonal(axes: Axes, reach: float, across: str, up: str) -> None:
    axes.axline((0, 0), slope=1, color="#8a919c", linestyle="--", linewidth=0.9)
    axes.set(xlabel=across, ylabel=up, xlim=(0, 1.05 * reach), ylim=(0, 1.05 * reach))
