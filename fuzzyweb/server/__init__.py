"""What `fuzzyweb serve` does: prepare the database, then keep the processes running."""
