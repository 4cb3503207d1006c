"""Grammar-based programming, with a population or with annealing (Sánchez et al., 2001)."""

from fuzzyweb.engine.methods.grammar.gp import GP
from fuzzyweb.engine.methods.grammar.gp_sa import GP_SA

METHODS = (GP, GP_SA)
