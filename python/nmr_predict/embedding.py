"""Turns an embedding of each residue, such as OpenFold's, into a file of inputs."""

import pickle
import re
import sys
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from ._extras import needs

with needs("embedding"):
    from ._inputs import Array, Features, convert, parser

# OpenFold's name for it, and AlphaFold's.
SINGLE = "single"


class ArraysOnly(pickle.Unpickler):
    """A pickle can run any code, and OpenFold's needs only what builds NumPy's arrays."""

    def find_class(self, module: str, name: str) -> Any:
        if module.split(".")[0] != "numpy" or name not in ("_reconstruct", "_frombuffer", "scalar", "ndarray", "dtype"):
            raise ValueError(f"it holds {module}.{name}, and only NumPy's arrays are read from a pickle")
        return super().find_class(module, name)


def read_embedding(path: Path, key: str | None) -> Array:
    with path.open("rb") as file:
        loaded = ArraysOnly(file).load() if path.suffix.lower() in (".pkl", ".pickle") else np.load(file)
        if hasattr(loaded, "keys"):
            names = list(loaded.keys())
            key = key or (names[0] if len(names) == 1 else SINGLE)
            if key not in names:
                raise ValueError(f"it has no array {key}: choose one of {', '.join(map(str, names))} with --key")
            loaded = loaded[key]
    array = np.asarray(loaded, np.float32)
    if array.ndim < 2 or array.size != array.shape[-2] * array.shape[-1]:
        raise ValueError(f"its shape is {array.shape}, but must be (residues, values)")
    return array.reshape(array.shape[-2:])


def read_sequences(path: Path) -> list[str]:
    """The chains of a FASTA file. ColabFold writes a complex's on one line, with colons between."""
    records = re.split(r"^>.*$|:", path.read_text(encoding="utf-8-sig").upper(), flags=re.MULTILINE)
    return [sequence for record in records if (sequence := re.sub("[^A-Z]", "", record))]


def places_in(sequence: str, residues: list[dict[str, Any]]) -> list[int] | None:
    """Where a chain's residues lie in a sequence. Gaps are as long as the numbers say or, if that fails, any length."""
    stretches: list[tuple[int, str]] = []
    for residue in residues:
        missing, letters = (residue["missing"], "") if residue["missing"] or not stretches else stretches.pop()
        stretches.append((missing, letters + residue["letter"]))
    for gap in (".{{{}}}({})", "(?>.*?({1}))"):
        pattern = "".join(gap.format(*stretch) if k else f"({stretch[1]})" for k, stretch in enumerate(stretches))
        if found := re.search(pattern, sequence):
            return [place for k in range(len(stretches)) for place in range(*found.span(k + 1))]
    return None


def matched(features: Features, embedding: Array, sequences: list[str]) -> Array:
    """Each chain takes the first sequence that holds it, among those that the fewest chains have taken."""
    starts = np.cumsum([0, *map(len, sequences)])
    if starts[-1] != len(embedding):
        raise ValueError(f"the embedding has {len(embedding)} rows, but the sequence {starts[-1]} residues")
    values, taken = np.zeros((len(features.residues), embedding.shape[1])), [0] * len(sequences)
    for rows in features.chains():
        residues = [features.residues[row] for row in rows]
        fits = [(taken[k], k, places) for k, own in enumerate(sequences) if (places := places_in(own, residues))]
        if not fits:
            letters = "".join(residue["letter"] for residue in residues)
            raise ValueError(f"the chain that starts at {residues[0]['id']} is not in the sequence: it is {letters}")
        _, k, places = min(fits)
        values[rows], taken[k] = embedding[starts[k] :][places], taken[k] + 1
    return values


def main() -> None:
    arguments = parser("embedding", __doc__, folders=False)
    arguments.add_argument("--embedding", type=Path, required=True, help="a .npy, a .npz, or OpenFold's output .pkl")
    arguments.add_argument("--key", help=f"the array to take from several [default: {SINGLE}]")
    arguments.add_argument("--sequence", type=Path, required=True, metavar="FASTA", help="what its rows stand for")
    arguments.add_argument("--producer", required=True, help="its name, such as openfold; a model refuses any other")
    given = arguments.parse_args()
    if given.output.resolve() in (given.embedding.resolve(), given.sequence.resolve()):
        sys.exit(f"{given.output} is an input, and will not be overwritten")
    path = given.embedding
    try:
        embedding, path = read_embedding(path, given.key), given.sequence
        sequences = read_sequences(path)
    except (OSError, ValueError, TypeError, EOFError, BadZipFile, pickle.UnpicklingError) as error:
        sys.exit(f"{path}: {error}")
    producer = {"program": "embedding", "model": given.producer, "version": f"{embedding.shape[1]} values"}
    convert(given, producer, lambda features: {"residues": matched(features, embedding, sequences)})


if __name__ == "__main__":
    main()
