"""Sets up the demo: its account, and studies taken by simulated listeners."""

import secrets
import tempfile
from pathlib import Path

import yaml
from django.contrib.auth.models import User
from django.db.models import Q

from earmark.demo.material import Demo
from earmark_analysis.audio.encode import encode
from earmark_analysis.progress import Progress, silent, span
from earmark_analysis.tables.write import write_csv
from earmark_results import asking
from earmark_studies import editing
from earmark_studies.exchange.importing import import_study
from earmark_studies.kinds import get_kind
from earmark_studies.listening.simulate import simulate
from earmark_studies.models import Membership, Project, Run, Study
from earmark_studies.runs.execute import execute_here

USER = "demo"
LISTENERS = 15


def new_login() -> str:
    """Give the demo's account a new password. It is an administrator only where there is no other account."""
    alone = not User.objects.exists()
    user, _ = User.objects.get_or_create(username=USER, defaults={"is_staff": True, "is_superuser": alone})
    Membership.objects.get_or_create(project=Project.default(), user=user)
    password = secrets.token_urlsafe(12)
    user.set_password(password)
    user.save()
    return password


def set_up(demo: Demo, progress: Progress = silent) -> Study:
    """Make the study, unless it is there already, and ask workers for its reports."""
    slug = f"demo-{demo.preset.replace('_', '-')}"
    study = Study.objects.filter(slug=slug).first() or _import(demo, slug, progress)
    if not study.runs.filter(job="report").exists():  # also where an earlier start was interrupted
        execute_here(Run.objects.filter(Q(study=study) | Q(clip_set__parts__study=study)), progress)
        editing.set_status(study, Study.Status.OPEN)
        simulate(study, LISTENERS)
        for part in study.parts.all():
            if get_kind(part.kind).analysis and part.answers.exists():
                asking.ask_for_report(part, simulated=True)
    return study


def _import(demo: Demo, slug: str, progress: Progress) -> Study:
    with tempfile.TemporaryDirectory(prefix="earmark-") as name:
        folder, rows = Path(name), []
        progress(0, "Synthesising the demo's audio")
        for clip, sound, attributes in demo.clips():
            (folder / f"{clip}.flac").write_bytes(encode(sound, "flac", 16))
            rows.append({"clip": f"{clip}.flac", **attributes})
        header = list(dict.fromkeys(column for row in rows for column in row))
        write_csv(folder / "clips.csv", header, ([row.get(column, "") for column in header] for row in rows))
        keys = {"title": demo.title, "slug": slug, "status": "open", "preset": demo.preset, "clips": "clips.csv"}
        (folder / "study.yaml").write_text(yaml.safe_dump(keys))
        return import_study(
            folder / "study.yaml", Project.default(), progress=span(progress, 0.3, 1), warn=lambda _: None
        )
