"""The rows and inputs as the search sees them, and the conditions that each input offers."""
