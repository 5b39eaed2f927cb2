"""The names under which SCIP's settings and divers are known. Imports no SCIP."""

_UNPOLISHED = {"lp/solutionpolishing": 0}
_STEEP = {"lp/pricing": "q"}
_UNSCALED = {"lp/scaling": 0}

# Cheapest per iteration first: a tie in iterations goes to the earlier one.
LP_SETTINGS: dict[str, dict[str, int | str]] = {
    "unscaled-steep": {**_UNPOLISHED, **_UNSCALED, **_STEEP},
    "unscaled": {**_UNPOLISHED, **_UNSCALED},
    "steep": {**_UNPOLISHED, **_STEEP},
    "scip": {},
}
DEFAULT_LP_SETTINGS = "unscaled-steep"

# The paper's name for each diver, and SCIP's.
SCIP_DIVERS = {
    "coefficient": "coefdiving",
    "distributional": "distributiondiving",
    "farkas": "farkasdiving",
    "fractional": "fracdiving",
    "linesearch": "linesearchdiving",
    "pseudocost": "pscostdiving",
    "vectorlength": "veclendiving",
}
