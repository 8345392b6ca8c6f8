"""Which file a table means when it names a clip."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

TEXT_SUFFIXES = (".csv", ".tsv")
WORKBOOK_SUFFIXES = (".xls", ".xlsx", ".ods")
TABLE_SUFFIXES = TEXT_SUFFIXES + WORKBOOK_SUFFIXES

# A dot in a name such as `take.1` or `violin.pizz` starts no extension, so only these are dropped from a table's names.
_AUDIO_SUFFIX = re.compile(r"\.(wave?|w64|rf64|flac|aif[fc]?|au|caf|mp[34]|m4a|aac|og[ga]|opus|webm|wma)$")
_ANY_SUFFIX = re.compile(r"(?<=.)\.[^.]+$")

_Parts = tuple[str, ...]


def fold(text: str) -> str:
    """`text` without regard to letter case or Unicode normal form."""
    return unicodedata.normalize("NFC", text.casefold())


def match_names(wanted: Iterable[str], available: Iterable[str]) -> dict[str, str]:
    """Map the names in `wanted` onto the paths in `available`.

    A name matches exactly, else by its trailing path, else by its stem. Letter case, backslashes and Unicode normal
    form do not matter. A name with no candidate, or several, is left out. No file goes to two names: the closer match
    has it, and on a tie neither does.
    """
    wanted, paths = list(wanted), set(available)
    if paths.issuperset(wanted):
        return {name: name for name in wanted}
    whole = _Index((_parts(path), path) for path in paths)
    stems = _Index((_without(_ANY_SUFFIX, _parts(path)), path) for path in paths)

    matches: dict[str, tuple[str, int]] = {}
    for name in wanted:
        parts = _parts(name)
        stem = _without(_AUDIO_SUFFIX, parts)
        steps = [[name] if name in paths else [], *whole.find(parts), *stems.find(stem), stems.ending(stem[-1:])]
        for distance, candidates in enumerate(steps):
            if candidates:
                if len(candidates) == 1:
                    matches[name] = (candidates[0], distance)
                break

    closest: dict[str, int] = {}
    for path, distance in matches.values():
        closest[path] = min(distance, closest.get(path, distance))
    claims = Counter(matches.values())
    return {
        name: path
        for name, (path, distance) in matches.items()
        if distance == closest[path] and claims[path, distance] == 1
    }


class _Index:
    """Paths by all of their parts, and by each run of trailing parts."""

    def __init__(self, entries: Iterable[tuple[_Parts, str]]) -> None:
        self._whole: dict[_Parts, list[str]] = defaultdict(list)
        self._tails: dict[_Parts, list[str]] = defaultdict(list)
        for parts, path in entries:
            self._whole[parts].append(path)
            for start in range(len(parts)):
                self._tails[parts[start:]].append(path)

    def ending(self, parts: _Parts) -> list[str]:
        return self._tails.get(parts, [])

    def find(self, parts: _Parts) -> list[list[str]]:
        """The paths equal to `parts`, those that end in it, and the longest ones that it ends in."""
        tails = (parts[start:] for start in range(1, len(parts)))
        shorter = next((self._whole[tail] for tail in tails if tail in self._whole), [])
        return [self._whole.get(parts, []), self.ending(parts), shorter]


def _parts(path: str) -> _Parts:
    return tuple(part for part in fold(path.strip()).replace("\\", "/").split("/") if part not in ("", ".", ".."))


def _without(suffix: re.Pattern[str], parts: _Parts) -> _Parts:
    return (*parts[:-1], suffix.sub("", parts[-1])) if parts else parts
