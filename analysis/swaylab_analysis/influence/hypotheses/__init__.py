"""The tests of the three hypotheses: regressions, correlations and Granger causality."""
