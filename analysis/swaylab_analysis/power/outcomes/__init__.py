"""The built-in games' primary outcomes. Each calls the functions that its game's report calls."""
