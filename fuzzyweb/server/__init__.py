"""What `fuzzyweb serve` does: which processes it starts, and how it keeps them running."""
