"""The report: its sentences, figures, tables and notes."""
