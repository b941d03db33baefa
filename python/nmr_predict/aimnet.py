"""Writes AIMNet2's 256-value embedding of each atom."""

import sys
from pathlib import Path

import numpy as np

from ._extras import needs

with needs("aimnet"):
    import torch

    from ._inputs import Array, Features, checksum, convert, parser

WIDTH = 256
# The network looks at every pair of atoms at once, so its memory grows as their square.
MOST_ATOMS = 2000


def embed(network: torch.jit.ScriptModule, features: Features) -> dict[str, Array]:
    """The network sees the whole protein with the hydrogens that close its open valences."""
    positions, caps = features.tensors["positions"], features.tensors["cap_positions"]
    if len(positions) > MOST_ATOMS:
        raise ValueError(
            f"it has {len(positions)} atoms with its hydrogens, but AIMNet2 is run on at most {MOST_ATOMS}"
        )
    coordinates = np.vstack([positions, caps])
    molecule = {
        "coord": torch.tensor(coordinates - coordinates.mean(axis=0))[None],
        "numbers": torch.tensor([*features.tensors["atomic_numbers"].tolist(), *[1] * len(caps)])[None],
        "charge": torch.tensor([float(features.header["charge"])]),
    }
    # The optimiser would compile the network anew for each size of protein.
    with torch.no_grad(), torch.jit.optimized_execution(False):
        embedding = network(molecule).get("aim")
    if embedding is None or embedding.shape[-1] != WIDTH:
        raise ValueError(f"the model gives no `aim` of {WIDTH} values, so it is not AIMNet2")
    return {"positions": positions, "scalars": embedding[0, : len(positions)].numpy()}


def main() -> None:
    arguments = parser("aimnet", __doc__)
    arguments.add_argument(
        "--model", type=Path, required=True, help="a TorchScript file; of an ensemble, the first is used"
    )
    given = arguments.parse_args()
    try:
        network = torch.jit.load(given.model, map_location="cpu")
    except (OSError, RuntimeError, ValueError) as error:
        sys.exit(f"{given.model}: {error}")
    if hasattr(network, "models"):
        network = next(network.models.children())
    # What is wrapped around it only adds forces, at twice the cost.
    network = getattr(network, "module", network)
    version = checksum(weights.numpy().tobytes() for weights in network.state_dict().values())
    convert(
        given, {"program": "aimnet", "model": given.model.name, "version": version}, lambda own: embed(network, own)
    )


if __name__ == "__main__":
    main()
