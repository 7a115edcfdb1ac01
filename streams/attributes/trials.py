"""Run the trials behind `uptake attributes evaluate`."""

from rich.console import Console
from rich.progress import track

from models.attributes.evaluation import Trial, cross_validate, try_model
from models.attributes.model import Model
from streams.attributes.training import TrainingSet
from streams.console import explained, say


def put_to_test(lesson: TrainingSet, folds: int, repeats: int) -> Trial:
    """A saved model meets the users who are new to it. With none of those, its settings are tried on folds."""
    model, authors, labels, context = lesson.start.model, lesson.authors, lesson.labels, lesson.context
    new = [author for author, known in zip(authors, model.knows(authors), strict=True) if not known]
    with explained(lesson.start.attribute):
        if len(model.taught) and new:
            say(f"Testing the saved model on the {len(new):,} of {len(authors):,} users that it has not learnt from.")
            tested = {author.user for author in new}
            known = {user: label for user, label in labels.items() if user not in tested}
            return try_model(model, new, labels, context, known)
        if len(model.taught):
            say("The saved model has learnt from all these users, so its settings are tested on folds instead.")
        trials = cross_validate(Model(model.target, model.recipe), authors, labels, context, folds, repeats)
        console = Console(stderr=True)
        shown = track(
            trials, "Folds", folds * repeats, console=console, transient=True, disable=not console.is_terminal
        )
        return Trial.pool(list(shown))
