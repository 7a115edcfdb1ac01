"""`uptake match`: find the accounts of two networks that belong to the same person."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter, validators

from streams.errors import UptakeError, bad_data_in
from streams.flags import Several, Share


def match(
    *,
    out: Path,
    edges: tuple[Path, Path] | None = None,
    weighted: bool = True,
    profiles: tuple[Path, Path] | None = None,
    anchors: Path | None = None,
    prior: Path | None = None,
    compare: Annotated[tuple[str, ...], Several] = (),
    min_score: Share = 0.5,
    merged: Path | None = None,
    truth: Path | None = None,
    method: Literal["joint", "weighted-sum", "profile-distance"] = "joint",
    seed: Annotated[int, Parameter(validator=validators.Number(gte=0))] = 0,
) -> None:
    """Match accounts across two networks, by their profiles, their links or both.

    Parameters
    ----------
    out
        Where to write the pairs: a, b, score, and the evidence for each.
    edges
        The two networks' links: source, target and optionally weight.
    weighted
        Use the links' weights, if they have any.
    profiles
        The two networks' profiles: node, and a column for each field.
    anchors
        Pairs known to be one person: a, b. Without them, anchors are estimated.
    prior
        Similarities computed elsewhere: a, b, and similarity from 0 to 1.
    compare
        The fields to compare, each as COLUMN or A_COLUMN=B_COLUMN, and optionally :text, :category, :number, :date or
        :phone. By default, those whose headers mean the same.
    min_score
        Leave out pairs that score less. 0 keeps every best guess.
    merged
        Where to write the merged contact list, with a row for each person.
    truth
        True pairs (a, b), used only to print precision, recall, F1 and Hits@1.
    method
        The Joint Link-Attribute model, or a baseline that reads only profiles.
    seed
        Decides ties, and which anchors are held out for learning.
    """
    if not (edges or profiles or prior):
        raise UptakeError("give two networks to match, as --edges A B, --profiles A B or both")

    from models.identity.matcher import find_matches
    from streams.console import progress, say
    from streams.identity.accounts import read_pairs
    from streams.identity.problem import read_problem
    from streams.identity.results import accuracy, merged_table, pair_table
    from streams.outputs import STANDARD, refuse_overwriting
    from streams.reading.tables import write_table

    refuse_overwriting(filter(None, [*(edges or ()), *(profiles or ()), anchors, prior, truth]), [out, merged])
    with progress("Reading") as update:
        problem = read_problem(edges, weighted, profiles, prior, anchors, compare, seed)
        true_pairs = read_pairs(truth) if truth else None
        if problem.unknown_anchors:
            say(f"Anchors left out for naming an unknown account: {problem.unknown_anchors:,}.")
        if profiles:
            say(f"Comparing fields: {', '.join(field.name for field in problem.fields) or 'none in common'}")
        with bad_data_in("cannot match"):
            given = *problem.networks(), problem.fields, problem.anchors
            matches = find_matches(*given, method=method, seed=seed, report=lambda stage: update(description=stage))

    guesses = pair_table(matches, len(problem.anchors), problem.a, problem.b)
    kept = guesses.filter(guesses["score"] >= min_score)
    write_table(kept, out)
    if merged:
        write_table(merged_table(kept, problem.a, problem.b, problem.comparisons), merged)
    say(
        f"Wrote {kept.height:,} pairs ({len(problem.anchors):,} given) of {len(problem.a.ids):,} and "
        f"{len(problem.b.ids):,} accounts to {out}. Guesses below --min-score: {guesses.height - kept.height:,}."
    )
    if method == "joint" and not matches.calibrated:
        say("There were too few anchors to learn from, so read the scores as a ranking, not as probabilities.")
    if true_pairs is not None:
        score = accuracy(guesses, true_pairs, min_score)
        say(
            f"precision {score.precision:.3f}  recall {score.recall:.3f}  F1 {score.f1:.3f}  "
            f"Hits@1 {score.hits_at_1:.3f}",
            stderr=out == STANDARD,
        )
