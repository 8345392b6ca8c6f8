from django.db import models
from django.urls import reverse

from earmark_studies.design.part import PartSettings
from earmark_studies.design.study import Recruitment, StudySettings
from earmark_studies.kinds import get_kind
from earmark_studies.models import randoms
from earmark_studies.models.clips import NAME_LENGTH, Clip, ClipSet
from earmark_studies.models.projects import Project


class Study(models.Model):
    """Ordered parts, and what surrounds them. Change one through `earmark_studies.editing`."""

    class Status(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        CLOSED = "closed"

    project_path = "project"

    project = models.ForeignKey(Project, models.PROTECT)
    title = models.CharField(max_length=200)
    slug = models.SlugField(max_length=80, unique=True, allow_unicode=True)
    key = models.CharField(max_length=16, unique=True, default=randoms.key)
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT)
    settings = models.JSONField(default=dict)
    recipe = models.JSONField(default=dict)
    recruitment = models.JSONField(default=dict)
    seed = models.PositiveIntegerField(default=randoms.seed)
    # Changes whenever the design or its audio does, so that what is cached under it is never stale.
    revision = models.CharField(max_length=16, default=randoms.key)
    # Hashes of the clips and recipe that the design asks for, and of those from which the stimuli were made.
    wanted_audio = models.CharField(max_length=64, blank=True)
    prepared_audio = models.CharField(max_length=64, blank=True)
    preparation_notes = models.JSONField(default=list)
    sample_rate = models.PositiveIntegerField(null=True)
    created_at = models.DateTimeField("created", auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.title

    @property
    def design(self) -> StudySettings:
        return StudySettings.model_validate(self.settings)

    @property
    def admission(self) -> Recruitment:
        return Recruitment.model_validate(self.recruitment)

    @property
    def audio_ready(self) -> bool:
        return self.wanted_audio == self.prepared_audio != ""

    @property
    def listener_path(self) -> str:
        return reverse("listen", args=[self.key])


class Part(models.Model):
    """One kind of test with its questions, clips and ordering rules."""

    project_path = "study__project"

    study = models.ForeignKey(Study, models.CASCADE, related_name="parts")
    number = models.PositiveSmallIntegerField()
    kind = models.CharField(max_length=40)
    settings = models.JSONField(default=dict)
    clip_set = models.ForeignKey(ClipSet, models.PROTECT, null=True, related_name="parts")
    example_set = models.ForeignKey(ClipSet, models.PROTECT, null=True, related_name="example_parts")
    # The researcher's recorded decisions to keep or exclude listeners, by listener. They alter no answer.
    decisions = models.JSONField(default=dict)

    class Meta:
        ordering = ["number"]

    def __str__(self) -> str:
        return f"Part {self.number} ({get_kind(self.kind).title.lower()})"

    @property
    def design(self) -> PartSettings:
        return get_kind(self.kind).settings.model_validate(self.settings)


class Stimulus(models.Model):
    """The prepared copy of a clip that one part plays, with the clip's attributes as they were then."""

    part = models.ForeignKey(Part, models.CASCADE, related_name="stimuli")
    clip = models.ForeignKey(Clip, models.PROTECT, related_name="stimuli")
    example = models.BooleanField(default=False)
    name = models.CharField(max_length=NAME_LENGTH)
    attributes = models.JSONField(default=dict)
    key = models.CharField(max_length=16, unique=True, default=randoms.key)
    sha256 = models.CharField(max_length=64)
    duration = models.FloatField()
    loudness = models.FloatField(null=True)
    gain_db = models.FloatField(default=0)

    class Meta:
        ordering = ["pk"]
        verbose_name_plural = "stimuli"

    def __str__(self) -> str:
        return self.name

    @property
    def file(self) -> str:
        return f"prepared/{self.sha256}"
