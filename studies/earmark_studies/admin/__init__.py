"""The researcher's pages. Each module registers its own."""

from earmark_studies.admin import clips, design, listeners, making, projects, runs, studies

__all__ = ["clips", "design", "listeners", "making", "projects", "runs", "studies"]
