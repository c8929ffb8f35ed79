"""Analyses: tables in, result objects and reports out."""
