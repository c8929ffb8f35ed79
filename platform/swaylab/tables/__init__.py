"""The one table reader (`reading`) and the one CSV writer (`writing`). No Django, no numpy."""
