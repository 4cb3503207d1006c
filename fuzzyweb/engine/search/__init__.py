"""Search operators that the methods share."""
