"""Studies: what an experimenter sets up."""
