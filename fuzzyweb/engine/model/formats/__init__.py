"""The writers of every format, and the readers of other tools' fuzzy systems."""
