"""Files to typed tables, and folds of their rows."""
