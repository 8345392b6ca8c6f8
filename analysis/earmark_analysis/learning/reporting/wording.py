"""The sentences of a model's report."""

from collections.abc import Sequence

from earmark_analysis.descriptors.base import DescriptorSet
from earmark_analysis.learning.card import Card, Evaluation, Score
from earmark_analysis.learning.comparison import SLOW_TEST_CLIPS_PER_CLASS
from earmark_analysis.learning.components import PERMUTATIONS
from earmark_analysis.learning.evaluation import HELD_OUT, LEAVE_ONE_GROUP_OUT, LEAVE_ONE_OUT, PAPER_SPLIT
from earmark_analysis.learning.methods.base import Method

PROTOCOLS = {
    HELD_OUT: "Held out",
    PAPER_SPLIT: "Paper’s split",
    LEAVE_ONE_OUT: "Leave one out",
    LEAVE_ONE_GROUP_OUT: "Leave one group out",
}


def in_context(score: Score) -> str:
    return f"{score.value:.1%} (95% interval {score.interval}; guessing gives {score.chance:.1%})"


def summary(target: str, method: Method, evaluation: Evaluation) -> str:
    accuracy, balanced = evaluation.scores
    scope = ", same recording" if evaluation.same_recording else ""
    opening = (
        f"On {accuracy.n:,} held-out clips{scope}, the model ({method.title}) predicts “{target}” with an accuracy "
        f"of {in_context(accuracy)}."
    )
    if accuracy.beats_chance:
        return f"{opening} That is better than guessing."
    if balanced.beats_chance:
        return (
            f"{opening} That is not shown to beat always naming the commonest class, but its balanced accuracy, "
            f"{in_context(balanced)}, is better than guessing."
        )
    return f"{opening} These clips do not show that it is better than guessing."


def findings(card: Card) -> list[str]:
    evaluation = card.evaluation
    found = [card.summary]
    if evaluation.listener_accuracy is not None:
        found.append(f"One listener agrees with the others’ class {evaluation.listener_accuracy:.1%} of the time.")
    if evaluation.ceiling is not None:
        found.append(
            f"The listeners’ reliability limits any model to a correlation of about {evaluation.ceiling:.2f} (√alpha) "
            "with their mean rating. That ceiling is a correlation, and cannot be compared with an accuracy."
        )
    if card.left_out:
        found.append(f"Clips that could not be used: {len(card.left_out)}. They are named under “Clips”.")
    return found + card.warnings


def independence(evaluation: Evaluation) -> str:
    """What the held-out score is a score on."""
    if evaluation.groups < evaluation.clips:
        grouping = (
            f"The {evaluation.clips:,} clips form {evaluation.groups:,} groups, linked by a shared recording, a group "
            "attribute or identical audio. No split divides a group."
        )
    else:
        grouping = "No clips share a group or their audio, so each is treated as independent."
    if evaluation.same_recording:
        return (
            f"{grouping} Every score is a “same recording” score: test clips come from the recordings that were "
            "trained on, so it does not show how the model does on a new recording."
        )
    return (
        f"{grouping} If clips in different groups come from one recording, as when each class was recorded once, "
        "these are “same recording” scores, and a new recording may fare worse."
    )


def methods(card: Card, descriptors: DescriptorSet, used: Sequence[Method]) -> list[str]:
    return [
        *card.label_notes,
        *_prepared(card),
        f"Each clip was mixed to mono and resampled to {descriptors.rate} Hz. Silence, "
        f"{card.preprocessing.silence_db:g} dB or more below its loudest 10 ms, was trimmed from both ends. It was "
        f"then described by {descriptors.in_words()}.",
        "Projections were fitted to the frames of the training clips, raw or z-scored by those frames’ means and SDs. "
        "A clip is the centroid of its projected frames, and takes the class whose frames have the nearest centroid, "
        "by Euclidean distance. " + " ".join(dict.fromkeys(method.in_words() for method in used)),
        f"“Held out” is stratified {card.evaluation.folds}-fold cross-validation, which predicts each clip once. "
        "“Paper’s split” is one stratified split that tests 8 clips in every 31, and “leave one out” holds out each "
        "clip, or each group, in turn; both are protocols of the violin-blend study. The stored model was then "
        "fitted to all the clips.",
        "Balanced accuracy is the mean over classes of the share predicted rightly. Guessing means always naming the "
        "commonest class among the tested clips, which gives a balanced accuracy of 1 / classes. Intervals count "
        "grouped clips by their effective number (Korn–Graubard). They are Clopper–Pearson intervals for the single "
        "split, and Wilson intervals on half that number for cross-validation, whose folds are not independent.",
        "Components were tested on one value per clip, its centroid, with identical copies counted once: by the "
        "two-sided Mann–Whitney test for two classes, and by its extension, the Kruskal–Wallis test, for more. PCA "
        "was fitted to all clips and t-SNE to the training clips of the paper’s split; neither saw labels, and t-SNE "
        f"was tested on at most {SLOW_TEST_CLIPS_PER_CLASS} clips of each class, drawn at random. For LDA, "
        f"p comes from {PERMUTATIONS:,} permutations of the labels, refitting each time, so on every "
        "discriminant it tests whether the labels are related to the sound at all. Where clips are grouped, "
        "every p comes from permutations in which groups of one class trade labels whole and mixed groups are "
        "shuffled within, so a difference inside mixed groups is shown for those groups and not for new ones. "
        "Holm’s correction covers all these tests together.",
        "The stored model’s probabilities are a softmax of the negative squared distances to the class centroids, "
        "with one factor fitted to the held-out distances.",
    ]


def _prepared(card: Card) -> list[str]:
    done = card.preprocessing.preparation
    steps = [f"high-passed at {done.high_pass:g} Hz"] if done.high_pass else []
    steps += [] if done.loudness is None else [f"brought to {done.loudness:.1f} LUFS"]
    return [f"The clips were as listeners heard them: {' and '.join(steps)}. A new file is treated alike."] * bool(
        steps
    )
