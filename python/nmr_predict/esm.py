"""Writes ESM-2's embedding of each residue, from the sequence of each chain."""

import sys

import numpy as np

from ._extras import needs

with needs("esm"):
    import torch
    from transformers import AutoTokenizer, EsmModel
    from transformers.utils import logging

    from ._inputs import Array, Features, checksum, convert, parser

DEFAULT = "facebook/esm2_t12_35M_UR50D"
# ESM-2 was trained on 1,022 residues at once, and its memory grows as their square.
MOST_RESIDUES = 2048
# A longer jump in the numbers is more often a fusion or a renumbering than a loop.
LONGEST_GAP = 30


def sequence_of(features: Features, rows: list[int]) -> tuple[str, list[int]]:
    """A chain with X for each missing residue, and the place of each row in it."""
    sequence, places = "", []
    for residue in (features.residues[row] for row in rows):
        sequence += "X" * min(residue["missing"], LONGEST_GAP)
        places.append(len(sequence))
        sequence += residue["letter"]
    if len(sequence) > MOST_RESIDUES:
        raise ValueError(f"a chain has {len(sequence)} residues, but ESM-2 is run on at most {MOST_RESIDUES}")
    return sequence, places


def main() -> None:
    arguments = parser("esm", __doc__)
    arguments.add_argument("--model", default=DEFAULT, help=f"a name on Hugging Face, or a folder [default: {DEFAULT}]")
    given = arguments.parse_args()
    # It would list the layers that predict masked residues, which are not used.
    logging.set_verbosity_error()
    try:
        tokenise = AutoTokenizer.from_pretrained(given.model)
        network, loading = EsmModel.from_pretrained(given.model, add_pooling_layer=False, output_loading_info=True)
    except (OSError, ValueError) as error:
        sys.exit(f"{given.model}: {error}")
    if loading["missing_keys"]:
        sys.exit(f"{given.model} is not ESM-2: it has no weights for {min(loading['missing_keys'])}")

    def embed(features: Features) -> dict[str, Array]:
        embedding = np.zeros((len(features.residues), network.config.hidden_size))
        for rows in features.chains():
            sequence, places = sequence_of(features, rows)
            with torch.no_grad():
                # The first token marks the start.
                embedding[rows] = network(**tokenise(sequence, return_tensors="pt")).last_hidden_state[0, 1:][places]
        return {"residues": embedding}

    matrices = (own for _, own in sorted(network.encoder.named_parameters()) if own.ndim == 2)
    version = checksum(own.detach().numpy().tobytes() for own in matrices)
    convert(given, {"program": "esm", "model": given.model, "version": version}, embed)


if __name__ == "__main__":
    main()
