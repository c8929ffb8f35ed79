"""Who takes part: their records, their identity, and who is let in."""
