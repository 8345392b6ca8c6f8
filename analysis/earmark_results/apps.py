from django.apps import AppConfig


class ResultsConfig(AppConfig):
    name = "earmark_results"
    verbose_name = "Earmark"

    def ready(self) -> None:
        from earmark_results import forgetting  # noqa: F401  (connects its signals)
        from earmark_studies.runs.jobs import Job, register

        register(Job("read", "reports", "earmark_results.jobs.reading.work"))
        register(Job("report", "reports", "earmark_results.jobs.reporting.work"))
        register(Job("predict", "reports", "earmark_results.jobs.predicting.work"))
        register(Job("compare", "reports", "earmark_results.jobs.comparing.work"))
        register(Job("describe", "training", "earmark_results.jobs.describing.work"))
        register(Job("describe_share", "training", "earmark_results.jobs.describing.share"))
        register(Job("train", "training", "earmark_results.jobs.training.work"))
