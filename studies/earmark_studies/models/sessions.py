from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from earmark_studies.models import randoms
from earmark_studies.models.clips import NAME_LENGTH
from earmark_studies.models.studies import Part, Stimulus, Study


class Listener(models.TextChoices):
    """Who takes a session. Only real listeners count in real results."""

    REAL = "real"
    PREVIEW = "preview"
    SIMULATED = "simulated"


FINISHED = Q(answered__gte=F("total"), withdrawn=False)


class Session(models.Model):
    """One listener's pass through a study. A withdrawn one keeps only its number, so that none is used twice."""

    project_path = "study__project"

    study = models.ForeignKey(Study, models.CASCADE, related_name="sessions")
    listener = models.CharField(max_length=10, choices=Listener)
    number = models.PositiveIntegerField()
    token = models.CharField(max_length=64, unique=True, default=randoms.token)
    seed = models.PositiveIntegerField(default=randoms.seed)
    slot = models.PositiveIntegerField(default=0)  # the row of a Latin square
    completion_code = models.CharField(max_length=16, default=randoms.key)
    language = models.CharField(max_length=8, default="en")
    consented = models.BooleanField(default=False)
    groups = models.JSONField(default=dict)  # questionnaire answers that put the listener in a group
    total = models.PositiveIntegerField()
    answered = models.PositiveIntegerField(default=0)
    holding = models.BooleanField(default=True)  # its unanswered trials still count as covered
    withdrawn = models.BooleanField(default=False)
    started_at = models.DateTimeField(default=timezone.now)
    last_seen = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "listener", "number"], name="one_session_per_number")]

    def __str__(self) -> str:
        return f"{'L' if self.listener == Listener.REAL else self.listener + '-'}{self.number:03}"

    @property
    def finished(self) -> bool:
        return self.answered >= self.total and not self.withdrawn


class TrialPage(models.Model):
    """Up to 200 of a session's trials, in order, each a `listening.trials.Trial`.

    Saved by the page, a session of 5,000 trials starts as quickly as one of 50.
    """

    session = models.ForeignKey(Session, models.CASCADE, related_name="pages", db_index=False)
    number = models.PositiveIntegerField()
    trials = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "number"], name="one_page_per_number")]

    def __str__(self) -> str:
        return f"Page {self.number} of {self.session}"


class Answer(models.Model):
    """What one listener said to one question in one trial. Never altered."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="answers", db_index=False)
    position = models.PositiveIntegerField()
    question = models.CharField(max_length=100)
    part = models.ForeignKey(Part, models.RESTRICT, related_name="answers")
    block = models.PositiveIntegerField()
    role = models.CharField(max_length=10)
    stimulus = models.ForeignKey(Stimulus, models.RESTRICT, null=True, related_name="answers")
    number = models.FloatField(null=True)
    text = models.TextField(blank=True)
    extra = models.JSONField(null=True)  # the further columns of its kind of test
    audio_sha256 = models.CharField(max_length=64, blank=True)
    plays = models.PositiveIntegerField(null=True)
    response_ms = models.PositiveIntegerField(null=True)
    too_fast = models.BooleanField(default=False)
    sample_rate = models.PositiveIntegerField(null=True)
    answered_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "position", "question"], name="one_answer")]

    def __str__(self) -> str:
        return f"{self.question}: {self.text if self.number is None else self.number}"


class Tally(models.Model):
    """How often an item has been answered, and how often it is waiting in a session that is still going on."""

    part = models.ForeignKey(Part, models.CASCADE, db_index=False)
    listener = models.CharField(max_length=10, choices=Listener)
    item = models.CharField(max_length=NAME_LENGTH)
    answered = models.IntegerField(default=0)
    held = models.IntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["part", "listener", "item"], name="one_tally_per_item")]

    def __str__(self) -> str:
        return self.item


class Invitation(models.Model):
    """A personal link. It starts one session, and continues that session on any device."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="invitations")
    label = models.CharField(max_length=200)
    code = models.CharField(max_length=16, unique=True, default=randoms.key)
    session = models.OneToOneField(Session, models.SET_NULL, null=True, related_name="invitation")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.label
