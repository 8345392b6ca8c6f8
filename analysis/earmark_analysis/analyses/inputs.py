"""What every analysis says and checks about the tables that it is given."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from earmark_analysis.analyses.part import Part
from earmark_analysis.errors import InputError
from earmark_analysis.report.description import Block, Section, Text
from earmark_analysis.report.record import table_hash
from earmark_analysis.report.wording import count, listing
from earmark_analysis.tables.answers import COLUMNS, ONLY_QUESTION
from earmark_analysis.tables.names import fold, match_names
from earmark_analysis.tables.numbers import parse_flag

NAMES = ["listener", "clip", "question"]
BOOKKEEPING = frozenset(
    {*COLUMNS, "other", "truth", "simulated", "part", "kind", "trial", "block", "role", "response_ms", "plays"}
    | {"too_fast", "sample_rate", "audio_sha256", "answered_at", "finished", "language"}
)
"""Columns of the answers that describe no group of listeners."""
_RANKS = {"low": -3, "bass": -3, "mid": -2, "middle": -2, "medium": -2, "high": -1, "treble": -1, "overall": 1}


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


def numeric_answers(answers: pd.DataFrame) -> pd.DataFrame:
    """`named_answers` whose values are finite numbers, or NaN where no answer was given."""
    answers = named_answers(answers)
    values = pd.to_numeric(answers["value"], errors="coerce").astype(float)
    bad = answers[answers["value"].notna() & answers["value"].ne("") & ~np.isfinite(values)]
    if len(bad):
        listener, clip, value = bad.iloc[0][["listener", "clip", "value"]]
        raise InputError(f"The answer “{value}” to “{clip}” by “{listener}” is not a number. Correct or remove it.")
    if values.isna().all():
        raise InputError("Every value is empty, so there are no answers to analyse.")
    return answers.assign(value=values)


def listener_groups(answers: pd.DataFrame, groups: Sequence[str] | None = None) -> pd.DataFrame:
    """Each listener's groups, as text: indexed by listener, with a column for each grouping, and NaN where not stated.

    `groups` names columns of `answers`. With None, every column counts that is not bookkeeping and is constant within
    each listener. A grouping may turn out to have one level, or one for each listener: see `comparable`.
    """
    if missing := [name for name in groups or () if name not in answers]:
        raise InputError(f"The answers have no column {listing(missing)} to group listeners by. Name one that exists.")
    found = {}
    for name in [name for name in answers if name not in BOOKKEEPING] if groups is None else groups:
        text = answers[name].dropna().astype(str).str.strip()
        levels = text[text != ""].groupby(answers["listener"]).agg(["first", "nunique"])
        mixed = levels.index[levels["nunique"] > 1]
        if len(mixed) and groups is not None:
            raise InputError(f"“{mixed[0]}” has several values of “{name}”. Give each listener one group.")
        if not len(mixed):
            found[name] = levels["first"]
    return pd.DataFrame(found, index=pd.Index(sorted(answers["listener"].unique()), name="listener"))


def comparable(labels: pd.Series) -> bool:
    """Whether a label for each listener or clip makes groups to compare: two or more, and mostly not of one member."""
    return 2 <= labels.nunique() <= labels.count() / 2


def in_order(names: Iterable[str]) -> list[str]:
    """The distinct names as a reader would list them: `q2` before `q10`; `low`, `middle`, `high`, then `overall`."""

    def key(name: str) -> tuple[int, list[str | int], str]:
        pieces = re.split(r"(\d{1,18})", fold(name))
        return _RANKS.get(fold(name), 0), [int(p) if odd % 2 else p for odd, p in enumerate(pieces)], name

    return sorted(set(names), key=key)


def by_question(answers: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The rows that have a value, for each question that has any, whatever order the rows came in."""
    given = dict(list(answers.dropna(subset="value").groupby("question")))
    return {name: given[name] for name in in_order(given)}


def labelled(table: pd.DataFrame, labels: Mapping[str, str]) -> pd.DataFrame:
    """`table` with each question under the name to show for it."""
    return table.assign(question=table["question"].map(labels).fillna(table["question"])) if labels else table


def truths(column: pd.Series) -> pd.Series:
    """A column of truth values, however they are written. An empty cell is false."""
    try:
        return column.isin([mark for mark in column.dropna().unique() if parse_flag(str(mark))])
    except ValueError as error:
        raise InputError(f"In the column “{column.name}”, {error}. Correct it.") from None


def simulation_notice(answers: pd.DataFrame) -> str:
    """The banner for answers that come from simulated listeners; empty if none does."""
    said = _simulated(answers)
    return said and f"{said} These figures show how the analysis works, and are no evidence of what people hear."


def _simulated(answers: pd.DataFrame) -> str:
    if "simulated" not in answers:
        return ""
    simulated, everyone = answers.loc[truths(answers["simulated"]), "listener"].nunique(), answers["listener"].nunique()
    if not simulated:
        return ""
    who = "The listeners are" if simulated == everyone else f"{simulated:,} of the {everyone:,} listeners are"
    return f"{who} simulated."


def spelling_warnings(answers: pd.DataFrame) -> list[str]:
    """Point out names that may be one name typed in two ways."""
    warnings = []
    for column in NAMES:
        spellings = defaultdict(list)
        for name in sorted(answers[column].unique()):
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
    rows = rows.rename(columns=lambda name: f"{name}_attribute" if name in table else name)
    return pd.concat([table, rows], axis=1), warnings if unknown else []


def clips_part(means: pd.DataFrame, answers: pd.DataFrame, clips: pd.DataFrame | None) -> Part:
    """The table `clips`: `means`, a row for each clip of `answers` that no kept listener rated, and the attributes."""
    keys = ["question", "clip"]
    asked = pd.MultiIndex.from_frame(answers[keys].drop_duplicates())
    unrated = asked.difference(pd.MultiIndex.from_frame(means[keys])).to_frame(index=False).assign(n=0)
    table = pd.concat([means, unrated], ignore_index=True) if len(unrated) else means
    said = f"No rating by a kept listener, and so no mean, for {listing(in_order(unrated['clip']))}"
    where = f" on {listing(in_order(unrated['question']))}" * (answers["question"].nunique() > 1)
    return Part(
        findings=[f"{said}{where}."] if len(unrated) else [],
        tables={"clips": table if clips is None else with_attributes(table, clips)[0]},
    )


def extent(answers: pd.DataFrame, noun: str = "rating") -> str:
    """`15 listeners gave 750 ratings of 50 clips for “blend”.`"""
    given = answers.dropna(subset="value")
    questions, empty = given["question"].unique(), len(answers) - len(given)
    topic = f"for “{questions[0]}”" if len(questions) == 1 else f"on {len(questions)} questions"
    return (
        f"{count(given['listener'].nunique(), 'listener')} gave {count(len(given), noun)} of "
        f"{count(given['clip'].nunique(), 'clip')} {topic}."
        + (f" Left out, and not filled in: {count(empty, 'empty answer')}." if empty else "")
    )


def opening(answers: pd.DataFrame, clips: pd.DataFrame | None, warnings: Sequence[str], noun: str = "rating") -> Part:
    """What was given: its extent, its hashes, and `warnings` about it along with those on spelling."""
    record = {"Answers (SHA-256)": table_hash(answers[COLUMNS])}
    if clips is not None:
        record["Clips table (SHA-256)"] = table_hash(clips)
    texts: list[Block] = [Text(text, warning=True) for text in [*spelling_warnings(answers), *warnings]]
    return Part(
        findings=[extent(answers, noun)],
        sections=[Section("Check the input", texts)],
        methods=[extent(answers, noun), *filter(None, [_simulated(answers)])],
        record=record,
    )
