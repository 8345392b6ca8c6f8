"""The researcher's pages for reports, imported tables and models. Each module registers its own."""

from earmark_results.admin import descriptors, follow_ups, models, studies, tables

__all__ = ["descriptors", "follow_ups", "models", "studies", "tables"]
