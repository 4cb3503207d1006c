"""The pages of a rule base, one module for each."""
