"""The Thurstone fit with its intervals, against R's `ordinal::clm` with its covariance matrix.

Both sides start from a table in memory, and are timed by the CPU. Without R and `ordinal`, only Earmark is timed.
"""

import shutil
import subprocess
import time
from functools import partial

import pandas as pd

from benchmarks.common import DATA, Result, timed
from earmark_analysis.stats.thurstone import thurstone_ml

OLDENBURG = DATA / "answers/oldenburg_exp1/long.csv"
_CLM = """
if (!requireNamespace("ordinal", quietly = TRUE)) quit()
given <- commandArgs(TRUE)
answers <- subset(read.csv(given[1]), question == given[2])
fit <- function() confint(ordinal::clm(factor(value) ~ clip, data = answers, link = "probit"), type = "Wald")
cat(median(replicate(as.integer(given[3]), sum(system.time(fit())[1:2]))))
"""


def run() -> list[Result]:
    answers, results = pd.read_csv(OLDENBURG), []
    for question, times in (("brightness", 9), ("pleasantness", 1)):
        rows = answers[answers["question"] == question]
        job = f"{question}: {rows['clip'].nunique()} clips"
        results.append(Result(job, _ours(rows), _clm(question, times), "ordinal::clm"))
    sparse = pd.read_csv(DATA / "answers/vcc2018_mos/long.csv")
    tenth = sparse[sparse["clip"].isin(sparse["clip"].unique()[::10])]
    for rows in (tenth, sparse):
        results.append(Result(f"vcc2018_mos: {rows['clip'].nunique():,} clips", _ours(rows), None, ""))
    return results


def _ours(answers: pd.DataFrame) -> float:
    return timed(partial(thurstone_ml, answers), times=21, clock=time.process_time)


def _clm(question: str, times: int) -> float | None:
    if not shutil.which("Rscript"):
        return None
    command = ["Rscript", "-e", _CLM, str(OLDENBURG), question, str(times)]
    seconds = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return float(seconds) if seconds else None
