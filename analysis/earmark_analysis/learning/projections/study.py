"""The violin-blend study's comparison of projections, under its own protocols and the default one."""

import numpy as np

from earmark_analysis.learning.card import Protocol
from earmark_analysis.learning.evaluation import HELD_OUT, PAPER_SPLIT, evaluate
from earmark_analysis.learning.methods.blend import PRESETS
from earmark_analysis.learning.projections.components import PERMUTATIONS, compare_classes
from earmark_analysis.learning.projections.figures import clusters_plot
from earmark_analysis.learning.projections.report import components_section, tests_table
from earmark_analysis.learning.splits import leave_one_out, single_split
from earmark_analysis.learning.study import Evaluated, Study
from earmark_analysis.progress import Progress, span
from earmark_analysis.report.description import Block, Section

TEST_SHARE = 8 / 31
LEAVE_ONE_OUT = Protocol(name="leave_one_out", title="Leave one out")
LEAVE_ONE_GROUP_OUT = Protocol(name="leave_one_group_out", title="Leave one group out")
SLOW_TEST_CLIPS_PER_CLASS = 100
"""How many clips of a class are placed to test the components of a projection that is not quick."""


def study(evaluated: Evaluated, progress: Progress) -> Study:
    data, seed = evaluated.data, evaluated.seed
    test = single_split(data.labels, data.groups, TEST_SHARE, seed)
    each_out = leave_one_out(data.groups), LEAVE_ONE_GROUP_OUT if data.grouped else LEAVE_ONE_OUT
    results, components = [], []
    clusters: list[Block] = []
    for index, method in enumerate(PRESETS):
        share = span(progress, index / len(PRESETS), (index + 1) / len(PRESETS))
        split = evaluate(method, data, [test], PAPER_SPLIT, seed, span(share, 0, 0.1 if method.quick else 0.6), keep=1)
        results.append(split)
        if not method.z_scored or method == evaluated.method:
            clusters.append(clusters_plot(method, split.weights[0], test, data, seed))
        if method.quick:
            if method != evaluated.method:
                results.append(evaluate(method, data, evaluated.folds, HELD_OUT, seed, span(share, 0.1, 0.2)))
            results.append(evaluate(method, data, *each_out, seed, span(share, 0.2, 0.6)))
            tested = data.take(evaluated.distinct)
            weights = method.fit(tested.without(), seed)
        else:
            tested, weights = data.take(_sample(evaluated.distinct, data.labels, seed)), split.weights[0]
        values = method.place(weights, tested.clips, span(share, 0.6, 0.8))
        components.append(compare_classes(method, tested, values, seed, span(share, 0.8, 1)))
    tests = tests_table(components, len(data.classes))
    return Study(
        results=sorted(results, key=lambda result: [HELD_OUT, PAPER_SPLIT, each_out[1]].index(result.protocol)),
        sections=[components_section(components, data, tests), Section("Clusters", clusters)],
        methods=list(_METHODS),
        tables={"component_tests": tests},
    )


def _sample(rows: np.ndarray, labels: np.ndarray, seed: int) -> np.ndarray:
    """At most `SLOW_TEST_CLIPS_PER_CLASS` of `rows` from each class, at random."""
    shuffled = np.random.default_rng(seed).permutation(rows)
    chosen = [shuffled[labels[shuffled] == label][:SLOW_TEST_CLIPS_PER_CLASS] for label in np.unique(labels)]
    return np.sort(np.concatenate(chosen))


_METHODS = (
    "Projections were fitted to the frames of the training clips, raw or z-scored by those frames’ means and SDs. "
    "A clip is the centroid of its projected frames, and takes the class whose frames have the nearest centroid, "
    "by Euclidean distance. Its evidence for a class is minus the squared distance.",
    "“Paper’s split” is one stratified split that tests 8 clips in every 31, and “leave one out” holds out each "
    "clip, or each group, in turn; both are protocols of the violin-blend study.",
    "Components were tested on one value per clip, its centroid, with identical copies counted once: by the "
    "two-sided Mann–Whitney test for two classes, and by its extension, the Kruskal–Wallis test, for more. PCA "
    "was fitted to all clips and t-SNE to the training clips of the paper’s split; neither saw labels, and t-SNE "
    f"was tested on at most {SLOW_TEST_CLIPS_PER_CLASS} clips of each class, drawn at random. For LDA, "
    f"p comes from {PERMUTATIONS:,} permutations of the labels, refitting each time, so on every "
    "discriminant it tests whether the labels are related to the sound at all. Where clips are grouped, "
    "every p comes from permutations in which groups of one class trade labels whole and mixed groups are "
    "shuffled within, so a difference inside mixed groups is shown for those groups and not for new ones. "
    "Holm’s correction covers all these tests together.",
)
