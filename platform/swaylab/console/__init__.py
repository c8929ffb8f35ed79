"""The pages on which staff run their studies."""
