"""Evaluating a method, fitting it to everything, and storing the model with its report."""

import hashlib
import json
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from earmark_analysis.descriptors.cache import Cache
from earmark_analysis.errors import InputError
from earmark_analysis.learning import diagnosis, duplicates, familiarity
from earmark_analysis.learning.calibration import fit_margin, fit_sharpness
from earmark_analysis.learning.card import Card, Evaluation, Preparation, Preprocessing, Tested
from earmark_analysis.learning.checks import are_values, check_labels, listed
from earmark_analysis.learning.dataset import Clips, Dataset
from earmark_analysis.learning.evaluation import HELD_OUT, Result, evaluate
from earmark_analysis.learning.examples import Example, Target
from earmark_analysis.learning.groups import check_groups, link_groups
from earmark_analysis.learning.loading import Loaded, load_examples
from earmark_analysis.learning.methods.base import Method
from earmark_analysis.learning.methods.registry import DEFAULT, method_named
from earmark_analysis.learning.readiness import check_ready
from earmark_analysis.learning.reporting.report import Diagnosis, model_report
from earmark_analysis.learning.reporting.wording import summary
from earmark_analysis.learning.splits import stratified_folds
from earmark_analysis.learning.storage import pack_weights, write_model
from earmark_analysis.learning.study import Evaluated
from earmark_analysis.learning.traits import bandwidth_warnings, trait_warnings
from earmark_analysis.learning.worth import checked_worth
from earmark_analysis.progress import Progress, silent, span
from earmark_analysis.report.record import versions
from earmark_analysis.report.render import write_report

MOST_UNSEEN_CLASSES = 30
NOTES_SHARE = 0.7
"""Of the clips must be single notes for a model to take a phrase note by note. A beating note can count as two."""


def train(
    examples: Sequence[Example],
    out: Path,
    *,
    target: Target,
    method: Method | str = DEFAULT,
    title: str = "",
    same_recording: bool = False,
    preparation: Preparation | None = None,
    seed: int = 0,
    cache: Cache | None = None,
    progress: Progress = silent,
) -> Card:
    """Make `out` a model that predicts the examples' labels: its weights, its card and its report.

    `same_recording` labels the scores as coming from the recordings that were trained on. `cache` keeps the
    descriptors of examples that have a `sha256`. `preparation` is what the examples have been through already; the
    model does the same to a new file. A clip that cannot be used is logged, named in the card and the report, and left
    out. If `progress` raises, `out` is left as it was.
    """
    method = method_named(method) if isinstance(method, str) else method
    if not 0 <= seed < 2**31:
        raise InputError(f"The seed is {seed}. Give a whole number from 0 to {2**31 - 1}.")
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file, and a model is a folder. Choose another name.")
    check_ready(examples, target, method)

    # The matrices are small: BLAS threads would only contend with one another and with ours.
    with threadpool_limits(1, "blas"):
        loaded = load_examples(examples, method.inputs + method.training_inputs, span(progress, 0, 0.25), cache)
        evaluated = _evaluated(method, loaded, seed, span(progress, 0.25, 0.55))
        data, held_out = evaluated.data, evaluated.held_out
        worth = checked_worth(target.worth, data.classes)
        sharpness = fit_sharpness(held_out.output, data.labels, data.group_count) if data.classes else 1.0
        found = Diagnosis(
            diagnosis.learning_curve(evaluated, span(progress, 0.55, 0.62)),
            diagnosis.importance(evaluated, sharpness, span(progress, 0.62, 0.66)),
        )
        leaves_out = worth and 3 <= len(data.classes) <= MOST_UNSEEN_CLASSES
        unseen = diagnosis.unseen_classes(evaluated, span(progress, 0.66, 0.72)).tolist() if leaves_out else []
        study = method.study(evaluated, span(progress, 0.72, 0.88))

        progress(0.88, "Checking how the clips were saved")
        evaluation = Evaluation(
            folds=len(evaluated.folds),
            clips=len(data.labels),
            groups=data.group_count,
            same_recording=same_recording,
            tested=[_tested(result) for result in (held_out, *study.results)],
            one_listener=_defined(target.one_listener),
            ceiling=_defined(target.ceiling),
            unseen=unseen,
        )
        packages = {package for result in (held_out, *study.results) for package in result.method.packages}
        errors = (held_out.predicted - data.labels)[evaluated.distinct]
        weights = pack_weights(evaluated.weights)
        card = Card(
            title=title or f"Model of {target.name}",
            summary=summary(target.name, evaluation),
            notice=target.notice,
            warnings=trait_warnings(loaded, data, evaluated.folds) + bandwidth_warnings(loaded, method.inputs),
            target=target.name,
            classes=list(data.classes),
            label_notes=list(target.notes),
            method=method.name,
            settings=method.model_dump(mode="json"),
            chosen=method.chosen(evaluated.weights),
            preprocessing=_preprocessing(loaded, evaluated, preparation or Preparation()),
            sharpness=sharpness,
            margin=None if data.classes else fit_margin(errors, data.group_count),
            worth=worth,
            evaluation=evaluation,
            left_out=loaded.left_out,
            seed=seed,
            versions=versions("numpy", "scipy", "scikit-learn", "soxr", *sorted(packages)),
            input_sha256=_input_hash(loaded, data),
            weights_sha256=hashlib.sha256(weights).hexdigest(),
        )
        report = model_report(card, evaluated, study, found, loaded.examples, target.judgements)
        # The report is in place by its last call, when a cancellation would part it from its model.
        write_report(report, out, lambda done, step: progress(0.89 + 0.11 * done, step) if done < 1 else None)
    write_model(out, card, weights)
    return card


def _evaluated(method: Method, loaded: Loaded, seed: int, progress: Progress) -> Evaluated:
    if not loaded.examples:
        raise InputError(f"None of the clips’ audio could be used: {listed(loaded.left_out, most=3)}")
    originals = duplicates.originals([each.excerpt for each in loaded.described])
    data = _dataset(loaded, originals)
    folds = stratified_folds(data.strata, data.groups, seed)
    held_out = evaluate(method, data, folds, HELD_OUT, seed, span(progress, 0, 0.8), len(folds) if method.quick else 1)
    progress(0.8, "Fitting the model to all the clips")
    weights = method.fit(data.without(), seed, span(progress, 0.8, 1))
    distinct = {pair: row for row, pair in enumerate(zip(originals, data.labels.tolist(), strict=True))}
    names = [example.name for example in loaded.examples]
    return Evaluated(method, data, names, np.sort(list(distinct.values())), folds, held_out, weights, seed)


def _dataset(loaded: Loaded, originals: Sequence[int]) -> Dataset:
    labels = [example.label for example in loaded.examples]
    try:
        check_labels(labels)
        groups = _groups(loaded, originals)
    except InputError as error:
        if not loaded.left_out:
            raise
        raise InputError(f"{error} These clips could not be used: {listed(loaded.left_out, most=3)}") from error
    clips = Clips({each: [own.arrays[each] for own in loaded.described] for each in loaded.described[0].arrays})
    if are_values(labels):
        return Dataset(clips, np.array(labels, float), (), groups)
    classes, numbers = np.unique(np.array(labels, object), return_inverse=True)
    return Dataset(clips, numbers, tuple(classes), groups)


def _groups(loaded: Loaded, originals: Sequence[int]) -> np.ndarray:
    """Copies stay together. If that leaves too few groups, as with one tone at many levels, those of one label do."""
    labels = [example.label for example in loaded.examples]
    keys = [
        (*one.groups, ("audio", its.fingerprint)) for one, its in zip(loaded.examples, loaded.described, strict=True)
    ]

    def linked(copies: Iterable[Hashable]) -> np.ndarray:
        groups = link_groups([(*own, copy) for own, copy in zip(keys, copies, strict=True)])
        check_groups(labels, groups)
        return groups

    try:
        return linked(originals)
    except InputError:
        return linked(zip(originals, labels, strict=True))


def _tested(result: Result) -> Tested:
    return Tested(method=result.method.label, title=result.method.title, protocol=result.protocol, scores=result.scores)


def _preprocessing(loaded: Loaded, evaluated: Evaluated, preparation: Preparation) -> Preprocessing:
    return Preprocessing(
        preparation=preparation,
        rate=max(each.rate for each in loaded.described),
        longest_s=max(each.sounding_s for each in loaded.described),
        single_notes=bool(np.mean([each.one_note for each in loaded.described]) >= NOTES_SHARE),
        familiar=familiarity.ranges(np.array([each.traits for each in loaded.described])),
        inputs=[repr(each) for each in evaluated.method.inputs_of(evaluated.weights)],
    )


def _input_hash(loaded: Loaded, data: Dataset) -> str:
    rows = zip(loaded.examples, loaded.described, data.groups.tolist(), strict=True)
    listing = [(example.name, example.label, group, audio.fingerprint, audio.rate) for example, audio, group in rows]
    return hashlib.sha256(json.dumps(listing, default=float).encode()).hexdigest()


def _defined(value: float | None) -> float | None:
    return None if value is None or not np.isfinite(value) else float(value)
