"""The flags that the `uptake attributes` commands share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter, validators

from streams.flags import Count, Several, Share


def files_in(*groups: object) -> list[Path]:
    """Every path that some groups of options name."""
    values = [value for group in groups for value in vars(group).values()]
    listed = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return [item for item in listed if isinstance(item, Path)]


@Parameter(name="*", group="Users")
@dataclass(frozen=True, kw_only=True)
class CorpusOptions:
    posts: Annotated[list[Path], Several]
    """Files of posts, in any format that Uptake reads. A table of user and text will do."""

    profiles: Path | None = None
    """A table with a row per user. Each other column is a profile field."""


@Parameter(name="*", group="Labels")
@dataclass(frozen=True, kw_only=True)
class LabelOptions:
    attribute: str
    """What to infer, such as gender or age."""

    labels: Path | None = None
    """A table of user and a column named after the attribute. Without it, labels are compiled from profiles."""

    field: str | None = None
    """The column or profile field that states the attribute, if it has another name."""

    names: Path | None = None
    """A table of name and value, which labels users by their given names."""

    linked_profiles: Path | None = None
    """Profiles on another network, to take labels from. Needs --matches."""

    matches: Path | None = None
    """A table of a, b and score from `uptake match`, where a is the user here."""

    min_match_score: Share = 0.5
    """Ignore matches that score less."""

    graduation_age: Count = 22
    """The age at which people are taken to graduate."""

    as_of: Annotated[int | None, Parameter(validator=validators.Number(gte=1900, lte=2200))] = None
    """The year at whose end ages are counted. By default, the day of each user's latest post, or today."""


@Parameter(name="*", group="Context")
@dataclass(frozen=True, kw_only=True)
class ContextOptions:
    vectors: Path | None = None
    """A state folder of `uptake run` or `uptake replay`, for its user vectors."""

    communities: Path | None = None
    """A table of node and community, from `uptake communities`."""

    edges: Path | None = None
    """A table of source and target, for each user's neighbours and their labels."""


@Parameter(name="*", group="Model")
@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    recipe: Literal["ridge", "slides"] = "ridge"
    """Calibrated ridge regression, or Korshunov's binary n-grams, selection and passive-aggressive learning."""

    kind: Literal["auto", "category", "number"] = "auto"
    """By default, a number if the labels are numeric and have more than 12 different values."""

    bands: Annotated[tuple[float, ...], Several] = ()
    """Turn a number into categories that start at these values, such as 25 35 50."""

    tolerance: Annotated[float | None, Parameter(validator=validators.Number(gt=0, lt=1e300))] = None
    """How near a number must be to count as right. By default, about half the labels' standard deviation."""

    language: Annotated[tuple[str, ...], Several] = ()
    """Keep only posts in these languages, such as en ru. By default, all."""

    max_posts: Count = 500
    """Read at most this many of each user's latest posts."""

    hide: Annotated[tuple[str, ...], Several] = ()
    """Profile fields to keep out of the features. A name or handle is also cut out of its owner's posts."""


@Parameter(name="*", group="Guessing")
@dataclass(frozen=True, kw_only=True)
class GuessOptions:
    model: Path
    """A folder from `uptake attributes train`."""

    attribute: str | None = None
    """Only this one of the folder's attributes."""

    min_confidence: Share = 0.0
    """Abstain below this confidence, leaving the value empty."""

    labels: Path | None = None
    """The known labels, for a model trained with --edges."""
