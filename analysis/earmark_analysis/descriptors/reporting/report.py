"""What a descriptor table shows: histograms, maps, ERB curves and links to listeners' judgements."""

import hashlib

import pandas as pd
from threadpoolctl import threadpool_limits

from earmark_analysis.descriptors.erb import BANDS
from earmark_analysis.descriptors.reporting import inputs, sections
from earmark_analysis.errors import InputError
from earmark_analysis.progress import Progress, silent
from earmark_analysis.report.description import Report, Section, Text
from earmark_analysis.report.record import versions
from earmark_analysis.report.wording import count, listing


def descriptor_report(
    table: pd.DataFrame,
    *,
    clips: pd.DataFrame | None = None,
    attribute: str | None = None,
    ratings: pd.DataFrame | None = None,
    space: pd.DataFrame | None = None,
    title: str = "Audio descriptors",
    seed: int = 0,
    progress: Progress = silent,
) -> Report:
    """Report on a table from `describe_sources`. The table itself is `tables["descriptors"]`.

    `clips` has `clip`, then attributes; a segment takes those of its recording. `attribute` is the one to compare
    by, or None to have it chosen. `ratings` has `question, clip, value`, and `space` has `clip, dim1, dim2, dim3`.
    """
    data = inputs.material(table, clips)
    if attribute and not data.column(attribute):
        known = f"Choose among {listing(list(data.attributes), 30)}." if data.attributes.size else "Give a clips table."
        raise InputError(f"The clips have no attribute “{attribute}”. {known}")
    attribute = data.column(attribute) if attribute else next(iter(data.groupings()), None)
    warnings = list(data.warnings)
    if attribute and data.attributes[attribute].isna().all():
        warnings.append(f"No clip has a value for “{attribute}”, so nothing is compared by it.")
        attribute = None
    rated = None if ratings is None else inputs.scales(ratings)
    placed = None if space is None else inputs.dimensions(space)

    columns = table.columns.difference(inputs.LABELS)
    sources = f" from {count(table['recording'].nunique(), 'recording')}" if "recording" in table else ""
    report = Report(title, tables={"descriptors": table})
    report.findings.append(
        f"The table has {count(len(columns), 'descriptor')} of {count(len(table), data.noun)}{sources}."
    )
    if method := table.attrs.get("method"):
        report.methods.append(f"Audio was mixed to mono and described by {method}.")
    if gaps := int(data.values.isna().any(axis=1).sum()):
        report.findings.append(
            f"Some cells are empty for {count(gaps, data.noun)}: a descriptor is undefined where a sound has no pitch "
            "or is too short for it."
        )
    if data.values.empty:
        warnings.append(f"No descriptor differs between {data.noun}s, so there is nothing to compare.")
    if warnings:
        report.sections.append(Section("Warnings", [Text(warning, warning=True) for warning in warnings]))

    progress(0, "Comparing the classes")
    if set(BANDS) <= set(columns):
        sections.add_erb_curves(report, data, attribute, table[BANDS].dropna(how="all").reset_index(drop=True))
    if not data.values.empty:
        sections.add_histograms(report, data, attribute)
        progress(0.1, "Drawing up the maps")
        with threadpool_limits(1):  # t-SNE's result would otherwise depend on the number of cores
            sections.add_maps(report, data, attribute, seed)
        progress(0.8, "Correlating")
        if rated is not None:
            sections.add_correlations(report, data, rated, "question", "Links to the ratings", "rating_correlations")
        if placed is not None:
            sections.add_correlations(report, data, placed, "dimension", "Links to the space", "space_correlations")

    cells = pd.util.hash_pandas_object(table, index=False).sort_values().to_numpy()
    report.record = {
        "attribute": attribute or "none",
        "seed": str(seed),
        "descriptors' hash": hashlib.sha256(cells.tobytes()).hexdigest(),
        **versions("numpy", "scipy", "scikit-learn", "soxr"),
    }
    progress(1, "Descriptors compared")
    return report
