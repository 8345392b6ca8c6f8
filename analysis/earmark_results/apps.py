from django.apps import AppConfig


class ResultsConfig(AppConfig):
    name = "earmark_results"
    verbose_name = "Results"
