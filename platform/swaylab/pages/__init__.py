"""What a participant sees and sends: their pages and their socket."""
