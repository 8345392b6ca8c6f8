"""The run that trains a model of two classes cut from listeners' ratings."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path, PurePosixPath

from earmark_analysis.analyses.inputs import numeric_answers, simulation_notice
from earmark_analysis.analyses.screening import screen
from earmark_analysis.audio.recipe import Recipe
from earmark_analysis.errors import InputError
from earmark_analysis.learning.card import Preparation
from earmark_analysis.learning.checks import check_labels
from earmark_analysis.learning.examples import Example
from earmark_analysis.learning.groups import check_groups, link_groups
from earmark_analysis.learning.train import train
from earmark_analysis.progress import Progress, span
from earmark_analysis.stats.classes import TwoClasses, two_classes, usual_max_sd
from earmark_analysis.tables.write import write_csv
from earmark_results.asking import TrainingOptions
from earmark_results.jobs.cache import StoredCache
from earmark_results.jobs.inputs import inputs_of, pack
from earmark_results.models import TrainedModel
from earmark_studies.clips.sounds import sound_of
from earmark_studies.models import Run, Stimulus
from earmark_studies.runs.jobs import Outcome
from earmark_studies.wording import plural


def work(run: Run, folder: Path, progress: Progress) -> Outcome:
    progress(0, "Making classes from the ratings")
    inputs, options = inputs_of(run), TrainingOptions.model_validate(run.settings["options"])
    distant = run.settings["exclude_distant"]
    answers = screen(
        numeric_answers(inputs.answers),
        decisions=inputs.options["decisions"],
        exclude_distant=inputs.options.get("exclude_distant", 0) if distant is None else distant,
    ).answers
    answers = answers[answers["question"] == options.question]
    max_sd = options.max_sd or usual_max_sd(*inputs.options["scales"][options.question])
    classes = two_classes(answers, cut=options.cut, max_sd=max_sd, seed=run.seed)

    stimuli = [inputs.stimuli[name] for name in classes.clips["clip"]]
    labels = ["high" if high else "low" for high in classes.clips["high"]]
    check_labels(labels)
    groups, same_recording = _groups(stimuli, labels)
    examples = [
        Example(row.name, partial(sound_of, row), label, keys, PurePosixPath(row.name).suffix, row.sha256)
        for row, label, keys in zip(stimuli, labels, groups, strict=True)
    ]
    preparation = _preparation(Recipe.model_validate(stimuli[0].part.study.recipe), stimuli)
    title = f"“{options.question}” in {inputs.title}"[:300]
    card = train(
        examples,
        folder,
        target=options.question,
        method=options.method,
        title=f"A model of {title}",
        notice=simulation_notice(answers),
        label_notes=_notes(classes, answers["listener"].nunique(), max_sd, simulated=run.settings["simulated"]),
        listener_accuracy=classes.listener_accuracy,
        ceiling=classes.ceiling,
        same_recording=same_recording,
        preparation=preparation,
        seed=run.seed,
        cache=StoredCache(),
        progress=span(progress, 0.05, 0.97),
    )
    (folder / "input").mkdir()
    snapshot = classes.clips.drop(columns="high").assign(label=labels, audio_sha256=[row.sha256 for row in stimuli])
    write_csv(folder / "input" / "labels.csv", list(snapshot), snapshot.itertuples(index=False))
    pack(folder, "model.zip")
    save = partial(TrainedModel.objects.create, run=run, title=title, card=card.model_dump(mode="json"))
    return Outcome(card.summary, card.warnings, commit=save)


def _preparation(recipe: Recipe, stimuli: Sequence[Stimulus]) -> Preparation:
    """The loudness is the one that the clips reached, which is under the recipe's where one would have clipped."""
    reached = next((row.loudness for row in stimuli if row.loudness is not None), recipe.loudness)
    return Preparation(high_pass=recipe.high_pass, loudness=None if recipe.loudness is None else reached)


def _groups(stimuli: Sequence[Stimulus], labels: Sequence[str]) -> tuple[list[tuple[str, ...]], bool]:
    """Keys that keep clips of one recording together, and whether that had to be relaxed.

    Where whole recordings leave nothing to hold out, only clips whose stretches overlap stay together.
    """
    recordings = [tuple(recording for recording, _, _ in row.clip.stretches) for row in stimuli]
    try:
        check_groups(labels, link_groups(recordings))
    except InputError:
        stretches = defaultdict(list)
        for index, row in enumerate(stimuli):
            for recording, start, end in row.clip.stretches:
                stretches[recording].append((start, end, index))
        keys: list[list[str]] = [[] for _ in stimuli]
        for recording, found in stretches.items():
            first = reach = -1.0
            for start, end, index in sorted(found):
                first = start if start >= reach - 0.001 else first
                reach = max(reach, end)
                keys[index].append(f"{recording} from {first}")
        return [tuple(own) for own in keys], True
    return recordings, False


def _notes(classes: TwoClasses, listeners: int, max_sd: float, *, simulated: bool) -> list[str]:
    who = plural(listeners, "simulated listener" if simulated else "listener")
    origin = "the dip in the density of clip means" if classes.proposed else "the cut that was given"
    if classes.silverman_p is not None:
        origin += f" (Silverman's test against one mode: p = {classes.silverman_p:.2g})"
    return [
        f"Labels come from the mean ratings of {who}: “high” above {classes.cut:.4g}, {origin}, and otherwise “low”.",
        f"{plural(len(classes.dropped), 'clip')} with an SD of {max_sd:g} or more had no label."
        if classes.dropped
        else f"No clip had an SD of {max_sd:g} or more, so all were labelled.",
    ]
