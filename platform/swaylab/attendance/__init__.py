"""Who is connected to their room, and when someone has left it."""
