"""The demo studies' clips. An attribute `simulated_<question>` is the truth that simulated listeners hear."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from earmark.demo import tones
from earmark.demo.violins import violin_duet
from earmark_analysis.audio.sound import Sound
from earmark_studies.kinds import timbre

Clips = Iterator[tuple[str, Sound, dict[str, object]]]

# How much of brightness, roughness and thinness the simulated listeners hear in each term.
_MEANINGS = {
    (1.0, 0.0, 0.0): "bright clear transparent",
    (-1.0, 0.0, 0.0): "dark deep",
    (0.8, 0.2, 0.4): "sharp shrill intense",
    (-0.7, 0.0, -0.6): "vigorous heavy warm",
    (0.0, 1.0, 0.0): "coarse rough",
    (0.0, -1.0, 0.0): "pure",
    (-0.3, 0.9, 0.2): "hoarse raucous",
    (0.2, -0.9, -0.3): "consonant fruity",
    (0.3, 0.6, 0.7): "raspy dry rigid",
    (-0.4, -0.6, -0.5): "mellow soft",
    (0.0, 0.0, 1.0): "thin hollow",
    (0.4, -0.3, 0.8): "slim",
    (0.0, 0.0, -1.0): "full plump rich",
    (-0.4, 0.2, -0.9): "thick",
    (0.8, -0.6, 0.0): "silvery",
    (-0.8, 0.6, 0.0): "muddy",
}
_WINDS = ("flute", "clarinet", "trumpet", "oboe")


def _duets() -> Clips:
    random = np.random.default_rng(1)
    for number in range(50):
        blend = float(np.clip(random.normal(0.8 if number % 2 else 0.3, 0.09), 0, 1))
        yield f"duet_{number + 1:02}", violin_duet(blend, number), {"simulated_blend": round(blend, 3)}


def _winds(each: int = 2) -> Clips:
    random = np.random.default_rng(2)
    for number, corner in enumerate(list(product((0.2, 0.8), repeat=3)) * each):
        qualities = np.array(corner) + random.uniform(-0.2, 0.2, 3)
        heard = {
            f"simulated_{term}": round(float(np.clip(0.5 + 0.8 * np.dot(weights, qualities - 0.5), 0, 1)), 3)
            for weights, terms in _MEANINGS.items()
            for term in terms.split()
        }
        heard |= {f"simulated_{a}_{b}": heard[f"simulated_{a}"] for a, b in timbre.PAIRS}
        instrument = _WINDS[2 * (corner[0] > 0.5) + (corner[2] > 0.5)]
        sound = tones.sustained(qualities[0], qualities[1], qualities[2], number)
        yield f"wind_{number + 1:02}", sound, {"instrument": instrument, **heard}


def _wind_notes() -> Clips:
    random = np.random.default_rng(3)
    for instrument, corner in zip(_WINDS, product((0.2, 0.8), repeat=2), strict=True):
        for midi in range(58, 74, 2):
            brightness, thinness = np.array(corner) + random.uniform(-0.15, 0.15, 2)
            sound = tones.sustained(brightness, random.uniform(0, 0.3), thinness, midi, pitches=(midi,), seconds=0.9)
            yield f"{instrument}_{midi}", sound, {"instrument": instrument, "midi": midi}


def _piano_notes() -> Clips:
    registers = {"low": (36, 40, 43), "middle": (60, 64, 67), "high": (84, 88, 91)}
    prices = (42_000, 2_500, 15_000, 6_000, 24_000)
    for piano, quality, price in zip("ABCDE", (0.85, 0.3, 0.6, 0.45, 0.72), prices, strict=True):
        heard = {f"simulated_{question}": quality for question in (*registers, "overall")}
        for register, notes in registers.items():
            for midi in notes:
                attributes = {"piano": piano, "register": register, "midi": midi, "invented_price": price, **heard}
                sound = tones.with_soundboard(tones.struck(midi, quality, midi), ord(piano))
                yield f"piano_{piano}_{midi}", sound, attributes


def _zither() -> Clips:
    cells = product(("glissando", "tremolo", "bend"), ("real", "synthetic"), range(5))
    for seed, (technique, truth, number) in enumerate(cells):
        sound = tones.plucked(technique, 0.14, truth == "real", seed)
        yield f"{truth}_{technique}_{number + 1}", sound, {"truth": truth, "technique": technique}
    positions = {"gou": 0.08, "tuo": 0.15, "mo": 0.25, "da": 0.42}
    for seed, (pluck, number) in enumerate(product(positions, range(3))):
        yield f"{pluck}_{number + 1}", tones.plucked("", positions[pluck], True, seed), {"pluck": pluck}


@dataclass(frozen=True)
class Demo:
    preset: str
    title: str
    clips: Callable[[], Clips]


DEMOS = [
    Demo("blend", "Demo: violin blend", _duets),
    Demo("loudness_balance", "Demo: loudness balance", _winds),
    Demo("timbre_terms", "Demo: timbre terms", _winds),
    Demo("timbre_pairs", "Demo: five timbre scales", partial(_winds, 4)),
    Demo("timbre_space", "Demo: timbre space", _winds),
    Demo("real_or_synthesised", "Demo: real or synthesised (the “real” clips are imitations too)", _zither),
    Demo("instrument", "Demo: name the synthesised instrument", _wind_notes),
    Demo("piano", "Demo: piano quality", _piano_notes),
]
