"""What an experiment found: its page's tables and charts, and its downloads."""
