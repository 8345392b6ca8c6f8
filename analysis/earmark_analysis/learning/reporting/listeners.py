"""The model's accuracy beside the listeners', on the same clips."""

import numpy as np
import pandas as pd

from earmark_analysis.learning.card import Score
from earmark_analysis.learning.examples import Judgements
from earmark_analysis.learning.reporting.wording import with_interval
from earmark_analysis.learning.scores import score
from earmark_analysis.learning.study import Evaluated, Study
from earmark_analysis.report.description import Section, Table
from earmark_analysis.report.wording import count
from earmark_analysis.stats.proportions import Sample, share


def beside_listeners(evaluated: Evaluated, judgements: Judgements | None, notice: str) -> Study:
    """Nothing, unless listeners attempted some of the model's clips."""
    data = evaluated.data
    if judgements is None or not data.classes:
        return Study()
    rows = pd.Series(judgements.clips).map({name: row for row, name in enumerate(evaluated.names)})
    known = rows.notna().to_numpy()
    if not known.any():
        return Study()
    clips, right = rows[known].to_numpy(int), np.asarray(judgements.right, float)[known]
    listeners, names = pd.factorize(np.asarray(judgements.listeners)[known])
    heard, clip_codes = np.unique(clips, return_inverse=True)

    model = score(data.labels[heard], evaluated.held_out.predicted[heard], data.groups[heard], cross_validated=True)[0]
    found = share(Sample(right, listeners, clip_codes))
    low, high = (found.low, found.high) if np.isfinite(found.low) else (None, None)
    theirs = Score(metric="accuracy", value=found.value, low=low, high=high, chance=model.chance, n=len(right))
    who = count(len(names), "simulated listener" if "simulated" in notice.casefold() else "listener")
    shown = pd.DataFrame(
        [("The model, held out", with_interval(model), model.n), (who, with_interval(theirs), theirs.n)],
        columns=["Who", "Accuracy (95% interval)", "Answers"],
    )
    by_clip = pd.Series(right).groupby(clips)
    return Study(
        findings=[
            f"On the {count(len(heard), 'clip')} that both heard, the model is right {with_interval(model)} of the "
            f"time, and {who} {with_interval(theirs)}."
        ],
        sections=[
            Section("The model and the listeners", [Table("Both on the same clips.", shown, "beside_listeners")])
        ],
        methods=["The listeners’ interval counts both listeners and clips as samples."],
        tables={
            "beside_listeners": pd.DataFrame(
                {"who": name, **each.model_dump()} for name, each in (("model", model), ("listeners", theirs))
            ),
            "listeners_by_clip": pd.DataFrame(
                {
                    "clip": [evaluated.names[row] for row in heard],
                    "model_right": evaluated.held_out.predicted[heard] == data.labels[heard],
                    "answers": by_clip.size().to_numpy(),
                    "listeners_right": by_clip.mean().to_numpy(),
                }
            ),
        },
    )
