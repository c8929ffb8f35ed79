"""Keeping an installation running: its checks, logs, health, metrics and backups."""
