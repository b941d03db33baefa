"""Computes shielding labels for whole proteins, by DFT on embedded fragments. `docs/labels.md` has the method."""
