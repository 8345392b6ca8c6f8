"""From a table's readings, and settings in text, to reports. Each analysis's signature says which it takes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_type_hints

import pandas as pd

from earmark_analysis import typed_settings
from earmark_analysis.analyses import ANALYSES, find_analysis
from earmark_analysis.audio.sound import Sound
from earmark_analysis.errors import InputError
from earmark_analysis.locate import locate
from earmark_analysis.progress import Progress
from earmark_analysis.report.description import Block, Report, Section, Text
from earmark_analysis.report.layout import file_names
from earmark_analysis.report.wording import listing
from earmark_analysis.tables.names import fold, match_names
from earmark_analysis.tables.reading import Reading

_NOT_TEXT = {"answers", "clips", "title", "seed", "progress", "decisions", "audio", "return"}


@dataclass(frozen=True)
class Job:
    """One report to make. `folder` is empty for the main one."""

    reading: Reading
    folder: str
    keywords: dict[str, Any]

    def run(self, progress: Progress) -> Report:
        analysis = find_analysis(self.reading.kind)
        return with_reading(analysis(self.reading.answers, progress=progress, **self.keywords), self.reading)


@dataclass(frozen=True)
class Request:
    """`settings` holds, by an analysis's keyword, the option that was used and the texts given to it."""

    title: str
    seed: int
    clips: pd.DataFrame | None
    audio: Path | None
    exclude: Sequence[str]
    keep: Sequence[str]
    settings: Mapping[str, tuple[str, Sequence[str]]]

    def jobs(self, readings: list[Reading]) -> list[Job]:
        """A job for each reading whose kind has an analysis. Everything is checked before any of them runs."""
        known = [reading for reading in readings if reading.kind in ANALYSES] or readings
        takes = [get_type_hints(find_analysis(reading.kind)) for reading in known]
        settable = sorted({name for hints in takes for name in hints} - _NOT_TEXT)
        if unknown := [option for name, (option, _) in self.settings.items() if name not in settable]:
            kinds = listing(sorted({reading.kind for reading in known}))
            raise InputError(f"{unknown[0]} does not apply to {kinds}, whose settings are: {', '.join(settable)}.")
        listeners = list(dict.fromkeys(name for reading in known for name in reading.answers["listener"].unique()))
        decisions = typed_settings.decisions(self.exclude, self.keep, listeners)

        jobs: list[Job] = []
        folders = file_names(f"part-{one.part}-{one.kind}" if one.part else one.kind for one in known)
        for reading, hints, folder in zip(known, takes, folders, strict=True):
            title = f"{self.title} ({folder.replace('-', ' ')})" if len(known) > 1 else self.title
            keywords = {"title": title, "seed": self.seed, "clips": self.clips, **self._own(reading, hints, known)}
            if decisions:
                keywords["decisions"] = decisions
            if "audio" in hints and self.audio:
                keywords["audio"] = _sounds(reading.answers, self.clips, self.audio)
            jobs.append(Job(reading, folder if jobs else "", keywords))
        return jobs

    def _own(self, reading: Reading, hints: Mapping[str, Any], every: list[Reading]) -> dict[str, Any]:
        questions = list(reading.answers["question"].unique())
        others = {fold(name) for one in every for name in one.answers["question"].unique()} - {*map(fold, questions)}
        found = {}
        for name, (option, texts) in self.settings.items():
            if name not in hints:
                continue
            found[name] = value = typed_settings.setting(option, texts, hints[name], questions)
            if isinstance(value, dict) and name != "labels":  # labels may be for terms, and the rest for questions
                if strange := [key for key in value if key not in questions and fold(key) not in others]:
                    raise InputError(f"{option}: no question is named “{strange[0]}”: {listing(questions, 20)}.")
                found[name] = {key: value[key] for key in value if key in questions}
        return found


def with_reading(report: Report, reading: Reading) -> Report:
    """The report with a last section on how its table was read. What was assumed or left out is set apart."""
    plain = " ".join(sentence for sentence in reading.description if sentence not in reading.warnings)
    blocks: list[Block] = [Text(plain), *(Text(warning, warning=True) for warning in reading.warnings)]
    return replace(report, sections=[*report.sections, Section("How the table was read", blocks)])


def _sounds(answers: pd.DataFrame, clips: pd.DataFrame | None, folder: Path) -> Callable[[str], Sound] | None:
    """Each clip's sound, by the path that the clips table gives or else by its name. None if no file is found."""
    from earmark_analysis.audio.decode import read_sound

    names = list({*answers["clip"], *answers.get("other", [])} - {""})
    listed = {} if clips is None else match_names(names, clips["clip"])
    paths = {name: listed.get(name, name) for name in names}
    files = locate(list(paths.values()), folder)

    def sound(name: str) -> Sound:
        if paths.get(name) not in files:
            raise InputError(f"{name}: no audio file under {folder} has this name.")
        return read_sound(files[paths[name]], name)

    return sound if files else None
