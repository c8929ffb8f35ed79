"""The cyber-defense game of Sarkar et al., in which scripted peers follow a pattern."""
