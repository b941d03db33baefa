"""The classical part of a label: the charges and magnetism of the atoms outside a fragment, and the water.

Lengths are in ångströms, and charges in units of the proton's.
"""

import numpy as np
from scipy import linalg, special
from scipy.integrate import lebedev_rule
from scipy.spatial.distance import cdist

from .free_atom import Array
from .giao import Charges
from .protein import Protein

# The charge that a bond moves to its first atom. No bond that can be cut moves any, so fragments keep whole charges.
POLARITY = {("H", "N"): 0.31, ("H", "O"): 0.42, ("H", "S"): 0.15}
CARBONYL_POLARITY, CARBOXYLATE_POLARITY, AROMATIC_POLARITY = 0.55, 0.3, 0.12
ATOM_WIDTH = 0.7

# Bondi's radii times 1.2, but 1.1 for hydrogen: the usual cavity of conductor-like models.
CAVITY_RADII = {"H": 1.32, "C": 2.04, "N": 1.86, "O": 1.824, "S": 2.16}
WATER_PERMITTIVITY = 80.4

# Susceptibilities, in 1e-6 cm³/mol. The atoms' are Pascal's constants, less his corrections for double bonds.
SUSCEPTIBILITY = {"H": -2.9, "C": -6.0, "N": -4.0, "O": -4.6, "S": -15.0}
CARBONYL_OXYGEN = 0.0
# Normal to the plane, less the mean within it.
RING_ANISOTROPY = {6: -60.0, 5: -42.0}
CARBONYL_ANISOTROPY = -7.0
TO_PPM_CUBIC_ANGSTROM = 1 / 0.6022


def partial_charges(protein: Protein) -> Array:
    charges = protein.formal_charges.copy()
    for atom, element in enumerate(protein.elements):
        if len(protein.bonded[atom]) != 1:
            continue
        [other] = protein.bonded[atom]
        if element == "O":
            moved = -(CARBOXYLATE_POLARITY if protein.formal_charges[atom] else CARBONYL_POLARITY)
        elif element == "H" and protein.elements[other] == "C":
            moved = 0 if protein.is_saturated_carbon(other) else AROMATIC_POLARITY
        else:
            moved = POLARITY.get((element, protein.elements[other]), 0)
        charges[atom] += moved
        charges[other] -= moved
    return charges


def water(protein: Protein, charges: Array) -> Charges:
    """The charges that water, as a continuum, puts on the surface of the whole protein."""
    directions, solid_angles = lebedev_rule(11)
    radii = np.array([CAVITY_RADII[element] for element in protein.elements])
    points, areas = [], []
    for centre, radius in zip(protein.positions, radii, strict=True):
        sphere, near = centre + radius * directions.T, protein.tree.query_ball_point(centre, radius + radii.max())
        exposed = (cdist(sphere, protein.positions[near]) > radii[near] - 1e-6).all(axis=1)
        points.append(sphere[exposed])
        areas.append(radius**2 * solid_angles[exposed])
    surface = np.vstack(points)
    # Gaussian charges, whose self-energy makes a sphere's Born energy exact (York and Karplus).
    widths = np.sqrt(np.concatenate(areas)) / 4.9
    spread = np.hypot(widths[:, None], widths)
    distances = np.maximum(cdist(surface, surface), 1e-9)
    potential = (1 / cdist(surface, protein.positions)) @ charges
    induced = -linalg.solve(special.erf(distances / spread) / distances, potential, assume_a="pos")
    return Charges(surface, induced * (1 - 1 / WATER_PERMITTIVITY), np.full(len(surface), ATOM_WIDTH))


def susceptibilities(protein: Protein) -> Array:
    """Each atom's tensor, in ppm Å³. A group's anisotropy is shared among its atoms."""
    isotropic = np.array([SUSCEPTIBILITY[element] for element in protein.elements])
    planes = [(ring, RING_ANISOTROPY[len(ring)]) for ring in protein.rings]
    for atom, element in enumerate(protein.elements):
        oxygens = [oxygen for oxygen in protein.neighbours(atom, "O") if len(protein.bonded[oxygen]) == 1]
        if element == "C" and oxygens:
            isotropic[oxygens[0]] = CARBONYL_OXYGEN
            group = [atom, *protein.neighbours(atom, "NO")]
            planes += [(group, CARBONYL_ANISOTROPY)] if len(group) == 3 else []
    tensors = isotropic[:, None, None] * np.eye(3)
    for group, anisotropy in planes:
        normal = np.linalg.svd(protein.positions[group] - protein.positions[group].mean(axis=0))[2][2]
        tensors[group] += anisotropy / len(group) * (np.outer(normal, normal) - np.eye(3) / 3)
    return tensors * TO_PPM_CUBIC_ANGSTROM


def dipolar_shielding(nuclei: Array, sources: Array, tensors: Array) -> Array:
    """The symmetric shielding at each nucleus from point susceptibilities, in ppm (McConnell)."""
    offsets = nuclei[:, None] - sources
    distances = np.linalg.norm(offsets, axis=2)[:, :, None, None]
    coupling = np.eye(3) / distances**3 - 3 * offsets[:, :, :, None] * offsets[:, :, None, :] / distances**5
    shielding = np.einsum("nsab,sbc->nac", coupling, tensors)
    return (shielding + shielding.transpose(0, 2, 1)) / 2
