"""Varies a conformation, so that labels cover what users' files hold. Lengths are in ångströms."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from .fragments import CAP_LENGTHS, accepts, unit
from .free_atom import Array
from .protein import Protein

# Most methyl and ammonium groups rock about their staggered position, but some programs leave them anywhere.
ROCKING, ANYWHERE = np.radians(12), 0.1
BOND_ANGLES = {"O": np.radians(109.5), "S": np.radians(97)}


def turn_rotors(protein: Protein, random: np.random.Generator) -> Protein:
    """Turns each methyl, ammonium, hydroxyl and thiol group at random, the last two towards hydrogen bonds."""
    at = protein.positions.copy()
    for carrier, element in enumerate(protein.elements):
        hydrogens, heavy = protein.neighbours(carrier, "H"), protein.neighbours(carrier, "CNOS")
        if len(heavy) != 1 or not hydrogens:
            continue
        if len(hydrogens) == 3:
            angle = random.uniform(-1, 1) * np.pi / 3 if random.random() < ANYWHERE else random.normal(0, ROCKING)
            turn = Rotation.from_rotvec(angle * unit(at[carrier] - at[heavy[0]]))
            at[hydrogens] = at[carrier] + turn.apply(at[hydrogens] - at[carrier])
        elif element in BOND_ANGLES:
            at[hydrogens[0]] = _hydroxyl(protein, at, carrier, random)
    return Protein(protein.atoms, at)


def _hydroxyl(protein: Protein, at: Array, carrier: int, random: np.random.Generator) -> Array:
    [hydrogen], [parent] = protein.neighbours(carrier, "H"), protein.neighbours(carrier, "C")
    flank = next(atom for atom in protein.neighbours(parent, "CNOS") if atom != carrier)
    axis = unit(at[carrier] - at[parent])
    across = unit(np.cross(axis, at[flank] - at[parent]))
    torsions = np.radians(np.arange(0, 360, 5))
    around = np.outer(np.cos(torsions), np.cross(across, axis)) + np.outer(np.sin(torsions), across)
    angle, length = BOND_ANGLES[protein.elements[carrier]], np.linalg.norm(at[hydrogen] - at[carrier])
    places = at[carrier] + length * (np.sin(angle) * around - np.cos(angle) * axis)

    # Energies in units of kT: staggered or in the ring's plane, clear of other atoms, and near an acceptor.
    energy = 0.8 * np.cos(3 * torsions) if protein.is_saturated_carbon(parent) else -3 * np.cos(2 * torsions)
    others = [a for a in protein.tree.query_ball_point(at[carrier], 4.5) if a not in (hydrogen, carrier, parent)]
    distances = cdist(places, at[others])
    acceptor = np.array([accepts(protein, atom) for atom in others])
    energy += (30 * np.maximum(2.1 - distances[:, ~acceptor], 0) ** 2).sum(axis=1)
    energy -= 5 * np.clip(2.7 - distances[:, acceptor], 0, 0.8).sum(axis=1)
    weights = np.exp(energy.min() - energy)
    return places[random.choice(len(places), p=weights / weights.sum())]


def shake(protein: Protein, width: float, random: np.random.Generator) -> Protein:
    """Moves each heavy atom, with its hydrogens, by a normal step along each axis: a stand-in for thermal motion."""
    steps = random.normal(0, width, protein.positions.shape)
    carriers = [protein.bonded[atom][0] if element == "H" else atom for atom, element in enumerate(protein.elements)]
    return Protein(protein.atoms, protein.positions + steps[carriers])


def neutralise(protein: Protein, share: float, random: np.random.Generator) -> Protein:
    """Gives a proton to this share of the charged Asp and Glu side chains that have room for one."""
    atoms, at = list(protein.atoms), list(protein.positions)
    for residue in reversed(protein.residues):
        letter = {"ASP": "D", "GLU": "E"}.get(atoms[residue["CA"]].residue_name)
        if letter is None or not protein.formal_charges[residue[f"O{letter}2"]] or random.random() >= share:
            continue
        bare, carrier = residue[f"O{letter}1"], residue[f"O{letter}2"]
        axis = unit(at[carrier] - at[protein.bonded[carrier][0]])
        across = unit(np.cross(np.cross(axis, at[bare] - at[carrier]), axis))
        proton = at[carrier] + CAP_LENGTHS["O"] * (np.sin(BOND_ANGLES["O"]) * across - np.cos(BOND_ANGLES["O"]) * axis)
        if not any(protein.elements[other] == "H" for other in protein.tree.query_ball_point(proton, 2.0)):
            last = max(residue.values()) + 1
            atoms.insert(last, atoms[carrier]._replace(atom=f"H{letter}2"))
            at.insert(last, proton)
    return Protein(atoms, np.array(at))
