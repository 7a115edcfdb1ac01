"""`uptake locate`: location from user vectors and a few labels."""

from pathlib import Path
from typing import Annotated

from streams.errors import UptakeError
from streams.flags import Count, Several, Share
from streams.outputs import refuse_overwriting

SHARES = (5.0, 10.0, 30.0, 50.0)


def locate(
    *,
    labels: Path,
    state: Path = Path("state"),
    field: str | None = None,
    out: Path | None = None,
    min_confidence: Share = 0.0,
    hashtags: bool = True,
    follows: Path | None = None,
    shares: Annotated[tuple[float, ...], Several] = (),
    repeats: Count = 5,
) -> None:
    """Guess every user's time zone or region from a few known ones, or compare such guesses with baselines.

    Parameters
    ----------
    labels
        A table of user and place, in a column such as location, time_zone, region or state.
    state
        The state folder of `uptake run` or `uptake replay`.
    field
        The column that holds the place, if it has another name.
    out
        Write user, attribute, value and confidence here. Without it, only the comparison is printed.
    min_confidence
        Leave the value empty below this confidence.
    hashtags
        Use the hashtags that users adopted as well as their vectors.
    follows
        A table of follower and followee, for the friends baseline.
    shares
        Compare with these percentages of the labels shown and the rest tested. By default 5 10 30 50.
    repeats
        How many random splits to average for each share.
    """
    from models.attributes import location
    from streams.attributes.context import read_follows
    from streams.attributes.guessing import guess_table
    from streams.attributes.places import Population, read_places
    from streams.console import say, show
    from streams.reading.tables import write_table
    from streams.state.folder import open_state

    if not all(0 < share < 100 for share in shares):
        raise UptakeError("--shares takes percentages between 0 and 100, such as 1 5 10")
    refuse_overwriting(filter(None, [labels, follows]), [out])
    known, edges = read_places(labels, field), read_follows(follows) if follows else None
    people = Population.of(open_state(state), known)
    labelled = (people.places != location.UNKNOWN).sum()
    say(f"{labelled:,} of {len(people.users):,} users with a vector are labelled, in {len(people.names):,} places.")

    if out:
        features = location.describe(people.vectors, people.adopted if hashtags else None)
        places, confidences = location.locate(features, people.places)
        found = people.names[places].tolist()
        write_table(guess_table(people.users.to_list(), "location", found, confidences.tolist(), min_confidence), out)
        say(f"Wrote {len(found):,} users to {out}")
    if shares or follows or not out:
        shares = shares or SHARES
        accuracies = location.compare(people.methods(edges), people.places, [share / 100 for share in shares], repeats)
        show(
            ["accuracy", *(f"{share:g}% labelled" for share in shares)],
            ([name, *(f"{mean:.3f}" for mean in table.mean(axis=1))] for name, table in accuracies.items()),
        )
