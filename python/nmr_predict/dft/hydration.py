"""Places the waters that exposed polar groups bind. Lengths are in ångströms."""

from collections.abc import Iterator

import numpy as np

from .fragments import accepts, unit
from .free_atom import Array
from .protein import WATER, Atom, Protein

# From a proton to the oxygen that it bonds to.
HYDROGEN_BOND = 1.92
BOND, ANGLE = 0.957, np.radians(104.5)
# How near a water's oxygen may come to each element.
CLEARANCE = {"H": 2.1, "C": 3.1, "N": 2.7, "O": 2.6, "S": 3.2}


def _free_directions(protein: Protein) -> Iterator[tuple[int, Array, Array]]:
    """Each proton on N or O with its bond, and then each lone pair of a carbonyl, with a normal to the group."""
    at = protein.positions
    for elements in ("H", "O"):
        for atom, element in enumerate(protein.elements):
            if element != elements or len(protein.bonded[atom]) != 1:
                continue
            [stem] = protein.bonded[atom]
            flank = next(other for other in protein.bonded[stem] if other != atom)
            axis = unit(at[atom] - at[stem])
            normal = unit(np.cross(axis, at[flank] - at[stem]))
            if element == "H" and protein.elements[stem] in "NO":
                yield atom, axis, normal
            elif element == "O":
                yield from ((atom, unit(axis + 1.3 * side * np.cross(normal, axis)), normal) for side in (1, -1))


def hydrated(protein: Protein) -> Protein:
    """The protein, and after it a water in each place where one can bond to it and has room."""
    at, waters = protein.positions, list[list[Array]]()
    for atom, direction, normal in _free_directions(protein):
        is_donor = protein.elements[atom] == "H"
        oxygen = at[atom] + (HYDROGEN_BOND if is_donor else HYDROGEN_BOND + BOND) * direction
        near = (other for other in protein.tree.query_ball_point(oxygen, max(CLEARANCE.values())) if other != atom)
        partners = (other for other in protein.tree.query_ball_point(at[atom], 2.3) if accepts(protein, other))
        if (
            any(np.linalg.norm(at[other] - oxygen) < CLEARANCE[protein.elements[other]] for other in near)
            or any(np.linalg.norm(water[0] - oxygen) < CLEARANCE["O"] for water in waters)
            or (is_donor and any(unit(at[other] - at[atom]) @ direction > 0.5 for other in partners))
        ):
            continue
        # A water turns both of its protons from a donor, and one to an acceptor.
        angles = [ANGLE / 2, -ANGLE / 2] if is_donor else [np.pi, np.pi - ANGLE]
        waters.append([oxygen, *(oxygen + BOND * (np.cos(a) * direction + np.sin(a) * normal) for a in angles)])
    atoms = [Atom("", str(number), "", WATER, name) for number in range(len(waters)) for name in ("O", "H1", "H2")]
    return Protein(protein.atoms + atoms, np.vstack([at, np.reshape(waters, (-1, 3))]))
