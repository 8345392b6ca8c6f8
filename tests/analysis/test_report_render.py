"""One description, rendered to every format."""

import io
import re
import warnings
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text as Label
from pypdf import PdfReader
from python_calamine import CalamineWorkbook

from earmark_analysis.errors import InputError
from earmark_analysis.report.description import Plot, Report, Section, Table, Text
from earmark_analysis.report.labels import label_points
from earmark_analysis.report.record import table_hash
from earmark_analysis.report.render import write_report
from earmark_analysis.report.style import figure_style

MARKUP = [
    "<script>document.title = 'run'</script>",
    '#read("x") *bold*',
    r"$\frac{$ and $x$",
    "=1+1",
    "柔和 ü",
    "a--\x1bb",
]


def bars(figure):
    figure.subplots().barh(MARKUP, range(len(MARKUP)))


def awkward_report():
    table = pd.DataFrame({"name": MARKUP, "=value": [1 / 3, np.nan, -2, 1e-7, 5, 6], "kept": True})
    blocks = [*map(Text, MARKUP), Table(MARKUP[1], table, "names"), Plot("../a/柔", MARKUP[0], bars)]
    blocks.append(Plot("../A/柔", "The same name", lambda figure: figure.subplots().loglog([1, 1000], [1, 50])))
    return Report(
        MARKUP[0], "Simulated", MARKUP, [Section(MARKUP[2], blocks)], MARKUP, {"names": table}, {"file": "\udcff"}
    )


def files(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def pdf_text(folder):
    return " ".join(page.extract_text() for page in PdfReader(folder / "report.pdf").pages)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    write_report(awkward_report(), folder)
    return folder


def test_every_format_is_written_inside_the_folder(written):
    figures = {f"figures/{name}.{suffix}" for name in ("a-柔", "A-柔-2") for suffix in ("svg", "png")}
    assert set(files(written)) == {
        "report.html",
        "report.pdf",
        "tables.xlsx",
        "tables/names.csv",
        ".report-files",
        *figures,
    }
    for svg in written.glob("figures/*.svg"):
        assert ElementTree.parse(svg).getroot().tag.endswith("svg")


def test_text_stays_text_in_the_pdf(written):
    text = pdf_text(written).replace("\u200b", "")
    for typed in MARKUP[:4]:
        assert text.count(typed) >= 3
    assert "柔和" in text


def test_text_stays_text_in_the_browser_which_fetches_nothing(written, browser):
    page, asked = browser.new_page(viewport={"width": 360, "height": 700}), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto((written / "report.html").as_uri())
    assert page.title() == page.inner_text("h1") == MARKUP[0]
    assert page.locator(".findings li").all_inner_texts()[:5] == MARKUP[:5]
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True, True]
    assert page.evaluate("document.scripts.length + document.documentElement.scrollWidth") == 360
    assert [url for url in asked if not url.startswith("data:")] == [page.url]


def test_tables_keep_full_precision_and_hold_no_formula(written):
    rows = (
        CalamineWorkbook.from_path(written / "tables.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    )
    assert rows[:3] == [
        ["name", "=value", "kept"],
        [MARKUP[0], pytest.approx(1 / 3, abs=1e-15), True],
        [MARKUP[1], "", True],
    ]
    assert rows[4][0] == "=1+1"
    table = pd.read_csv(written / "tables/names.csv", dtype=str)
    assert (table.at[0, "'=value"], table.at[3, "name"]) == (repr(1 / 3), "'=1+1")


def test_chinese_labels_have_glyphs():
    with figure_style(), warnings.catch_warnings(record=True) as complaints:
        warnings.simplefilter("always")
        for text in ("柔和 箜篌 唢呐 Gōu d′ שלום", "\U00013000"):  # the second shows that a lack is noticed
            figure = Figure(figsize=(2, 1))
            figure.suptitle(text)
            figure.savefig(io.BytesIO(), format="png")
    assert {re.search(r"Glyph (\d+)", str(one.message))[1] for one in complaints} == {str(0x13000)}


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_the_same_report_gives_the_same_files_with_any_number_of_jobs(written, tmp_path):
    write_report(awkward_report(), tmp_path, jobs=2)
    first, second = files(written), files(tmp_path)
    assert {name for name in first if first[name] != second[name]} <= {"report.pdf", "tables.xlsx"}  # these are dated
    assert pdf_text(written) == pdf_text(tmp_path)


def test_twenty_thousand_clips_stay_short_and_small(tmp_path):
    clips = pd.DataFrame(
        {"clip": [f"c{n}" for n in range(20_000)], "mean": np.random.default_rng(0).normal(size=20_000)}
    )

    def draw(figure):
        left, right = figure.subplots(1, 2)
        left.scatter(clips.index, clips["mean"])
        right.plot(clips["mean"], "o")

    blocks = [Table("Clips", clips, "clips"), Plot("means", "Means", draw)]
    write_report(Report("Large", sections=[Section("Clips", blocks)], tables={"clips": clips}), tmp_path)
    assert "The first 20 of 20,000 rows" in pdf_text(tmp_path)
    assert len(PdfReader(tmp_path / "report.pdf").pages) <= 2
    assert (tmp_path / "report.html").stat().st_size < 500_000
    assert len(pd.read_csv(tmp_path / "tables/clips.csv")) == 20_000


def test_a_new_report_replaces_only_the_old_ones_files_and_only_if_it_succeeds(tmp_path):
    write_report(Report("First", tables={"old": pd.DataFrame({"a": [1]})}), tmp_path)
    (tmp_path / "tables/mine.csv").write_text("a\n")
    before = files(tmp_path)

    def cancel(done, step):
        if done > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_report(Report("Second"), tmp_path, cancel)
    assert files(tmp_path) == before
    write_report(Report("Third"), tmp_path)
    assert [file.name for file in (tmp_path / "tables").iterdir()] == ["mine.csv"]
    with pytest.raises(InputError, match="cannot be written"):
        write_report(Report("Fourth"), tmp_path / "report.html")


def test_the_hash_ignores_the_order_of_rows_but_no_value():
    table = pd.DataFrame({"clip": ["a", "b"], "value": [1.0, np.nan]})
    assert table_hash(table) == table_hash(table[::-1]) != table_hash(table.fillna(0))


def test_names_of_close_points_do_not_cover_each_other():
    points = [[0, 0], [0.01, 0], [0, 0.01], [0.01, 0.01], [-1, -1], [1, 1]]
    with figure_style():
        figure = Figure(figsize=(4, 3), layout="constrained")
        axes = figure.subplots()
        axes.scatter(*np.transpose(points))
        label_points(axes, points, [f"violin {n}" for n in range(6)])
        figure.draw_without_rendering()
        boxes = [Label.get_window_extent(text).padded(-1) for text in axes.texts]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 6
