"""People, what they own, and who may see it."""
