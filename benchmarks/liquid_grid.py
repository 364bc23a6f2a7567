"""Time liquidSVM on a 10 by 10 grid, in its own environment. Usage: liquid_grid.py TABLE.npz"""

import sys
import sysconfig
import time

import numpy as np

# liquidSVM asks for a setting that Python 3.11 has renamed.
sysconfig.get_config_vars().setdefault("SO", sysconfig.get_config_var("EXT_SUFFIX"))

from liquidSVM import mcSVM  # noqa: E402

with np.load(sys.argv[1]) as table:
    X, y, C, gamma = (table[name] for name in ("X", "y", "C", "gamma"))
grid = {"c_values": list(C), "gammas": sorted(1 / np.sqrt(gamma))}  # its gamma is a width
seconds = []
while sum(seconds) < 1:
    start = time.perf_counter()
    mcSVM(X, y.astype(float), threads=1, folds=5, scale=0, partition_choice=0, display=0, **grid)
    seconds.append(time.perf_counter() - start)
print(np.median(seconds))
