"""Which clips stay on one side of a split, and whether the test clips then come from the training recordings."""

from collections import defaultdict
from dataclasses import dataclass

import pandas as pd

from earmark_analysis.errors import InputError
from earmark_analysis.learning.checks import are_values
from earmark_analysis.learning.groups import check_groups, link_groups
from earmark_analysis.learning.targets.material import Material, canonical
from earmark_analysis.learning.targets.wanted import NOTE_COLUMNS, Wanted
from earmark_analysis.report.wording import listing
from earmark_analysis.tables.names import fold

Keys = dict[str, list[str]]


@dataclass(frozen=True)
class Grouping:
    keys: Keys
    same_recording: bool
    notes: list[str]


def group(labels: pd.Series, material: Material, wanted: Wanted) -> Grouping:
    """Whole recordings stay together. Where that leaves nothing to hold out, only clips that overlap in them do."""
    columns = list(dict.fromkeys(map(material.column, wanted.groups)))
    asked: Keys = {clip: [] for clip in labels.index}
    for column in columns:
        for clip, cell in material.table[column].set_axis(material.table["clip"])[labels.index].items():
            if not cell:
                raise InputError(
                    f"{material.place(clip)}: “{column}” is empty, so the clip cannot be kept with its group. "
                    "Fill it in; a clip that stands alone needs a value of its own."
                )
            asked[str(clip)].append(f"{column}={canonical(cell)}")
    notes = [f"Clips were grouped by {listing(columns, 20)}."] if columns else []

    recordings = _recordings(labels.index, material)
    keys = {clip: own + recordings[clip] for clip, own in asked.items()}
    if _can_hold_out(labels, keys) or not _can_hold_out(labels, asked):
        evidence = _recorded_once(labels, material, columns)
        if any(key.startswith("recording=") for own in recordings.values() for key in own):
            notes.append("Clips of one “recording” stayed together.")
    else:
        overlaps = _overlaps(labels.index, material)
        keys = {clip: own + overlaps[clip] for clip, own in asked.items()}
        note = "Holding out whole recordings would leave too little to learn from, so the scores are “same recording”."
        return Grouping(keys, True, [*notes, note])
    if wanted.same_recording is not None:
        return Grouping(keys, wanted.same_recording, notes)
    return Grouping(keys, bool(evidence), notes + [f"{evidence}, so the scores are “same recording”."] * bool(evidence))


def _can_hold_out(labels: pd.Series, keys: Keys) -> bool:
    try:
        check_groups(labels.tolist(), link_groups(list(keys.values())))
    except InputError:
        return False
    return True


def _recordings(clips: pd.Index, material: Material) -> Keys:
    column = material.find("recording")
    named = material.filled(column).to_dict() if column else {}
    return {
        clip: [recording for recording, _, _ in material.stretches.get(clip, ())]
        + ([f"recording={canonical(named[clip])}"] if clip in named else [])
        for clip in clips
    }


def _overlaps(clips: pd.Index, material: Material) -> Keys:
    stretches = defaultdict(list)
    for clip in clips:
        for recording, start, end in material.stretches.get(clip, ()):
            stretches[recording].append((start, end, clip))
    keys: Keys = {clip: [] for clip in clips}
    for recording, found in stretches.items():
        first = reach = -1.0
        for start, end, clip in sorted(found):
            first = start if start >= reach - 0.001 else first
            reach = max(reach, end)
            keys[clip].append(f"{recording} from {first}")
    return keys


def _recorded_once(labels: pd.Series, material: Material, groups: list[str]) -> str:
    """What shows that the classes were each recorded once, though every note is a file of its own; empty if nothing.

    Where no column names the recordings, grouping by anything but the note is taken to hold them out.
    """
    if are_values(labels.tolist()):
        return ""

    def cells(column: str) -> pd.Series:
        return material.filled(column).reindex(labels.index).dropna().map(canonical)

    origins = [found for name in ("recording", "session", "source") if (found := material.find(name))]
    for column in origins:
        if len(own := cells(column)) == len(labels):
            single = own.groupby(labels).nunique() == 1
            who = "Each class has" if single.all() else "Most classes have"
            return f"{who} one “{column}”" if single.mean() > 0.5 else ""
    if any(fold(column) not in NOTE_COLUMNS for column in groups):
        return ""
    for column in groups:
        if not pd.MultiIndex.from_arrays([labels, cells(column).reindex(labels.index)]).has_duplicates:
            return f"Each class has one clip for each “{column}”, as if it was recorded once"
    return ""
