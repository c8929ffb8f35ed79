"""Rooms: their log, and the live runtime that plays them."""
