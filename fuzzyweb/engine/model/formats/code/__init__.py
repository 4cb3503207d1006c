"""A model as code: one lowered form, and a printer of it for each language."""
