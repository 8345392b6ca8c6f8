"""Draw a plot and save it as SVG and PNG."""

import io
import warnings
from pathlib import Path

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter, LogFormatterMathtext

from earmark_analysis.report.description import Plot
from earmark_analysis.report.style import figure_style
from earmark_analysis.report.wording import printable

DPI = 300
MAX_VECTOR_POINTS = 1500
"""A layer with more points than this is a bitmap inside the SVG, which keeps the report small and quick to open."""


def save_figure(plot: Plot, svg: Path, png: Path) -> None:
    with figure_style(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # it is drawn as a box, which says as much
        figure = Figure(figsize=plot.size, dpi=DPI, layout="constrained")
        FigureCanvasAgg(figure)
        plot.draw(figure)
        _finish_axes(figure)
        # Left in place, the layout would be solved again for each format, with a further trial drawing each time.
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        figure.set_layout_engine(None)
        figure.savefig(png, pil_kwargs={"compress_level": 2})
        drawing = io.StringIO()
        figure.savefig(drawing, format="svg", dpi=200, metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    svg.write_text(printable(drawing.getvalue()), encoding="utf-8")  # each label is repeated in a comment


def _finish_axes(figure: Figure) -> None:
    for axes in figure.axes:
        for collection in axes.collections:
            if max(len(collection.get_paths()), len(collection.get_offsets())) > MAX_VECTOR_POINTS:  # type: ignore[arg-type]
                collection.set_rasterized(True)
        for line in axes.lines:
            if line.get_marker() not in ("None", "", None) and len(line.get_xydata()) > MAX_VECTOR_POINTS:  # type: ignore[arg-type]
                line.set_rasterized(True)
        for axis in (axes.xaxis, axes.yaxis):  # a logarithmic axis would write mathtext, which is switched off
            if isinstance(axis.get_major_formatter(), LogFormatterMathtext):
                axis.set_major_formatter("{x:g}")
                axis.set_minor_formatter(LogFormatter())
