"""The files that `uptake communities` can write."""

from dataclasses import dataclass
from pathlib import Path

from cyclopts import Parameter

from streams.flags import Switch


@Parameter(name="*", group="Outputs")
@dataclass(frozen=True, kw_only=True)
class Outputs:
    out: Path | None = None
    """Write the cover here, a row per membership: node, community. - is standard output."""
    strengths: Switch = False
    """Add each membership's strength to the cover. A node's strengths sum to 1."""
    summary: Path | None = None
    """Write a row per community here: size, separability, density, cohesiveness and, with --state, hashtags."""
    picture: Path | None = None
    """Draw the largest communities here, as PNG, SVG or PDF."""
    graphml: Path | None = None
    """Write the graph with its communities here, for Gephi."""

    def paths(self) -> list[Path]:
        return [path for path in (self.out, self.summary, self.picture, self.graphml) if path]
