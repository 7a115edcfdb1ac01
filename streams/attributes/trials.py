"""Run the trials behind `uptake attributes evaluate`."""

from models.attributes.evaluation import Trial, cross_validate, try_model
from models.attributes.model import Model
from streams.attributes.training import TrainingSet
from streams.console import progress, say
from streams.errors import bad_data_in


def put_to_test(lesson: TrainingSet, folds: int, repeats: int) -> Trial:
    """A saved model meets the users who are new to it. With none of those, its settings are tried on folds."""
    model, authors, labels, context = lesson.start.model, lesson.authors, lesson.labels, lesson.context
    new = [author for author, known in zip(authors, model.knows(authors), strict=True) if not known]
    with bad_data_in(lesson.start.attribute):
        if len(model.taught) and new:
            say(f"Testing the saved model on the {len(new):,} of {len(authors):,} users that it has not learnt from.")
            tested = {author.user for author in new}
            known = {user: label for user, label in labels.items() if user not in tested}
            return try_model(model, new, labels, context, known)
        if len(model.taught):
            say("The saved model has learnt from all these users, so its settings are tested on folds instead.")
        trials = []
        with progress("Folds", folds * repeats) as update:
            for trial in cross_validate(Model(model.target, model.recipe), authors, labels, context, folds, repeats):
                trials.append(trial)
                update(advance=1)
        return Trial.pool(trials)
