"""The demo: example studies with simulated data, and the home page."""
