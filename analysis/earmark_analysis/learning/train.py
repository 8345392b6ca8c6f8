"""Evaluating a method, fitting it to everything, and storing the model with its report."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from earmark_analysis.audio.segments import SILENCE_DB
from earmark_analysis.descriptors.cache import Cache
from earmark_analysis.descriptors.registry import DESCRIPTOR_SETS
from earmark_analysis.errors import InputError
from earmark_analysis.learning.calibration import fit_sharpness
from earmark_analysis.learning.card import Card, Evaluation, Preparation, Preprocessing
from earmark_analysis.learning.checks import check_labels, listed
from earmark_analysis.learning.comparison import compare_projections
from earmark_analysis.learning.dataset import Clips, Dataset
from earmark_analysis.learning.evaluation import HELD_OUT, cross_validate
from earmark_analysis.learning.examples import Example
from earmark_analysis.learning.groups import check_groups, link_groups
from earmark_analysis.learning.loading import Loaded, load_examples
from earmark_analysis.learning.methods.registry import method_named
from earmark_analysis.learning.model import pack_weights, write_model
from earmark_analysis.learning.reporting.report import model_report
from earmark_analysis.learning.reporting.wording import summary
from earmark_analysis.learning.splits import stratified_folds
from earmark_analysis.learning.traits import bandwidth_warnings, trait_warnings
from earmark_analysis.progress import Progress, silent, span
from earmark_analysis.report.record import versions
from earmark_analysis.report.render import write_report


def train(
    examples: Sequence[Example],
    out: Path,
    *,
    target: str,
    method: str = "lda",
    title: str = "",
    notice: str = "",
    label_notes: Sequence[str] = (),
    listener_accuracy: float | None = None,
    ceiling: float | None = None,
    same_recording: bool = False,
    preparation: Preparation | None = None,
    seed: int = 0,
    cache: Cache | None = None,
    progress: Progress = silent,
) -> Card:
    """Make `out` a model that predicts `target`: its weights, its card and its report.

    `notice` is a banner, and `label_notes` are sentences on how the labels were made. Where listeners made them,
    `listener_accuracy` is the share of one listener's classes that agree with the others', and `ceiling` is √alpha.
    `same_recording` labels the scores as coming from the recordings that were trained on. `cache` keeps the
    descriptors of examples that have a `sha256`.
    `preparation` is what the examples have been through already; the model does the same to a new file.
    A clip that cannot be used is logged, named in the card and the report, and left out. If `progress` raises,
    `out` is left as it was.
    """
    learner = method_named(method)
    if seed < 0:
        raise InputError(f"The seed is {seed}. Give a whole number, 0 or more.")
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file, and a model is a folder. Choose another name.")
    labels = [example.label for example in examples]
    check_labels(labels)
    check_groups(labels, link_groups([example.groups for example in examples]))
    descriptors = DESCRIPTOR_SETS[learner.descriptors]()

    # The matrices are tiny: BLAS threads would only contend with one another and with ours.
    with threadpool_limits(1):
        loaded = load_examples(examples, descriptors, span(progress, 0, 0.3), cache)
        data = _dataset(loaded)
        folds = stratified_folds(data.labels, data.groups, seed)
        held_out = cross_validate(learner, data, folds, HELD_OUT, seed, span(progress, 0.3, 0.38))
        weights = pack_weights(learner.fit(data.without(), seed, span(progress, 0.38, 0.4)))
        comparison = compare_projections(learner, data, _distinct(loaded), folds, seed, span(progress, 0.4, 0.7))

        progress(0.7, "Checking how the clips were saved")
        evaluation = Evaluation(
            protocol=HELD_OUT,
            folds=len(folds),
            clips=len(data.labels),
            groups=data.group_count,
            same_recording=same_recording,
            scores=held_out.scores,
            listener_accuracy=_defined(listener_accuracy),
            ceiling=_defined(ceiling),
        )
        packages = {package for fit in comparison.split_fits for package in fit.method.packages} | {*learner.packages}
        card = Card(
            title=title or f"Model of {target}",
            summary=summary(target, learner, evaluation),
            notice=notice,
            warnings=trait_warnings(loaded, data, folds) + bandwidth_warnings(loaded, descriptors),
            target=target,
            classes=list(data.classes),
            label_notes=list(label_notes),
            method=learner.name,
            preprocessing=Preprocessing(
                preparation=preparation or Preparation(),
                silence_db=SILENCE_DB,
                descriptors=descriptors.name,
                settings=asdict(descriptors),
            ),
            sharpness=fit_sharpness(held_out.evidence, data.labels, data.group_count),
            evaluation=evaluation,
            left_out=loaded.left_out,
            seed=seed,
            versions=versions("numpy", "scipy", "scikit-learn", "soxr", *sorted(packages)),
            input_sha256=_input_hash(loaded, data),
            weights_sha256=hashlib.sha256(weights).hexdigest(),
        )
        names = [example.name for example in loaded.examples]
        report = model_report(card, descriptors, names, data, held_out, comparison)
        # The report is in place by its last call, when a cancellation would part it from its model.
        write_report(report, out, lambda done, step: progress(0.72 + 0.28 * done, step) if done < 1 else None)
    write_model(out, card, weights)
    return card


def _dataset(loaded: Loaded) -> Dataset:
    labels = [example.label for example in loaded.examples]
    pairs = zip(loaded.examples, loaded.described, strict=True)
    try:
        check_labels(labels)
        groups = link_groups([(*example.groups, ("audio", described.fingerprint)) for example, described in pairs])
        check_groups(labels, groups)
    except InputError as error:
        if not loaded.left_out:
            raise
        raise InputError(f"{error} These clips could not be used: {listed(loaded.left_out, most=3)}") from error
    classes = tuple(sorted(set(labels)))
    index = {label: number for number, label in enumerate(classes)}
    clips = Clips.of([described.frames for described in loaded.described])
    return Dataset(clips, np.array([index[label] for label in labels]), classes, groups)


def _distinct(loaded: Loaded) -> np.ndarray:
    """One row for each combination of audio and label."""
    pairs = zip(loaded.examples, loaded.described, strict=True)
    rows = {(described.fingerprint, example.label): row for row, (example, described) in enumerate(pairs)}
    return np.sort(list(rows.values()))


def _input_hash(loaded: Loaded, data: Dataset) -> str:
    rows = zip(loaded.examples, loaded.described, data.groups.tolist(), strict=True)
    listing = [(example.name, example.label, group, audio.fingerprint, audio.rate) for example, audio, group in rows]
    return hashlib.sha256(json.dumps(listing).encode()).hexdigest()


def _defined(value: float | None) -> float | None:
    return None if value is None or not np.isfinite(value) else float(value)
