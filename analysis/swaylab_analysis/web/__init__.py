"""Runs analyses as jobs from a study's page, and shows their reports."""
