"""Team trivia: private answers, discussion, a team answer and an influence survey."""
