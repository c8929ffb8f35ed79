"""Participants: their way from the study link through the lobby to the debrief."""
