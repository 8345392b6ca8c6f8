from django.apps import AppConfig


class EarmarkConfig(AppConfig):
    name = "earmark"

    def ready(self) -> None:
        import earmark.celery  # noqa: F401  (makes ours the app through which runs are announced)
