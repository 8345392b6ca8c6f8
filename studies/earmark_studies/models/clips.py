from django.db import models

from earmark_studies.models.projects import Project

NAME_LENGTH = 500


class ClipSet(models.Model):
    """Clips that belong together, like a folder. A part of a study plays one set."""

    project_path = "project"

    project = models.ForeignKey(Project, models.PROTECT)
    name = models.CharField(max_length=200)
    created_at = models.DateTimeField("created", auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def attribute_names(self) -> list[str]:
        return list(dict.fromkeys(name for row in self.clips.values_list("attributes", flat=True) for name in row))


class Clip(models.Model):
    """An audio file, kept unchanged under its hash, and its attributes."""

    project_path = "clip_set__project"

    clip_set = models.ForeignKey(ClipSet, models.CASCADE, related_name="clips")
    name = models.CharField(max_length=NAME_LENGTH)
    sha256 = models.CharField(max_length=64, db_index=True)
    duration = models.FloatField()
    rate = models.PositiveIntegerField()
    channels = models.PositiveSmallIntegerField()
    waveform = models.BinaryField()
    attributes = models.JSONField(default=dict)
    # For a clip made from others: [hash, start, end] of each stretch of an uploaded recording that it holds.
    sources = models.JSONField(default=list)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["clip_set", "name"], name="one_clip_per_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def file(self) -> str:
        return f"originals/{self.sha256}"

    @property
    def stretches(self) -> list[tuple[str, float, float]]:
        return [tuple(source) for source in self.sources] or [(self.sha256, 0.0, self.duration)]


class Upload(models.Model):
    """A file that has arrived and waits for a worker. `batch` ties together what was dropped at once."""

    clip_set = models.ForeignKey(ClipSet, models.SET_NULL, null=True)
    batch = models.CharField(max_length=32, db_index=True)
    name = models.TextField()
    file = models.CharField(max_length=100)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name
