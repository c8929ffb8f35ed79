"""Pages that show a study as participants see it: the protocol packet, and a room's replay."""
