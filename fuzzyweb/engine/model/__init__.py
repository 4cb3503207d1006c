"""The one model that every method returns, and all that can be done with it."""
