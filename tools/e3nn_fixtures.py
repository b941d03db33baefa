#!/usr/bin/env python3
"""Write the fixtures that pin the encoder's conventions to e3nn 0.6: e3nn_fixtures.py testdata/e3nn

Needs torch and e3nn. Everything is computed in double precision from seeded inputs of three decimals.
"""

import argparse
import itertools
import json
import math
from pathlib import Path
from typing import Any

import e3nn
import torch
from e3nn import nn, o3

Json = dict[str, Any]

RANKS = range(3)
HARMONICS = o3.Irreps.spherical_harmonics(2, p=1)
ATOMS, KINDS = 6, 3
CONFIG: Json = {
    "measurements": "2x0e+2x1e+1x2e",
    "embeddings": [{"name": "element", "rows": 4, "columns": 2}],
    "channels": 2,
    "radial_width": 3,
    "radial_functions": 4,
    "connectivity": 2,
    "cutoff": 8.0,
    "pair": "2x0e+3x1e+1x2e",
}


def draw(*shape: int, spread: float = 1.0) -> torch.Tensor:
    return (spread * torch.randn(shape)).round(decimals=3)


def record(tensor: torch.Tensor) -> Json:
    return {"shape": list(tensor.shape), "values": [round(value, 10) + 0.0 for value in tensor.flatten().tolist()]}


def harmonics(vectors: torch.Tensor) -> torch.Tensor:
    return o3.spherical_harmonics(list(RANKS), vectors, normalize=True, normalization="component")


def conventions() -> Json:
    """Harmonics, coupling coefficients, Wigner matrices and the paths of one product."""
    vectors = torch.cat([torch.eye(3), torch.zeros(1, 3), draw(6, 3, spread=3)])
    triples = [(a, b, c) for a, b, c in itertools.product(RANKS, repeat=3) if abs(a - b) <= c <= a + b]
    axis = draw(3)
    matrix = o3.axis_angle_to_matrix(axis, axis.norm())
    left, output = "5x0e+3x1e+2x2e", "6x0e+2x1e+2x2e"
    product = o3.FullyConnectedTensorProduct(left, HARMONICS, output)
    return {
        "vectors": record(vectors),
        "harmonics": record(harmonics(vectors)),
        "couplings": [{"ranks": ranks, **record(o3.wigner_3j(*ranks))} for ranks in triples],
        "scaled_axis": record(axis),
        "wigner_d": [record(o3.Irrep(rank, 1).D_from_matrix(matrix)) for rank in range(4)],
        "product": {
            "left": left,
            "output": output,
            "weights": product.weight_numel,
            "paths": [{"positions": path[:3], "scale": path.path_weight} for path in product.instructions],
        },
    }


class Graph:
    """Random edges, grouped by receiver. The first atom receives none, and every third is an electronic pair."""

    def __init__(self) -> None:
        pairs = [(i, j) for i in range(1, ATOMS) for j in range(ATOMS) if i != j and (i + 2 * j) % 5]
        self.receivers, self.senders = torch.tensor(pairs).T
        positions = draw(ATOMS, 3, spread=2)
        self.vectors = positions[self.receivers] - positions[self.senders]
        self.weights = draw(len(pairs)).abs()
        self.kinds = torch.randint(KINDS, (len(pairs),))
        self.kind_descriptors = draw(KINDS, CONFIG["connectivity"])
        self.blocks = draw(len(pairs), o3.Irreps(CONFIG["pair"]).dim) * (torch.arange(len(pairs)) % 3 == 0)[:, None]

    def radial_functions(self) -> torch.Tensor:
        distance, cutoff = self.vectors.norm(dim=1, keepdim=True), CONFIG["cutoff"]
        orders = torch.arange(1, CONFIG["radial_functions"] + 1)
        return math.sqrt(2) * cutoff / 2 * torch.sin(distance * orders * math.pi / cutoff) / distance

    def weighted_mean(self, messages: torch.Tensor) -> torch.Tensor:
        shares = torch.zeros(ATOMS, len(messages))
        shares[self.receivers, torch.arange(len(messages))] = self.weights
        return torch.nn.functional.normalize(shares, p=1, dim=1) @ messages

    def record(self) -> Json:
        return {
            "offsets": [0, *self.receivers.bincount(minlength=ATOMS).cumsum(0).tolist()],
            "senders": self.senders.tolist(),
            "vectors": self.vectors.round(decimals=3).tolist(),
            "weights": self.weights.tolist(),
            "kinds": self.kinds.tolist(),
            "kind_descriptors": self.kind_descriptors.tolist(),
            "blocks": [[edge, block.tolist()] for edge, block in enumerate(self.blocks) if block.any()],
        }


def message_layer(irreps: o3.Irreps, inputs: torch.Tensor, graph: Graph) -> tuple[o3.Irreps, torch.Tensor, Json]:
    """Runs one layer with new random weights. Returns the output's irreps, the output and the weights."""
    channels, width = CONFIG["channels"], CONFIG["radial_width"]
    silu = torch.nn.functional.silu
    gate = nn.Gate(f"{channels}x0e", [silu], f"{2 * channels}x0e", [torch.sigmoid], f"{channels}x1e+{channels}x2e")
    product = o3.FullyConnectedTensorProduct(irreps, HARMONICS, gate.irreps_in, shared_weights=False)
    pair = o3.FullyConnectedTensorProduct(
        irreps, CONFIG["pair"], gate.irreps_in, internal_weights=False, shared_weights=True
    )
    self_interaction = o3.Linear(irreps, gate.irreps_in, internal_weights=False, shared_weights=True)
    weights = {
        "radial_hidden.weight": draw(width, CONFIG["radial_functions"], spread=0.3),
        "radial_hidden.connectivity.weight": draw(width, CONFIG["connectivity"]),
        "radial_hidden.bias": draw(width),
        "radial_output.weight": draw(product.weight_numel, width, spread=0.5),
        "radial_output.bias": draw(product.weight_numel, spread=0.5),
        "self_interaction.weight": draw(self_interaction.weight_numel),
        "pair.weight": draw(pair.weight_numel),
        "radial_pair_gate.weight": draw(1, width),
        "radial_pair_gate.bias": draw(1),
    }
    hidden = silu(
        graph.radial_functions() @ weights["radial_hidden.weight"].T
        + graph.kind_descriptors[graph.kinds] @ weights["radial_hidden.connectivity.weight"].T
        + weights["radial_hidden.bias"]
    )
    mixing = hidden @ weights["radial_output.weight"].T + weights["radial_output.bias"]
    messages = product(inputs[graph.senders], harmonics(graph.vectors), mixing)
    pair_gates = hidden @ weights["radial_pair_gate.weight"].T + weights["radial_pair_gate.bias"]
    messages = messages + pair_gates * pair(inputs[graph.senders], graph.blocks, weights["pair.weight"])
    output = gate(graph.weighted_mean(messages) + self_interaction(inputs, weights["self_interaction.weight"]))
    return gate.irreps_out, output, weights


def by_rank(irreps: o3.Irreps, features: torch.Tensor) -> list[torch.Tensor]:
    """Splits e3nn's rows into one [atoms, components, channels] tensor for each rank."""
    terms = zip(irreps, irreps.slices(), strict=True)
    return [features[:, columns].reshape(ATOMS, term.mul, -1).transpose(1, 2) for term, columns in terms]


def encoder() -> Json:
    """A whole encoder: its weights, inputs and output."""
    graph, measured, table = Graph(), o3.Irreps(CONFIG["measurements"]), CONFIG["embeddings"][0]
    measurements, labels = draw(ATOMS, measured.dim), torch.randint(table["rows"], (ATOMS,))
    embedding = draw(table["rows"], table["columns"])
    weights = {f"embeddings.{table['name']}": embedding}

    scalars, *directional = by_rank(measured, measurements)
    scalars = torch.cat([scalars[:, 0], embedding[labels], *(tensor.norm(dim=1) for tensor in directional)], dim=1)
    irreps = o3.Irreps(f"{scalars.shape[1]}x0e") + measured[1:]
    features = torch.cat([scalars, measurements[:, measured[0].dim :]], dim=1)
    for index in range(3):
        irreps, features, layer_weights = message_layer(irreps, features, graph)
        weights |= {f"layers.{index}.{name}": tensor for name, tensor in layer_weights.items()}
    return {
        "config": CONFIG,
        "weights": {name: record(tensor) for name, tensor in weights.items()},
        "edges": graph.record(),
        "labels": labels.tolist(),
        "measurements": [record(tensor) for tensor in by_rank(measured, measurements)],
        "output": [record(tensor) for tensor in by_rank(irreps, features)],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    directory = parser.parse_args().directory
    torch.set_default_dtype(torch.float64)
    for make in (conventions, encoder):
        torch.manual_seed(0)
        fixture = {"e3nn": e3nn.__version__, **make()}
        lines = (f"{json.dumps(key)}:{json.dumps(value, separators=(',', ':'))}" for key, value in fixture.items())
        (directory / f"{make.__name__}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
