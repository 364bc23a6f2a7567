"""Swarm optimisers on one search loop. Nothing here knows of machine learning."""

from swarmdx.optimize.base import Moves, Optimizer, Swarm
from swarmdx.optimize.batch import Batch
from swarmdx.optimize.minimizing import minimize
from swarmdx.optimize.registry import OPTIMIZERS, make_optimizer
from swarmdx.optimize.rules.apso import APSO
from swarmdx.optimize.rules.bee import Bee
from swarmdx.optimize.rules.cuckoo import Cuckoo
from swarmdx.optimize.rules.ewoa import EWOA
from swarmdx.optimize.rules.firefly import Firefly
from swarmdx.optimize.rules.ga import GA
from swarmdx.optimize.rules.gwo import GWO
from swarmdx.optimize.rules.pawoa import PAWOA
from swarmdx.optimize.rules.pso import PSO
from swarmdx.optimize.rules.random_search import RandomSearch
from swarmdx.optimize.rules.woa import WOA
from swarmdx.optimize.search import Search

__all__ = [
    "APSO",
    "EWOA",
    "GA",
    "GWO",
    "OPTIMIZERS",
    "PAWOA",
    "PSO",
    "WOA",
    "Batch",
    "Bee",
    "Cuckoo",
    "Firefly",
    "Moves",
    "Optimizer",
    "RandomSearch",
    "Search",
    "Swarm",
    "make_optimizer",
    "minimize",
]
