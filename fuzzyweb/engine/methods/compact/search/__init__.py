"""The search for effects and exceptions."""
