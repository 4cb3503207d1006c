"""The toolboxes' names for what a fuzzy system's description names as fuzzylite does."""

# For each shape: its name in the description, and where each of its parameters stands in .fis.
SHAPES = {
    "trimf": ("Triangle", (0, 1, 2)),
    "trapmf": ("Trapezoid", (0, 1, 2, 3)),
    "gaussmf": ("Gaussian", (1, 0)),
    "gauss2mf": ("GaussianProduct", (1, 0, 3, 2)),
    "gbellmf": ("Bell", (2, 0, 1)),
    "sigmf": ("Sigmoid", (1, 0)),
    "smf": ("SShape", (0, 1)),
    "zmf": ("ZShape", (0, 1)),
    "pimf": ("PiShape", (0, 1, 2, 3)),
    "rampmf": ("Ramp", (0, 1)),  # fuzzylite's
    "rectmf": ("Rectangle", (0, 1)),  # fuzzylite's
}
# Those that take any number of parameters, in the same order.
LISTS = {"constant": "Constant", "linear": "Linear", "discretemf": "Discrete"}

METHODS = {
    "min": "Minimum",
    "prod": "AlgebraicProduct",
    "max": "Maximum",
    "probor": "AlgebraicSum",
    "sum": "UnboundedSum",
    "centroid": "Centroid",
    "wtaver": "WeightedAverage",
    "wtsum": "WeightedSum",
}
OCTAVE_METHODS = {"algebraic_product": "AlgebraicProduct", "algebraic_sum": "AlgebraicSum"}
