"""The games that come with swaylab."""
