"""A repeated public-goods game: the tutorial of docs/how-to/write-a-game.md."""
