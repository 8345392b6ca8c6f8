import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from earmark_analysis.progress import silent
from earmark_studies.admin.base import url_of
from earmark_studies.models import ClipSet, Project, Run, Study
from earmark_studies.runs.execute import execute
from tests.research.forms import Form
from tests.sounds import tones


class Researcher:
    """Uses the admin's pages through Django's client. The runs that they ask for are done in this process."""

    def __init__(self, client):
        self.client = client

    def work(self):
        """Do every waiting run, and return the last."""
        while run := Run.objects.filter(state=Run.State.QUEUED).order_by("pk").first():
            execute(run.pk, silent)
        return Run.objects.first()

    def url(self, row, page=""):
        return url_of(row).removesuffix("change/") + page if page else url_of(row)

    def read(self, row, page=""):
        response = self.client.get(self.url(row, page), follow=True)
        assert response.status_code == 200
        return response.getvalue().decode()

    def press(self, row, page, **data):
        response = self.client.post(self.url(row, page), data, follow=True)
        assert response.status_code == 200
        return response.getvalue().decode()

    def submit(self, row, page, changes=()):
        """Send the page's form as a browser would, with some inputs changed. Returns the page that follows."""
        return self.press(row, page, **(Form(self.read(row, page)).values | dict(changes)))

    def upload(self, files, clip_set=None):
        clip_set = clip_set or ClipSet.objects.create(project=Project.default(), name="Set")
        parts = [SimpleUploadedFile("file", data) for data in files.values()]
        sent = self.client.post(self.url(clip_set, "upload/"), {"batch": "a" * 12, "paths": [*files], "files": parts})
        assert sent.status_code == 204
        self.press(clip_set, "upload/", batch="a" * 12)
        self.work()
        return clip_set

    def create(self, clip_set, preset="blend", title="Study"):
        data = {"title": title, "clips": clip_set.pk, "preset": preset}
        assert self.client.post("/admin/earmark_studies/study/add/", data).status_code == 302
        self.work()
        return Study.objects.first()


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


@pytest.fixture
def researcher(transactional_db, admin_client):
    return Researcher(admin_client)


@pytest.fixture
def clips(researcher, tmp_path):
    folder = tones(tmp_path / "audio", 12, 0.5, truth=["real", "synthetic"], instrument=["flute", "oboe", "horn"])
    return researcher.upload(contents(folder))
