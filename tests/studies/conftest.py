import pytest
from django.db import connection

from earmark_studies.exchange.importing import import_study
from earmark_studies.models import Project
from tests.sounds import study_file, tones


@pytest.fixture
def site(transactional_db, settings, tmp_path):
    """An empty installation in this process. Runs write from a thread, so the test cannot be one transaction."""
    settings.MEDIA_ROOT = tmp_path / "stored"
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA synchronous=OFF")  # the tests of durability use a real server
    return settings.MEDIA_ROOT


@pytest.fixture
def make(site, tmp_path):
    """Imports an open study of tones. `attributes` gives the values that the clips take in turn."""
    made = []

    def make(*parts, count=6, seconds=0.05, attributes=None, **keys):
        folder = tmp_path / f"study{len(made)}"
        folder.mkdir()
        if "clips" not in keys:
            tones(folder / "audio", count, seconds, **(attributes or {}))
        made.append(import_study(study_file(folder, folder.name, *parts, **keys), Project.default()))
        return made[-1]

    return make
