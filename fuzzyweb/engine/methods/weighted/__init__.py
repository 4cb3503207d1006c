"""Weighted double-consequent rules (Alcalá, Casillas, Cordón and Herrera, 2003)."""

from fuzzyweb.engine.methods.weighted import alm, walm, walm_cc, wm, wrl

METHODS = (wm.METHOD, alm.METHOD, wrl.METHOD, walm.METHOD, walm_cc.METHOD)
