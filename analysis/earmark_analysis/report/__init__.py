"""One description of a report, rendered to HTML, PDF, XLSX and CSV."""
