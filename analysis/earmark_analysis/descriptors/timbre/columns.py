"""The names and units of the timbre descriptors, in the order of the table."""

import numpy as np

from earmark_analysis.descriptors.statistics import BRIEF, FULL

WHOLE = {
    "duration": "s",
    "log_attack_time": "log₁₀ s",
    "temporal_increase": "1/s",
    "temporal_decrease": "dB/s",
    "temporal_centroid": "s",
    "effective_duration": "s",
    "energy_modulation_frequency": "Hz",
    "energy_modulation_amplitude": "dB",
    "voiced_share": "",
    "vibrato_frequency": "Hz",
    "vibrato_amplitude": "cents",
}
"""One value for the whole sound."""


def _shape(of: str, axis: str) -> dict[str, str]:
    units = {"centroid": axis, "spread": axis, "skewness": "", "kurtosis": "", "slope": f"1/{axis}"}
    return {f"{of}_{name}": unit for name, unit in (units | {"decrease": "", "rolloff": axis, "flux": ""}).items()}


def _tristimulus(of: str) -> dict[str, str]:
    return {f"{of}_tristimulus_{number}": "" for number in (1, 2, 3)}


SINGLE = {
    "zero_crossing_rate": "1/s",
    "rms": "full scale",
    "total_energy": "dBFS",
    "harmonic_energy": "dBFS",
    "noise_energy": "dBFS",
    **_shape("spectral", "Hz"),
    "spectral_flatness": "",
    "alpha_ratio": "dB",
    "hammarberg_index": "dB",
    "slope_0_500": "dB/kHz",
    "slope_500_1500": "dB/kHz",
    "f0": "Hz",
    "noisiness": "",
    "hnr": "dB",
    "jitter": "%",
    "shimmer": "dB",
    "inharmonicity": "",
    "harmonic_deviation": "",
    "harmonic_odd_even_ratio": "dB",
    **_tristimulus("harmonic"),
    **_shape("harmonic", "Hz"),
    "loudness": "",
    "sharpness": "acum",
    "loudness_spread": "",
    **_shape("perceptual", "Bark"),
    "band_deviation": "",
    "band_odd_even_ratio": "dB",
    **_tristimulus("band"),
}
"""One value for each frame, of which the table has every statistic."""

NOTES = ("c", "c_sharp", "d", "d_sharp", "e", "f", "f_sharp", "g", "g_sharp", "a", "a_sharp", "b")
OCTAVES = (250, 500, 1000, 2000)
FAMILIES = {
    "autocorrelation": (range(1, 13), ""),
    "band_flatness": (OCTAVES, ""),
    "band_crest": (OCTAVES, ""),
    "specific_loudness": (range(1, 25), ""),
    "chroma": (NOTES, ""),
    "mfcc": (range(13), "dB"),
    "delta_mfcc": (range(13), "dB/frame"),
    "delta_delta_mfcc": (range(13), "dB/frame²"),
}
"""Several values for each frame, of which the table has the mean and the SD: their members and their unit."""

_MEMBERS = {f"{name}_{member}": unit for name, (members, unit) in FAMILIES.items() for member in members}
SERIES = [*SINGLE, *_MEMBERS]
ROWS: dict[str, int | slice] = {name: row for row, name in enumerate(SINGLE)} | {
    name: slice(first := SERIES.index(f"{name}_{members[0]}"), first + len(members))
    for name, (members, _) in FAMILIES.items()
}
"""Where each series, or family, lies among `SERIES`."""


def _unit(statistic: str, unit: str) -> str:
    if statistic in ("skewness", "kurtosis") or not unit:
        return ""
    if statistic in ("sd", "iqr", "variance"):
        unit = unit.removesuffix("FS")  # a difference between levels is in plain dB
    return f"({unit})²" if statistic == "variance" else unit


UNITS = (
    WHOLE
    | {f"{name}_{statistic}": _unit(statistic, unit) for name, unit in SINGLE.items() for statistic in FULL}
    | {f"{name}_{statistic}": unit for name, unit in _MEMBERS.items() for statistic in BRIEF}
)
"""Every column of the table."""
COLUMNS = list(UNITS)

_RESOLUTIONS = {"1/Hz": 1e-12, "dB": 0.02, "dBFS": 0.02, "dB/kHz": 0.1, "%": 0.01}
RESOLUTION = np.array([_RESOLUTIONS.get(unit, 1e-6) for unit in SINGLE.values()])
"""The smallest movement of each single series that its skewness and kurtosis take seriously."""
