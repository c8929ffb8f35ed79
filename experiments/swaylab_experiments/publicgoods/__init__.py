"""A repeated public-goods game: the tutorial of docs/writing-a-game.md."""
