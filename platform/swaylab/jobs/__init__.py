"""Jobs: slow work, kept out of the process that serves rooms."""
