"""Withdrawing from a study, and the erasure that follows."""
