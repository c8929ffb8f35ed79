"""What participants have earned."""
