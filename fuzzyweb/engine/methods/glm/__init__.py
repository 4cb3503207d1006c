"""The core that fits rules which add up, as a generalised linear model of their degrees."""
