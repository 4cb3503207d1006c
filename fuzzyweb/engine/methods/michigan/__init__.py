"""Michigan and Pittsburgh stages in turn (Sergienko and Semenkin, 2013)."""

from fuzzyweb.engine.methods.michigan.multistep import MULTISTEP
from fuzzyweb.engine.methods.michigan.one_step import MICHIGAN_PITTSBURGH

METHODS = (MICHIGAN_PITTSBURGH, MULTISTEP)
