"""Predicts a protein's NMR chemical shifts and shielding tensors from a structure, an ensemble or a trajectory.

>>> import nmr_predict
>>> table = nmr_predict.shifts("protein.pdb", atoms="H,N")  # doctest: +SKIP
"""

import importlib
from typing import TYPE_CHECKING

from ._native import VERSION as __version__

if TYPE_CHECKING:
    from ._api import Frames, NmrWarning, Options, chemical_shifts_shiftx2, shielding, shifts, tensors

__all__ = [
    "Frames",
    "NmrWarning",
    "Options",
    "__version__",
    "chemical_shifts_shiftx2",
    "shielding",
    "shifts",
    "tensors",
]


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # The `nmr` command starts through this package, and importing pandas takes longer than a prediction.
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module("._api", __name__), name)
