"""The report as one HTML file and as a PDF. Users' text reaches both as data, never as markup."""

import base64
import json
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
import pylopdf_fonts_zh_cn
import typst

TEMPLATES = Path(__file__).parent / "templates"


def write_html(layout: dict[str, Any], folder: Path) -> None:
    """Write `report.html` into `folder`, whose figures it takes in."""

    def embed(name: str) -> str:
        return "data:image/svg+xml;base64," + base64.b64encode((folder / f"figures/{name}.svg").read_bytes()).decode()

    (folder / "report.html").write_text(_page().render(layout, embed=embed), encoding="utf-8")


def write_pdf(layout: dict[str, Any], folder: Path) -> None:
    """Write `report.pdf` into `folder`, whose figures it takes in."""
    source = (TEMPLATES / "report.typ").read_bytes()
    pdf = typst.compile(source, root=folder, font_paths=_fonts(), sys_inputs={"report": json.dumps(layout)})  # type: ignore[call-overload]
    (folder / "report.pdf").write_bytes(pdf)


@cache
def _page() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html")


@cache
def _fonts() -> typst.Fonts:
    """Only fonts that are installed with us, so that the PDF is the same on every machine."""
    folders = [pylopdf_fonts_zh_cn.serif_path().parent, Path(matplotlib.get_data_path()) / "fonts" / "ttf"]
    return typst.Fonts(include_system_fonts=False, font_paths=folders)
