"""What predicting for a file and checking on one have in common."""
