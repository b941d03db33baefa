"""One fragment's labels: DFT in the field of the rest of the protein and of water, plus the rest's magnetism."""

import numpy as np

from . import fragments, giao, surroundings
from .free_atom import Array
from .giao import Charges, Molecule
from .protein import Protein


class Recipe:
    def __init__(self, protein: Protein, basis: str = giao.BASIS) -> None:
        self.protein, self.basis = protein, basis
        self.charges = surroundings.partial_charges(protein)
        self.water = surroundings.water(protein, self.charges)
        self.susceptibilities = surroundings.susceptibilities(protein)

    def tensors(self, core: list[int]) -> Array:
        """The shielding of each atom of the core, in ppm. Raises `Unreliable`."""
        protein, at = self.protein, self.protein.positions
        fragment = fragments.cut(protein, core)
        inside, caps = fragment.atoms, len(fragment.caps)
        molecule = Molecule(
            elements=[protein.elements[atom] for atom in inside] + ["H"] * caps,
            positions=np.vstack([at[inside], fragment.caps]),
            charge=round(protein.formal_charges[inside].sum()),
            partial_charges=np.r_[self.charges[inside], np.zeros(caps)],
        )
        outside = np.setdiff1d(np.arange(len(at)), inside)
        charged = outside[self.charges[outside] != 0]
        field = Charges(
            np.vstack([at[charged], self.water.positions]),
            np.r_[self.charges[charged], self.water.charges],
            np.r_[np.full(len(charged), surroundings.ATOM_WIDTH), self.water.widths],
        )
        quantum = giao.shielding(molecule, field, list(range(len(core))), self.basis)

        # The caps are not in the protein, so their magnetism is taken away again.
        cap = -surroundings.SUSCEPTIBILITY["H"] * surroundings.TO_PPM_CUBIC_ANGSTROM * np.eye(3)
        sources = np.vstack([at[outside], fragment.caps])
        magnetism = np.concatenate([self.susceptibilities[outside], np.tile(cap, (caps, 1, 1))])
        return quantum + surroundings.dipolar_shielding(at[core], sources, magnetism)
