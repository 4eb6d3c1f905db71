import os
import subprocess
import sys

import numpy as np
from numba import njit

from viewshift.render.cpu.lanes import load, store
from viewshift.render.cpu.lighting import power

OVERRUNS = """
import numba, numpy as np, pytest
from viewshift.render.cpu.lanes import gather, load, store

array = np.arange(20, dtype=np.int32)
copy = numba.njit(lambda array, start, to: store(array, to, load(array, start)))
look_up = numba.njit(lambda array, shift: store(array, 0, gather(array, load(array, 0) + shift)))
copy(array, 4, 4), look_up(array.copy(), 4)
for function, *numbers in (copy, 5, 0), (copy, 0, -1), (look_up, 5), (look_up, -1):
    pytest.raises(IndexError, function, array, *numbers)
"""


def test_numbas_switch_checks_the_bounds_of_lanes():
    variables = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    subprocess.run([sys.executable, "-c", OVERRUNS], env=variables, check=True)


def test_a_power_is_numpys():
    raise_to = njit(lambda array, exponent: store(array, 0, power(load(array, 0), exponent)))
    bases = np.append(np.random.default_rng(0).random(318) ** 0.2, [0, 1]).astype(np.float32)
    for exponent in 0, 0.5, 10, 64:
        found = bases.copy()
        for row in found.reshape(-1, 16):
            raise_to(row, float(exponent))
        np.testing.assert_allclose(found, bases**exponent, atol=1e-3)
