"""Statistics, tables, figures and videos."""
