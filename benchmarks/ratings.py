"""`earmark analyze` on ratings: a blend-sized study beside R with psych, and a very large table at two sizes."""

import shutil
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.common import DATA, Result, timed, usage
from earmark_analysis.analyses.ratings import analyze_ratings

# Means, alpha before and after the filter, ICCs, the density with Silverman's test, screening, and three figures.
_PEER = """
suppressMessages(library(psych))
a <- read.csv("answers.csv"); x <- tapply(a$value, list(a$clip, a$listener), mean)
m <- rowMeans(x); s <- apply(x, 1, sd); half <- qt(0.975, ncol(x) - 1) * s / sqrt(ncol(x))
write.csv(data.frame(m, s, low = m - half, high = m + half), "clips.csv")
before <- psych::alpha(x); after <- psych::alpha(x[s < 2, ]); write.csv(ICC(x)$results, "icc.csv")
write.csv(rbind(unlist(before$feldt), unlist(after$feldt)), "alpha.csv"); write.csv(before$alpha.drop, "drop.csv")
k <- m[s < 2]; modes <- function(v, h) sum(diff(sign(diff(density(v, h)$y))) < 0)
h <- uniroot(function(h) modes(k, h) - 1.5, c(0.05, 5))$root
draw <- function() (sample(k - mean(k), replace = TRUE) + rnorm(length(k), 0, h)) / sqrt(1 + h^2 / var(k))
cat(mean(replicate(999, modes(draw(), 1.13 * h) > 1)))
figures <- list(
  function() { dotchart(sort(m)); segments((m - half)[order(m)], seq(m), (m + half)[order(m)]) },
  function() { par(mfrow = 1:2); plot(m, s); plot(density(k)) },
  function() heatmap(cor(x), symm = TRUE, distfun = function(r) as.dist(1 - r)))
for (i in 1:3) {
  png(paste0(i, ".png"), 6.5, 4, "in", res = 300); figures[[i]](); dev.off()
  svg(paste0(i, ".svg"), 6.5, 4); figures[[i]](); dev.off()
}
pdf("report.pdf"); for (figure in figures) figure(); dev.off()
"""
_ANALYZE = [str(Path(sys.executable).with_name("earmark")), "analyze", "answers.csv", "--out", "report"]


def run() -> list[Result]:
    with TemporaryDirectory() as scratch:
        return [*_blend(Path(scratch)), *_large(Path(scratch))]


def _blend(folder: Path) -> list[Result]:
    rng = np.random.default_rng(0)
    listener, clip = np.indices((15, 50)).reshape(2, -1)
    values = rng.normal(np.where(np.arange(50) < 20, 3, 7.5), 0.6)[clip] + rng.normal(0, 1.8, len(clip))
    answers = pd.DataFrame({"listener": listener, "clip": clip, "value": values.round().clip(0, 10)})
    answers.to_csv(folder / "answers.csv", index=False)
    (folder / "peer.R").write_text(_PEER, encoding="utf-8")
    commands = [_ANALYZE, *([["Rscript", "peer.R"]] if shutil.which("Rscript") else [])]
    ours, *peer = np.median([[usage(command, folder)[0] for command in commands] for _ in range(3)], axis=0)
    return [
        Result("Blend report, 50 clips × 15 listeners", ours, peer[0] if peer else None, "R with psych", "CPU s"),
        Result(
            "…its statistics alone", timed(lambda: analyze_ratings(answers), 3, time.process_time), None, "", "CPU s"
        ),
    ]


def _large(folder: Path) -> list[Result]:
    """Copies of the table have clips and listeners of their own, so both grow."""
    source = DATA / "answers" / "vcc2018_mos"
    if not source.is_dir():
        return []
    results = []
    for copies in (1, 4):
        for name, file in (("answers.csv", "long.csv"), ("clips.csv", "clips.csv")):
            table = pd.read_csv(source / file, dtype=str)
            names = table.columns.intersection(["listener", "clip"])
            parts = [table.assign(**{column: f"{n}-" + table[column] for column in names}) for n in range(copies)]
            pd.concat(parts).to_csv(folder / name, index=False)
        seconds, megabytes = usage([*_ANALYZE, "--clips", "clips.csv"], folder)
        job = f"vcc2018_mos report × {copies}, {copies * len(table):,} clips"
        results += [Result(job, seconds, None, "", "CPU s"), Result("…its peak memory", megabytes, None, "", "MB")]
    return results
