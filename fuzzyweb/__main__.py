"""`python -m fuzzyweb` is the `fuzzyweb` command."""

from fuzzyweb.cli import main

main(prog_name="fuzzyweb")
