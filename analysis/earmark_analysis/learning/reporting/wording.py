"""The sentences of a model's report."""

from collections.abc import Sequence

from earmark_analysis.learning.card import Card, Evaluation, Score, rounded
from earmark_analysis.learning.evaluation import Result

FEW_GROUPS = 20


def with_interval(score: Score) -> str:
    return score.shown(score.value) + ("" if score.low is None else f" ({score.interval})")


def in_context(score: Score) -> str:
    guessing = "" if score.chance is None else f"; guessing gives {score.shown(score.chance)}"
    return f"{score.shown(score.value)} (95% interval {score.interval}{guessing})"


def summary(target: str, evaluation: Evaluation) -> str:
    scores = {score.metric: score for score in evaluation.scores}
    scope = ", same recording" if evaluation.same_recording else ""
    opening = (
        f"On {evaluation.clips:,} held-out clips{scope}, the model ({evaluation.tested[0].title}) predicts “{target}”"
    )
    if "accuracy" in scores:
        opening, deciding = f"{opening} with an accuracy of {in_context(scores['accuracy'])}.", scores["accuracy"]
    else:
        r = f"r = {in_context(scores['pearson_r'])} and " if "pearson_r" in scores else ""
        opening, deciding = f"{opening} with {r}an RMSE of {in_context(scores['rmse'])}.", scores["r_squared"]
    if deciding.beats_chance:
        return f"{opening} That is better than guessing."
    if (balanced := scores.get("balanced_accuracy")) and balanced.beats_chance:
        return (
            f"{opening} That is not shown to beat always naming the commonest class, but its balanced accuracy, "
            f"{in_context(balanced)}, is better than guessing."
        )
    if deciding.metric == "r_squared":
        opening += f" Its R², the share of guessing’s squared error that it removes, is {in_context(deciding)}."
    if deciding.value > (deciding.chance or 0) and evaluation.groups < FEW_GROUPS:
        return f"{opening} With only {evaluation.groups} independent groups or clips, that could be chance."
    return f"{opening} These clips do not show that it is better than guessing."


def findings(card: Card, others: Sequence[str]) -> list[str]:
    one, ceiling = card.evaluation.one_listener, card.evaluation.ceiling
    found = [card.summary]
    if card.chosen:
        found.append(f"It chose {card.chosen.removesuffix('.')}.")
    if one is not None and card.classes:
        found.append(f"One listener agrees with the others’ class {one:.1%} of the time.")
    elif one is not None:
        found.append(f"One listener’s ratings correlate with the others’ mean at r = {one:.2f}.")
    if ceiling is not None:
        found.append(
            f"The listeners’ reliability limits any model to a correlation of about {ceiling:.2f} (√alpha) with their "
            "mean rating."
            + " That ceiling is a correlation, and cannot be compared with an accuracy."
            * bool(card.classes)
        )
    if card.left_out:
        found.append(f"Clips that could not be used: {len(card.left_out)}. They are named under “Clips”.")
    return [*found, *others, *card.warnings]


def independence(card: Card) -> str:
    """What the held-out score is a score on."""
    evaluation = card.evaluation
    if evaluation.groups < evaluation.clips:
        grouping = (
            f"The {evaluation.clips:,} clips form {evaluation.groups:,} groups, linked by a shared recording, a group "
            "attribute or being copies of one sound. No split divides a group."
        )
    else:
        grouping = (
            "No clips share a group, and none was found to be a copy of another, so each is treated as independent."
        )
    if evaluation.same_recording:
        return (
            f"{grouping} Every score is a “same recording” score: test clips come from the recordings that were "
            "trained on, so it does not show how the model does on a new recording."
        )
    return (
        f"{grouping} If clips in different groups come from one recording, as when each class was recorded once, "
        "these are “same recording” scores, and a new recording may fare worse."
    )


def methods(card: Card, results: Sequence[Result], others: Sequence[str]) -> list[str]:
    """`results` begin with the model's own."""
    inputs = dict.fromkeys(each.in_words() for each in results[0].method.inputs)
    stratified = "stratified by class" if card.classes else "stratified by ranges of the value"
    return [
        *card.label_notes,
        *_prepared(card),
        f"Only the audio was input, without silence or steady noise at its ends. "
        f"Each clip was described by {'; and by '.join(inputs)}.",
        *dict.fromkeys(result.method.in_words() for result in results),
        f"“Held out” is {card.evaluation.folds}-fold cross-validation, {stratified}, which predicts each clip once. "
        "Scaling, selection and tuning were repeated inside each fold’s training clips. The stored model was then "
        "fitted to all the clips.",
        *others,
        *(_OF_CLASSES if card.classes else (_OF_VALUES, _margin(card))),
    ]


_OF_CLASSES = (
    "Balanced accuracy is the mean over classes of the share predicted rightly, and weighted F1 is the mean of their "
    "F1 by their sizes. Guessing means always naming the commonest class among the tested clips or, where that gives a "
    "higher F1, naming classes at their own rates. Intervals count grouped clips by their effective number "
    "(Korn–Graubard). They are Clopper–Pearson intervals for a single split, and Wilson intervals on half that number "
    "for cross-validation, whose folds are not independent.",
    "The stored model’s probabilities are a softmax of the method’s evidence for each class, with one factor fitted to "
    "the held-out clips (temperature scaling).",
)
_OF_VALUES = (
    "Guessing means predicting the training clips’ mean, and R² is the share of its squared error that the model "
    "removes. Intervals are by the jackknife over groups, on Fisher’s z or a logarithm, with the variance doubled for "
    "cross-validation, whose folds are not independent."
)


def _margin(card: Card) -> str:
    if card.margin is None:
        return "The clips are too few to give a prediction a 95% interval, which needs 19."
    return f"A prediction’s 95% interval is ±{rounded(card.margin)}, which held at least 95% of the held-out errors."


def _prepared(card: Card) -> list[str]:
    done = card.preprocessing.preparation
    steps = [f"high-passed at {done.high_pass:g} Hz"] if done.high_pass else []
    steps += ["faded"] if done.fade_in or done.fade_out else []
    steps += [] if done.loudness is None else [f"brought to {done.loudness:.1f} LUFS"]
    return [f"The clips were as listeners heard them: {' and '.join(steps)}. A new file is treated alike."] * bool(
        steps
    )
