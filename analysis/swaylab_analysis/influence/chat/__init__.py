"""What the chat adds: who replied to whom, in what tone, and about what."""
