import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import earmark_studies.models.randoms


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="ClipSet",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created")),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Project",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200, unique=True)),
            ],
        ),
        migrations.CreateModel(
            name="Session",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "listener",
                    models.CharField(
                        choices=[("real", "Real"), ("preview", "Preview"), ("simulated", "Simulated")], max_length=10
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("token", models.CharField(default=earmark_studies.models.randoms.token, max_length=64, unique=True)),
                ("seed", models.PositiveIntegerField(default=earmark_studies.models.randoms.seed)),
                ("slot", models.PositiveIntegerField(default=0)),
                ("completion_code", models.CharField(default=earmark_studies.models.randoms.key, max_length=16)),
                ("language", models.CharField(default="en", max_length=8)),
                ("consented", models.BooleanField(default=False)),
                ("groups", models.JSONField(default=dict)),
                ("total", models.PositiveIntegerField()),
                ("answered", models.PositiveIntegerField(default=0)),
                ("holding", models.BooleanField(default=True)),
                ("withdrawn", models.BooleanField(default=False)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("last_seen", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Clip",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=500)),
                ("sha256", models.CharField(db_index=True, max_length=64)),
                ("duration", models.FloatField()),
                ("rate", models.PositiveIntegerField()),
                ("channels", models.PositiveSmallIntegerField()),
                ("waveform", models.BinaryField()),
                ("attributes", models.JSONField(default=dict)),
                ("sources", models.JSONField(default=list)),
                (
                    "clip_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="clips", to="earmark_studies.clipset"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Part",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveSmallIntegerField()),
                ("kind", models.CharField(max_length=40)),
                ("settings", models.JSONField(default=dict)),
                ("decisions", models.JSONField(default=dict)),
                (
                    "clip_set",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="parts",
                        to="earmark_studies.clipset",
                    ),
                ),
                (
                    "example_set",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="example_parts",
                        to="earmark_studies.clipset",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "role",
                    models.CharField(
                        choices=[("editor", "Editor"), ("viewer", "Viewer")], default="editor", max_length=10
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="researcher",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to="earmark_studies.project",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="clipset",
            name="project",
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="earmark_studies.project"),
        ),
        migrations.CreateModel(
            name="Stimulus",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("example", models.BooleanField(default=False)),
                ("name", models.CharField(max_length=500)),
                ("attributes", models.JSONField(default=dict)),
                ("key", models.CharField(default=earmark_studies.models.randoms.key, max_length=16, unique=True)),
                ("sha256", models.CharField(max_length=64)),
                ("duration", models.FloatField()),
                ("loudness", models.FloatField(null=True)),
                ("gain_db", models.FloatField(default=0)),
                (
                    "clip",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="stimuli", to="earmark_studies.clip"
                    ),
                ),
                (
                    "part",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="stimuli", to="earmark_studies.part"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "stimuli",
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Answer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.PositiveIntegerField()),
                ("question", models.CharField(max_length=100)),
                ("block", models.PositiveIntegerField()),
                ("role", models.CharField(max_length=10)),
                ("number", models.FloatField(null=True)),
                ("text", models.TextField(blank=True)),
                ("extra", models.JSONField(null=True)),
                ("audio_sha256", models.CharField(blank=True, max_length=64)),
                ("plays", models.PositiveIntegerField(null=True)),
                ("response_ms", models.PositiveIntegerField(null=True)),
                ("too_fast", models.BooleanField(default=False)),
                ("sample_rate", models.PositiveIntegerField(null=True)),
                ("answered_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "part",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT, related_name="answers", to="earmark_studies.part"
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="earmark_studies.session",
                    ),
                ),
                (
                    "stimulus",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="answers",
                        to="earmark_studies.stimulus",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("title", models.CharField(max_length=200)),
                ("slug", models.SlugField(allow_unicode=True, max_length=80, unique=True)),
                ("key", models.CharField(default=earmark_studies.models.randoms.key, max_length=16, unique=True)),
                (
                    "status",
                    models.CharField(
                        choices=[("draft", "Draft"), ("open", "Open"), ("closed", "Closed")],
                        default="draft",
                        max_length=10,
                    ),
                ),
                ("settings", models.JSONField(default=dict)),
                ("recipe", models.JSONField(default=dict)),
                ("recruitment", models.JSONField(default=dict)),
                ("seed", models.PositiveIntegerField(default=earmark_studies.models.randoms.seed)),
                ("revision", models.CharField(default=earmark_studies.models.randoms.key, max_length=16)),
                ("wanted_audio", models.CharField(blank=True, max_length=64)),
                ("prepared_audio", models.CharField(blank=True, max_length=64)),
                ("preparation_notes", models.JSONField(default=list)),
                ("sample_rate", models.PositiveIntegerField(null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created")),
                (
                    "project",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="earmark_studies.project"),
                ),
            ],
            options={
                "verbose_name_plural": "studies",
                "ordering": ["-pk"],
            },
        ),
        migrations.AddField(
            model_name="session",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="sessions", to="earmark_studies.study"
            ),
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("job", models.CharField(max_length=40)),
                ("title", models.CharField(max_length=300)),
                ("settings", models.JSONField(default=dict)),
                ("seed", models.PositiveIntegerField(default=0)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("attempt", models.PositiveSmallIntegerField(default=0)),
                ("progress", models.FloatField(default=0)),
                ("step", models.TextField(blank=True)),
                ("summary", models.TextField(blank=True)),
                ("notes", models.JSONField(default=list)),
                ("result", models.JSONField(default=dict)),
                ("files", models.JSONField(default=list)),
                ("versions", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="asked for")),
                ("touched_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("started_at", models.DateTimeField(null=True)),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "clip_set",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="earmark_studies.clipset",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="earmark_studies.project"),
                ),
                (
                    "study",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="earmark_studies.study",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.AddField(
            model_name="part",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="parts", to="earmark_studies.study"
            ),
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("label", models.CharField(max_length=200)),
                ("code", models.CharField(default=earmark_studies.models.randoms.key, max_length=16, unique=True)),
                (
                    "session",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="invitation",
                        to="earmark_studies.session",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invitations",
                        to="earmark_studies.study",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "listener",
                    models.CharField(
                        choices=[("real", "Real"), ("preview", "Preview"), ("simulated", "Simulated")], max_length=10
                    ),
                ),
                ("item", models.CharField(max_length=500)),
                ("answered", models.IntegerField(default=0)),
                ("held", models.IntegerField(default=0)),
                (
                    "part",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="earmark_studies.part"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="TrialPage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("trials", models.JSONField()),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pages",
                        to="earmark_studies.session",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("batch", models.CharField(db_index=True, max_length=32)),
                ("name", models.TextField()),
                ("file", models.CharField(max_length=100)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "clip_set",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, to="earmark_studies.clipset"
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="clip",
            constraint=models.UniqueConstraint(fields=("clip_set", "name"), name="one_clip_per_name"),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("project", "user"), name="one_role_per_project"),
        ),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.UniqueConstraint(fields=("session", "position", "question"), name="one_answer"),
        ),
        migrations.AddConstraint(
            model_name="session",
            constraint=models.UniqueConstraint(fields=("study", "listener", "number"), name="one_session_per_number"),
        ),
        migrations.AddConstraint(
            model_name="tally",
            constraint=models.UniqueConstraint(fields=("part", "listener", "item"), name="one_tally_per_item"),
        ),
        migrations.AddConstraint(
            model_name="trialpage",
            constraint=models.UniqueConstraint(fields=("session", "number"), name="one_page_per_number"),
        ),
    ]
