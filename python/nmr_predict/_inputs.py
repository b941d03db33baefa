"""What the helpers share: they read the features that `nmr features` writes, and write a file of inputs for each."""

import argparse
import hashlib
import itertools
import json
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ._files import replace

Array = NDArray[Any]
KEY = "nmr_inputs"
FORMAT = 1
TENSORS = ("positions", "cap_positions", "atomic_numbers")


@dataclass(frozen=True)
class Features:
    header: dict[str, Any]
    tensors: dict[str, Array]

    @staticmethod
    def read(path: Path) -> "Features":
        """Raises `ValueError`."""
        try:
            with safe_open(path, "numpy") as file:
                header = json.loads((file.metadata() or {}).get(KEY, "{}"))
                if header.get("format") == FORMAT and header["producer"] is None:
                    return Features(header, {name: file.get_tensor(name) for name in TENSORS})
        except SafetensorError:
            pass
        raise ValueError("not a file of features: make one with `nmr features STRUCTURE -o FILE`")

    @property
    def residues(self) -> list[dict[str, Any]]:
        return self.header["structure"]["residues"]

    def chains(self) -> list[list[int]]:
        """The rows of each chain's amino acids. Caps are left out, and their embedding is zero."""
        rows = sorted((own["chain"], row) for row, own in enumerate(self.residues) if own["letter"])
        return [[row for _, row in chain] for _, chain in itertools.groupby(rows, lambda pair: pair[0])]


def checksum(weights: Iterable[bytes]) -> str:
    """What tells one model from another, whatever its files are called."""
    digest = hashlib.sha256()
    for part in weights:
        digest.update(part)
    return f"weights {digest.hexdigest()[:12]}"


def parser(program: str, description: str | None, folders: bool = True) -> argparse.ArgumentParser:
    own = argparse.ArgumentParser(prog=f"python -m nmr_predict.{program}", description=description)
    also = ", or a folder of them" if folders else ""
    own.add_argument("features", type=Path, help=f"a file from `nmr features`{also}")
    own.add_argument("-o", "--output", type=Path, required=True, help=f"the file of inputs{also}")
    return own


def convert(
    given: argparse.Namespace, producer: dict[str, str], compute: Callable[[Features], dict[str, Array]]
) -> None:
    """Writes the inputs for a file or a folder, and exits with an error if any cannot be made."""
    pairs = [(given.features, given.output)]
    if given.output.resolve() == given.features.resolve():
        sys.exit(f"{given.output} is an input, and will not be overwritten")
    if given.features.is_dir():
        given.output.mkdir(parents=True, exist_ok=True)
        pairs = [(path, given.output / path.name) for path in sorted(given.features.glob("*.safetensors"))]
    failures = 0
    for source, destination in pairs:
        try:
            features = Features.read(source)
            tensors = {name: np.ascontiguousarray(own, np.float32) for name, own in compute(features).items()}
            if not all(np.isfinite(own).all() for own in tensors.values()):
                raise ValueError("the embedding is not all finite")
            header = {"format": FORMAT, "producer": producer, "structure": features.header["structure"]}
            replace(destination, save(tensors, {KEY: json.dumps(header)}))
        except (OSError, ValueError) as error:
            print(f"error: {source}: {error}", file=sys.stderr)
            failures += 1
    if failures or not pairs:
        sys.exit(f"{failures} of {len(pairs)} files gave no inputs" if pairs else f"{given.features} holds no features")
