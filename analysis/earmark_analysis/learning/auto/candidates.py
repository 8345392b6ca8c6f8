"""The ways to learn among which the default method chooses, and the fitting and use of each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from earmark_analysis.learning.auto import discriminant, motion, noise, partials
from earmark_analysis.learning.auto.inputs import COPIES, EXTENT, FINE, TEXTURE, TONE
from earmark_analysis.learning.auto.ridge import kernel, solve
from earmark_analysis.learning.auto.scaling import moments, relevance, standardised, unit_spread, whitening
from earmark_analysis.learning.inputs import Input
from earmark_analysis.learning.methods.base import Weights

SETS: dict[str, Input] = {"tone": TONE, "texture": TEXTURE, "fine spectra": FINE, "level and length": EXTENT}
MOST_CENTRES = 1000
ROBUST_CENTRES = 500
MOST_ROWS = 20_000
"""Of clips and copies together. Many clips get fewer copies each."""
MOST_DISCRIMINATED = 50
"""With more classes, the robust candidate does without a covariance matrix for each."""
WIDTH = 0.5
"""Two typical clips have a similarity of exp(-WIDTH)."""
PER_SQUARE_OCTAVE = 0.2
"""The robust kernel's further fall with a difference of pitch: an instrument's timbre changes along its range."""
TRUST = {
    noise.NOISE: 1.5,
    motion.ONSET: 1.5,
    noise.RESONANCES: 0.7,
    motion.VARIATION: 0.7,
    motion.WAVERING: 0.7,
    motion.ATTACK: 0.5,
}
"""Families that carry over to other recordings better, or worse, than their spread among the copies suggests."""

Tables = Mapping[Input, np.ndarray]


@dataclass(frozen=True)
class Rows:
    """Training clips. `targets` are standardised values, or a column of 0 and 1 for each class."""

    tables: Tables
    targets: np.ndarray
    weights: np.ndarray

    @property
    def classifying(self) -> bool:
        return self.targets.shape[1] > 1

    def take(self, rows: np.ndarray) -> Rows:
        return Rows({each: table[rows] for each, table in self.tables.items()}, self.targets[rows], self.weights[rows])


@dataclass(frozen=True)
class Candidate:
    """Ridge regression on some of `SETS`. The robust one reads tone alone and learns from the altered copies too.

    For classes, it also takes the mean with a quadratic discriminant.
    """

    sets: tuple[str, ...]
    gaussian: bool = True
    weighted: bool = False
    robust: bool = False

    @property
    def penalties(self) -> tuple[float, ...]:
        return (0.1,) if self.robust else (0.01, 0.1, 1.0)

    @property
    def words(self) -> str:
        learner = "Gaussian kernel ridge" if self.gaussian else "linear ridge"
        sets = self.sets[0] if len(self.sets) == 1 else f"{', '.join(self.sets[:-1])} and {self.sets[-1]}"
        return f"{learner} on {sets}{' weighted by relevance' * self.weighted}{' with altered copies' * self.robust}"

    def fit(self, rows: Rows, penalties: Sequence[float]) -> Weights:
        """One set of coefficients for each penalty."""
        if self.robust:
            return _fit_robust(rows, penalties)
        table = np.hstack([rows.tables[SETS[name]] for name in self.sets], dtype=float)
        centre, sd = moments(table)
        scores = standardised(table, centre, sd)
        # Each set has an equal say, whatever its number of columns.
        widths = [rows.tables[SETS[name]].shape[1] for name in self.sets]
        scales = np.repeat(np.power(widths, -0.5), widths)
        if self.weighted:
            scales *= relevance(scores, rows.targets)
        scales = unit_spread(scores, scales) * np.sqrt(WIDTH)
        fitted = _ridge(scores * scales, rows, self.gaussian, penalties, MOST_CENTRES)
        return {"mean": centre, "sd": sd, "scales": scales, **fitted, "sets": np.isin(list(SETS), self.sets)}


ROBUST = Candidate(("tone",), robust=True)
PLAIN = (
    Candidate(("tone", "texture")),
    Candidate(("tone", "texture"), weighted=True),
    Candidate(("tone", "texture"), gaussian=False),
    Candidate(("fine spectra",), weighted=True),
    Candidate(("tone", "texture", "fine spectra")),
    Candidate(("tone", "texture", "fine spectra"), weighted=True),
)
WITH_LEVEL = (
    Candidate(("level and length",), weighted=True),
    Candidate(("tone", "texture", "level and length")),
)


def sets_of(fitted: Weights) -> list[Input]:
    return [each for each, used in zip(SETS.values(), fitted["sets"], strict=True) if used]


def predict(fitted: Weights, tables: Tables) -> np.ndarray:
    """(penalties, clips, targets)."""
    table = np.hstack([tables[each] for each in sets_of(fitted)], dtype=float)
    scores, scales = standardised(table, fitted["mean"], fitted["sd"]), fitted["scales"]
    points = scores @ scales if scales.ndim == 2 else scores * scales
    found = kernel(points, fitted["centres"], bool(fitted["gaussian"][0])) @ fitted["coefficients"] + fitted["offset"]
    if "whitener" not in fitted:
        return found
    return (found + discriminant.probabilities(fitted, scores @ fitted["whitener"])) / 2


def _fit_robust(rows: Rows, penalties: Sequence[float]) -> Weights:
    count, classes = rows.targets.shape
    versions = np.concatenate([rows.tables[TONE][:, None], rows.tables[COPIES][:, : MOST_ROWS // count]], axis=1)
    clip = np.repeat(np.arange(count), versions.shape[1])
    table = versions.reshape(len(clip), -1).astype(float)
    centre, sd = moments(table)
    scores = standardised(table, centre, sd)
    kinds = rows.targets.argmax(axis=1)[clip] if rows.classifying else clip
    trust = np.concatenate([np.full(len(places), TRUST.get(name, 1.0)) for name, places in TONE.families.items()])
    whitener = whitening(scores, kinds, trust)
    white = scores @ whitener
    shrink = np.sqrt(WIDTH / (2 * white.var(axis=0).sum() + 1e-12))
    octaves = np.zeros((len(sd), 1))
    column = TONE.families[partials.PITCH]
    octaves[column, 0] = np.nan_to_num(sd[column], posinf=0)
    scales = np.hstack([shrink * whitener, np.sqrt(PER_SQUARE_OCTAVE) * octaves])
    repeated = replace(rows, targets=rows.targets[clip], weights=rows.weights[clip])
    fitted = _ridge(scores @ scales, repeated, True, penalties, ROBUST_CENTRES)
    if 1 < classes <= MOST_DISCRIMINATED:
        fitted |= discriminant.fit(white, kinds, classes) | {"whitener": whitener}
    return {"mean": centre, "sd": sd, "scales": scales, **fitted, "sets": np.isin(list(SETS), ROBUST.sets)}


def _ridge(points: np.ndarray, rows: Rows, gaussian: bool, penalties: Sequence[float], most: int) -> Weights:
    offset = np.average(rows.targets, axis=0, weights=rows.weights)
    centres = points[np.sort(np.random.default_rng(0).permutation(len(points))[:most])]
    coefficients = solve(points, centres, gaussian, rows.targets - offset, rows.weights, penalties)
    return {"centres": centres, "coefficients": coefficients, "offset": offset, "gaussian": np.array([gaussian])}
