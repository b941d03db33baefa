"""Predicts a protein's NMR chemical shifts and shielding tensors from a structure, an ensemble or a trajectory.

>>> import nmr_predict
>>> table = nmr_predict.shifts("protein.pdb", atoms="H,N")  # doctest: +SKIP
"""

import importlib
import os
from typing import TYPE_CHECKING

from ._native import VERSION as __version__

# Candle would otherwise start a spinning thread pool beside the one that `threads` sizes.
os.environ.setdefault("CANDLE_NUM_THREADS", "1")

if TYPE_CHECKING:
    from ._api import chemical_shifts_shiftx2, coil, shielding, shifts, tensors
    from ._measured import Comparison, Reweighting, compare, reweight
    from ._output import Report, report, write
    from ._request import Options
    from ._restraint import Restraint
    from ._result import Frames, NmrWarning

__all__ = [
    "Comparison",
    "Frames",
    "NmrWarning",
    "Options",
    "Report",
    "Restraint",
    "Reweighting",
    "__version__",
    "chemical_shifts_shiftx2",
    "coil",
    "compare",
    "report",
    "reweight",
    "shielding",
    "shifts",
    "tensors",
    "write",
]
_MODULES = ["._request", "._result", "._output", "._api", "._measured", "._restraint"]


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # The `nmr` command starts through this package, and importing pandas takes longer than a prediction.
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        modules = (importlib.import_module(own, __name__) for own in _MODULES)
        return next(getattr(module, name) for module in modules if hasattr(module, name))
