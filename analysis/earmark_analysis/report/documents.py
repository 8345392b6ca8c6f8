"""The report as one HTML file and as a PDF. Users' text reaches both as data, never as markup."""

import base64
import hashlib
import json
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
import pylopdf_fonts_zh_cn
import typst

TEMPLATES = Path(__file__).parent / "templates"


def write_html(layout: dict[str, Any], scenes: dict[str, Any], folder: Path) -> None:
    """Write `report.html` into `folder`, whose figures it takes in. The figures named in `scenes` turn."""

    def embed(name: str) -> str:
        return "data:image/svg+xml;base64," + base64.b64encode((folder / f"figures/{name}.svg").read_bytes()).decode()

    script = (TEMPLATES / "space.js").read_text(encoding="utf-8")
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = _page().render(layout, embed=embed, scenes=scenes, script=script, script_hash=script_hash)
    (folder / "report.html").write_text(page, encoding="utf-8")


def write_pdf(layout: dict[str, Any], folder: Path) -> None:
    """Write `report.pdf` into `folder`, whose figures it takes in."""
    source = (TEMPLATES / "report.typ").read_bytes()
    pdf = typst.compile(source, root=folder, font_paths=_fonts(), sys_inputs={"report": json.dumps(layout)})  # type: ignore[type-var]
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
