"""The baselines' names."""

from swarmdx.model import registry

BASELINES, COMPARATORS = ("logistic", "svm", "forest"), registry.COMPARATORS
TITLES = {name: str(registry.title(name)) for name in (*BASELINES, *COMPARATORS)}
