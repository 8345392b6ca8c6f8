"""The tests of a projection's components, as a table and as a section."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from earmark_analysis.learning.dataset import Dataset
from earmark_analysis.learning.projections.components import Components
from earmark_analysis.learning.projections.figures import components_plots
from earmark_analysis.report.description import Block, Section, Table, Text
from earmark_analysis.stats.holm import holm


def tests_table(tested: Sequence[Components], classes: int) -> pd.DataFrame:
    test = "mann_whitney_u" if classes == 2 else "kruskal_wallis_h"
    rows = [
        (each.method.name, name, len(each.labels), test, statistic, each.p_from, p)
        for each in tested
        for name, statistic, p in zip(each.names, each.statistics, each.p, strict=True)
    ]
    table = pd.DataFrame(rows, columns=["method", "component", "n", "test", "statistic", "p_from", "p"])
    return table.assign(p_holm=holm(table["p"]))


def components_section(tested: Sequence[Components], data: Dataset, tests: pd.DataFrame) -> Section:
    two = len(data.classes) == 2
    test = f"Mann–Whitney tests (U is that of “{data.classes[0]}”)" if two else "Kruskal–Wallis tests"
    blocks: list[Block] = [
        Text(
            f"{test} ask whether the classes differ on each component, using one value per clip: frames of one clip "
            f"are not independent. After Holm’s correction for all {tests['p'].count()} tests, p is under 0.05 in "
            f"{(tests['p_holm'] < 0.05).sum()}."
            + (" A test is undefined where all clips have the same value." if tests["p"].isna().any() else "")
        )
    ]
    for components in tested:
        own = tests[tests["method"] == components.method.name]
        rows = pd.DataFrame(
            {
                "Component": own["component"],
                "U" if two else "H": [_shown(value, ",.1f") for value in own["statistic"]],
                "p": own["p"].map(_shown_p),
                "p (Holm)": own["p_holm"].map(_shown_p),
            }
        )
        caption = f"{components.method.title}, {len(components.labels):,} clips; p by {components.p_from}."
        blocks += [Table(caption, rows, "component_tests"), *components_plots(components, data.classes)]
    return Section("Components", blocks)


def _shown(value: float, style: str) -> str:
    return "undefined" if np.isnan(value) else format(value, style)


def _shown_p(p: float) -> str:
    return "< 0.0001" if p < 0.0001 else _shown(p, ".4f")
