"""Everything that `uptake match` reads, checked and turned into the model's terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from models.identity.fields import Field
from models.identity.network import Network
from models.identity.pairs import Pairs
from streams.errors import UptakeError
from streams.identity.accounts import Accounts, locate, locate_prior, read_accounts, read_pairs, read_prior
from streams.identity.columns import Comparison, build_field, pair_columns, parse_comparison


@dataclass(frozen=True)
class Problem:
    a: Accounts
    b: Accounts
    comparisons: list[Comparison]
    fields: list[Field]
    anchors: Pairs
    unknown_anchors: int
    """How many anchors were left out for naming an account that is in no other file."""

    def networks(self) -> tuple[Network, Network]:
        return (
            self.a.network([column for comparison in self.comparisons for column in comparison.a]),
            self.b.network([column for comparison in self.comparisons for column in comparison.b]),
        )


def read_problem(
    edges: tuple[Path, Path] | None,
    weighted: bool,
    profiles: tuple[Path, Path] | None,
    prior: Path | None,
    anchors: Path | None,
    compare: Sequence[str],
    seed: int,
) -> Problem:
    similarities = read_prior(prior) if prior else None
    a, b = (
        read_accounts(
            edges[index] if edges else None,
            weighted,
            profiles[index] if profiles else None,
            [] if similarities is None else [similarities[side]],
            [seed, index],
        )
        for index, side in enumerate("ab")
    )
    comparisons = [parse_comparison(text, a.profiles, b.profiles) for text in compare]
    comparisons = comparisons or pair_columns(a.profiles, b.profiles)
    fields = [build_field(comparison, a.profiles, b.profiles) for comparison in comparisons]
    if similarities is not None:
        fields.append(locate_prior(similarities, a, b))
    if not fields and not (len(a.links) and len(b.links)):
        raise UptakeError(
            "there is nothing to match on: give links in both networks, or profiles with a field in common. "
            "--compare A_COLUMN=B_COLUMN pairs fields that are named differently"
        )

    if not anchors:
        return Problem(a, b, comparisons, fields, Pairs.none(), 0)
    listed = read_pairs(anchors)
    known = locate(listed, a, b)
    if listed.height and not len(known):
        raise UptakeError(f"no pair in {anchors} names an account of each network. Are the columns a and b swapped?")
    return Problem(a, b, comparisons, fields, known, listed.height - len(known))
