"""The rows of means and SDs that people add under their answers."""

import numpy as np

from earmark_analysis.tables.vocabulary import SHORT_SUMMARIES, is_summary, words

ROUNDING = 0.0051


def summaries(names: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """Which rows sum up the others: by their names, or by holding the mean or the SD of the rows above."""
    found = np.zeros(len(names), dtype=bool)
    count, total, squares = np.zeros((3, numbers.shape[1]))
    fractional = (np.nan_to_num(numbers) % 1 != 0).any(axis=1)
    for at, (name, row) in enumerate(zip(names, numbers, strict=True)):
        follows = at > 0 and found[at - 1] and "".join(words(name)) in SHORT_SUMMARIES
        found[at] = follows or is_summary(name) or (fractional[at] and _sums_up(row, count, total, squares))
        if not found[at]:
            count += ~np.isnan(row)
            total += (given := np.where(np.isnan(row), 0, row))
            squares += given**2
    return found


def _sums_up(row: np.ndarray, count: np.ndarray, total: np.ndarray, squares: np.ndarray) -> bool:
    known = ~np.isnan(row) & (count > 1)
    if known.sum() < 4:
        return False
    count, mean = count[known], total[known] / count[known]
    spread = (squares[known] - count * mean**2).clip(0)
    sd = np.sqrt(spread / (count - 1))
    candidates = (mean, sd, np.sqrt(spread / count))
    return sd.mean() > 20 * ROUNDING and any(np.abs(row[known] - value).max() < ROUNDING for value in candidates)
