"""What an evolved destroy score may read. Listing it loads no SciPy."""

DESTROY_FEATURES = {
    "atlower": ("?", "it is at its lower bound, so its step is up; else its step is down"),
    "gain": ("d", "improvement of the objective by its step, over the mean absolute coefficient"),
    "nNonz": ("i", "number of non-zero entries in its column"),
    "nblocking": ("i", "number of rows that have no room for its step"),
    "nrelieved": ("i", "number of full rows in which its step would make room"),
    "price": ("d", "estimated loss from the steps of others that would make room for its own"),
    "demand": ("d", "estimated gain of the steps of others that its own would make room for"),
    "profit": ("d", "gain - price + demand"),
    "changed": ("?", "it has changed in one of the last two improvements"),
    "policy": ("d", "the CL-LNS policy's log-score, in standard deviations from its mean"),
}
STANDARD_DESTROY_FEATURES = tuple(DESTROY_FEATURES)[:5]
POLICY_FEATURE = "policy"
