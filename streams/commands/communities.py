"""`uptake communities`: overlapping communities in a graph, or among the users of a saved state."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from models.communities.recipe import Recipe
from streams.communities.options import Outputs
from streams.errors import UptakeError
from streams.flags import Switch

_NO_OUTPUTS, _DEFAULT_RECIPE = Outputs(), Recipe()


def communities(
    edges: Path | None = None,
    /,
    *,
    directed: Switch = False,
    weighted: bool = True,
    state: Path | None = None,
    neighbours: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=1000))] = 15,
    truth: Path | None = None,
    spark: str | None = None,
    outputs: Outputs = _NO_OUTPUTS,
    plain: Annotated[Switch, Parameter(group="Method")] = False,
    recipe: Annotated[Recipe, Parameter(name="*", group="Method")] = _DEFAULT_RECIPE,
) -> None:
    """Find overlapping communities in a graph, or among the users of a saved state.

    Parameters
    ----------
    edges
        A table of source, target and optionally weight, a SNAP edge list, or a folder of either.
    directed
        Read an edge as "source follows target".
    weighted
        Use the weight column, which is the third in a list with no header.
    state
        With no EDGES, link each user of this saved state to the users with the nearest vectors.
    neighbours
        With --state, how many users to link to. More give fewer, larger communities.
    truth
        Print the overlapping NMI against this table of node, community.
    spark
        Run on this Spark master, such as spark://host:7077, yarn or local[4].
    plain
        Plain SLPA: short for --min-clique 0 --no-ego --no-refine.
    """
    from streams.communities.network import read_network
    from streams.communities.report import report

    _check_paths([path for path in (edges, truth) if path], outputs)
    recipe = recipe.plain() if plain else recipe
    # EDGES wins, because `state` may well come from the service's environment or settings file.
    if edges and spark:
        from streams.communities.spark import spark_network

        with spark_network(spark, edges, directed, weighted) as network:
            report(network, recipe, outputs, truth)
    elif edges:
        report(read_network(edges, directed, weighted), recipe, outputs, truth)
    elif state and not spark:
        from streams.communities.state import read_audience
        from streams.logs import start_logging

        start_logging()
        audience = read_audience(state, neighbours)
        report(audience.network, recipe, outputs, truth, audience.topics)
    else:
        raise UptakeError("--spark needs an edge file" if spark else "give an edge file, or --state DIR")


def _check_paths(inputs: list[Path], outputs: Outputs) -> None:
    """Refuse a bad name before the work, not after it."""
    from streams.outputs import refuse_overwriting

    refuse_overwriting(inputs, outputs.paths())
    for path in outputs.paths():
        if path.is_dir():
            raise UptakeError(f"{path} is a folder; give the name of a file to write")
    if outputs.picture:
        from streams.communities.picture import check_picture_name

        check_picture_name(outputs.picture)
