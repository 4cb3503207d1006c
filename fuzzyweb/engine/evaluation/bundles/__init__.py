"""An experiment as one zip file that can be repeated. docs/results.md has the format."""
