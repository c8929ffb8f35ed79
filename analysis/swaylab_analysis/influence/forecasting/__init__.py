"""The models that forecast a team's next influence matrix, and how they are scored."""
