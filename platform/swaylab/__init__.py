"""The platform: studies, participants, live rooms and exports."""
