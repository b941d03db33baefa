"""Times one peer on one thread, and prints JSON: peers.py gemm | e3nn ATOMS.csv | caustic FILE MODELS"""

import csv
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch


def best(repeats: int, work: Callable[[], object]) -> float:
    """In seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def gemm() -> dict[str, float]:
    square = torch.rand(1024, 1024)
    return {"gflops": 2 * 1024**3 / best(20, lambda: square @ square) / 1e9}


def e3nn(table: str) -> dict[str, float]:
    """The published encoder with every edge's coefficients written out, on the same graph as ours."""
    from e3nn import nn, o3

    with open(table, newline="") as file:
        positions = torch.tensor([[float(row[axis]) for axis in "xyz"] for row in csv.DictReader(file)])
    distances, nearest = torch.cdist(positions, positions).topk(65, largest=False)
    receivers, places = torch.nonzero(distances[:, 1:] <= 8, as_tuple=True)
    senders = nearest[receivers, places + 1]
    directions = o3.spherical_harmonics([0, 1, 2], positions[receivers] - positions[senders], normalize=True)
    descriptors, degrees = torch.rand(len(senders), 28), receivers.bincount()[:, None]

    gate = nn.Gate("12x0e", [torch.nn.functional.silu], "24x0e", [torch.sigmoid], "12x1e+12x2e")
    layers = []
    for irreps in ("162x0e+1x1e", gate.irreps_out, gate.irreps_out):
        product = o3.FullyConnectedTensorProduct(irreps, "0e+1e+2e", gate.irreps_in, shared_weights=False)
        stages = (torch.nn.Linear(28, 48), torch.nn.SiLU(), torch.nn.Linear(48, product.weight_numel))
        layers.append((product, torch.nn.Sequential(*stages), o3.Linear(irreps, gate.irreps_in)))

    def encode() -> torch.Tensor:
        features = torch.randn(len(positions), 165)
        for product, radial, self_interaction in layers:
            messages = product(features[senders], directions, radial(descriptors))
            sums = messages.new_zeros(len(positions), messages.shape[1]).index_add(0, receivers, messages)
            features = gate(sums / degrees + self_interaction(features))
        return features

    with torch.no_grad():
        forward = best(3, encode)
    return {"forward": forward, "both": best(2, lambda: torch.autograd.backward(encode().sum()))}


def caustic(structure: str, models: str) -> dict[str, float]:
    """From the file to shifts, for its first models, once Python and the network have been loaded and used."""
    import caustic
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    weights = next(Path(caustic.__file__).parent.rglob("*.onnx"))
    session = onnxruntime.InferenceSession(str(weights), options)

    def predict(path: str | Path) -> object:
        return caustic.predict_shifts_onnx(path, weights, session=session, max_conformers=int(models))

    predict(Path(structure).with_name("peptide.pdb"))
    return {"seconds": best(1, lambda: predict(structure))}


if __name__ == "__main__":
    torch.set_num_threads(1)
    peers: dict[str, Callable[..., dict[str, float]]] = {"gemm": gemm, "e3nn": e3nn, "caustic": caustic}
    print(json.dumps(peers[sys.argv[1]](*sys.argv[2:])))
