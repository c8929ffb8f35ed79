"""A study's data as tidy tables with a codebook."""
