"""Which steps to take. This module imports nothing heavy, so that the command's help can show it."""

from dataclasses import dataclass, replace

from models.errors import SettingError


@dataclass(frozen=True, kw_only=True)
class Recipe:
    min_clique: int = 3
    """Start the nodes of a maximal clique of at least this size on one label. 0 gives each node its own."""
    ego: bool = True
    """Let a listener keep one label from each local community of its ego network."""
    refine: bool = True
    """After propagation, choose memberships by likelihood, and split and merge communities."""
    iterations: int | None = None
    """Rounds of propagation: 2 before refinement, 20 without it."""
    threshold: float = 0.2
    """Without refinement, the share of a node's memory that makes a label a membership."""
    splits: int = 4
    """How many times refinement tries to split every community. More help where all nodes overlap heavily."""
    samples: int = 15
    """How many final rounds of refinement vote on the memberships."""
    seed: int = 0
    """The same seed gives the same cover, on any number of cores."""

    def __post_init__(self) -> None:
        for name, least in {"min_clique": 0, "iterations": 0, "splits": 0, "samples": 1, "seed": 0}.items():
            if (getattr(self, name) or 0) < least:
                raise SettingError(f"--{name.replace('_', '-')} must be at least {least}")
        if not 0 <= self.threshold <= 1:
            raise SettingError("--threshold must be between 0 and 1")

    def plain(self) -> "Recipe":
        """SLPA with none of the other steps."""
        return replace(self, min_clique=0, ego=False, refine=False)

    @property
    def propagation_rounds(self) -> int:
        """Refinement wants only a rough start: long propagation lets one label flood a dense graph."""
        if self.iterations is not None:
            return self.iterations
        return 2 if self.refine else 20
