"""A threaded voting forum, with the experiment that asks whether replies change minds."""
