"""Running an installation: its settings, routes, checks, logs, health, metrics and backups."""
