from django.apps import AppConfig


class StudiesConfig(AppConfig):
    name = "earmark_studies"
    verbose_name = "Earmark"

    def ready(self) -> None:
        from earmark_studies import removal  # noqa: F401  (connects its signal)
        from earmark_studies.runs.jobs import Job, register

        register(Job("upload", "audio", "earmark_studies.clips.ingest.work"))
        register(Job("derive", "audio", "earmark_studies.clips.derive.work"))
        register(Job("prepare", "audio", "earmark_studies.preparation.work"))
        register(Job("export", "reports", "earmark_studies.exchange.export.work"))
        register(Job("simulate", "reports", "earmark_studies.listening.simulate.work"))
