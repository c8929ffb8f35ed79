"""Playing a whole study with simulated participants, and what that tells before a launch."""
