"""What a game is made of, and how a room plays it. Plain Python: no Django and no I/O."""
