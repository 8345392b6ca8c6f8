"""What a reader needs in order to repeat the work."""

import hashlib
import platform
from importlib.metadata import version

import pandas as pd


def versions(*packages: str) -> dict[str, str]:
    """The installed versions of Earmark, Python and the named distributions."""
    found = {"earmark": version("earmark"), "python": platform.python_version()}
    return found | {package: version(package) for package in packages}


def table_hash(table: pd.DataFrame) -> str:
    """The SHA-256 of a table's cells, whatever the order of its rows or the file that it came from."""
    ordered = table.sort_values(list(table.columns))
    return hashlib.sha256(ordered.to_csv(index=False, lineterminator="\n").encode()).hexdigest()
