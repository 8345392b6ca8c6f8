"""What every analysis says and checks about the tables that it is given."""

from collections import defaultdict

import pandas as pd

from earmark_analysis.errors import InputError
from earmark_analysis.report.wording import count, listing
from earmark_analysis.tables.answers import COLUMNS, ONLY_QUESTION
from earmark_analysis.tables.names import fold, match_names
from earmark_analysis.tables.numbers import parse_flag

NAMES = ["listener", "clip", "question"]


def named_answers(answers: pd.DataFrame) -> pd.DataFrame:
    """`answers` with a listener, a clip and a question, as text, in every row."""
    if answers.empty:
        raise InputError("There are no answers yet. Collect answers first.")
    if "question" not in answers:
        answers = answers.assign(question=ONLY_QUESTION)
    if missing := [column for column in COLUMNS if column not in answers]:
        raise InputError(f"The answers have no column {listing(missing)}. They need {', '.join(COLUMNS)}.")
    if unnamed := [column for column in NAMES if answers[column].isna().any()]:
        raise InputError(f"Some answers have nothing in {listing(unnamed)}. Fill it in, or delete those rows.")
    return answers.astype(dict.fromkeys(NAMES, str)).reset_index(drop=True)


def simulation_notice(answers: pd.DataFrame) -> str:
    """The banner for answers that come from simulated listeners; empty if none does."""
    if "simulated" not in answers:
        return ""
    marks = answers["simulated"]
    true_marks = [mark for mark in marks.dropna().unique() if parse_flag(str(mark))]
    simulated, everyone = answers.loc[marks.isin(true_marks), "listener"].nunique(), answers["listener"].nunique()
    if not simulated:
        return ""
    who = "The listeners are" if simulated == everyone else f"{simulated:,} of the {everyone:,} listeners are"
    return f"{who} simulated. These figures show how the analysis works, and are no evidence of what people hear."


def spelling_warnings(answers: pd.DataFrame) -> list[str]:
    """Point out names that may be one name typed in two ways."""
    warnings = []
    for column in NAMES:
        spellings = defaultdict(list)
        for name in answers[column].unique():
            spellings[fold(name)].append(name)
        if twins := [name for names in spellings.values() if len(names) > 1 for name in names]:
            warnings.append(
                f"{listing(twins, 6)} differ only in letter case or encoding, and count as different {column}s. "
                "If they are the same, spell them alike."
            )
    return warnings


def with_attributes(table: pd.DataFrame, clips: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Add the attributes in `clips` to a table with a column `clip`. Also returns warnings about clips without any."""
    if "clip" not in clips or clips["clip"].duplicated().any():
        raise InputError("The clips table needs a column “clip” that names each clip once.")
    attributes = clips.astype({"clip": str}).set_index("clip")
    matches = match_names(table["clip"].unique(), attributes.index)
    rows = attributes.reindex(table["clip"].map(matches.get)).set_axis(table.index)
    unknown = [clip for clip in table["clip"].unique() if clip not in matches]
    warnings = [f"The clips table has no attributes for {count(len(unknown), 'rated clip')}: {listing(unknown)}."]
    return table.join(rows, rsuffix="_attribute"), warnings if unknown else []
