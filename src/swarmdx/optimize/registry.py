"""The optimisers by name. A new one takes a file in `rules` and a line here."""

from swarmdx.errors import InputError
from swarmdx.optimize.base import Optimizer
from swarmdx.optimize.checks import check_choice
from swarmdx.optimize.rules import apso, bee, cuckoo, ewoa, firefly, ga, gwo, pawoa, pso, random_search, woa

OPTIMIZERS: dict[str, type[Optimizer]] = {
    "gwo": gwo.GWO,
    "woa": woa.WOA,
    "pawoa": pawoa.PAWOA,
    "ewoa": ewoa.EWOA,
    "pso": pso.PSO,
    "apso": apso.APSO,
    "ga": ga.GA,
    "cuckoo": cuckoo.Cuckoo,
    "bee": bee.Bee,
    "firefly": firefly.Firefly,
    "random": random_search.RandomSearch,
}


def make_optimizer(optimizer: str | Optimizer) -> Optimizer:
    """The named optimiser with its default settings. An instance is returned as it is."""
    if isinstance(optimizer, Optimizer):
        return optimizer
    if isinstance(optimizer, type) and issubclass(optimizer, Optimizer):
        raise InputError(f"Give an instance of the optimiser, not its class: write {optimizer.__name__}().")
    check_choice("optimiser", optimizer, OPTIMIZERS)
    return OPTIMIZERS[optimizer]()
