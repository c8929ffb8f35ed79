"""Each analysis as commands and pages know it: its title and options, without its code."""
