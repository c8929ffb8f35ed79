"""Questionnaires before or after any game, defined in a study file."""
