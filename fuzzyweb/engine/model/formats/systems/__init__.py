"""The formats of other fuzzy tools, which map to and from one description of a system."""
