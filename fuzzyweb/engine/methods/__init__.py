"""The learning methods, a package for each family."""
