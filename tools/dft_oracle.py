"""Writes the reference tensors that the DFT tool is tested against: python tools/dft_oracle.py > testdata/formamide.csv

It shares no code with the tool. Where that sums currents on a grid, this takes PySCF's analytic integrals over
gauge-including orbitals. Only the exchange-correlation potential needs a grid.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyscf import dft, gto
from pyscf.data.nist import ALPHA
from pyscf.scf import jk

Array = NDArray[np.float64]
FORMAMIDE = [
    ("C", (0, 0, 0)),
    ("O", (1.22, 0, 0)),
    ("N", (-0.77, 1.11, 0)),
    ("H", (-0.6, -0.93, 0)),
    ("H", (-0.33, 2.02, 0)),
    ("H", (-1.78, 1.05, 0)),
]


def exchange_correlation_response(solved: Any) -> Array:
    """The derivative of the exchange-correlation matrix by the field, which comes from the orbitals' phases alone."""
    molecule, points, weights = solved.mol, solved.grids.coords, solved.grids.weights
    orbitals = dft.numint.eval_ao(molecule, points, deriv=1)
    density = dft.numint.eval_rho(molecule, orbitals, solved.make_rdm1(), xctype="GGA")
    by_density, by_gradient = dft.libxc.eval_xc(solved.xc, density)[1][:2]
    flux = 2 * weights * by_gradient * density[1:]
    half = 0.5 * (weights * by_density)[:, None] * orbitals[0] + np.einsum("kg,kgm->gm", flux, orbitals[1:])
    # The matrix of the potential for each product of two orbitals and one coordinate.
    moments = np.array(
        [orbitals[0].T @ (points[:, [k]] * half + 0.5 * flux[k, :, None] * orbitals[0]) for k in range(3)]
    )
    moments += moments.transpose(0, 2, 1)
    centres = molecule.atom_coords()[[label[0] for label in molecule.ao_labels(fmt=False)]]
    return np.asarray(0.5 * np.cross((centres[:, None] - centres).transpose(2, 0, 1), moments, axis=0), dtype=float)


def tensors(molecule: Any) -> Array:
    """The symmetric PBE shielding tensor of each nucleus, in ppm."""
    solved = dft.RKS(molecule, xc="PBE")
    solved.grids.level = 4
    solved.run()
    density, orbitals, energies = solved.make_rdm1(), solved.mo_coeff, solved.mo_energy
    occupied = solved.mo_occ > 0
    coulomb = jk.get_jk(molecule, density, "ijkl,lk->ij", intor="int2e_ig1", comp=3, aosym="a4ij")
    fock = -0.5 * molecule.intor("int1e_giao_irjxp") - molecule.intor("int1e_ignuc") - molecule.intor("int1e_igkin")
    fock += exchange_correlation_response(solved) - coulomb
    fock, overlap = (orbitals.T @ own @ orbitals[:, occupied] for own in (fock, -molecule.intor("int1e_igovlp")))
    # With no exact exchange the orbitals are not coupled, and the response is one sum over states.
    mixing = -0.5 * overlap
    gaps = energies[~occupied, None] - energies[occupied]
    mixing[:, ~occupied] = (overlap * energies[occupied] - fock)[:, ~occupied] / gaps
    response = 2 * orbitals @ mixing @ orbitals[:, occupied].T

    def at(nucleus: int) -> Array:
        with molecule.with_rinv_origin(molecule.atom_coord(nucleus)):
            plain, phase = (
                np.einsum("xij,ij->x", molecule.intor(name), density).reshape(3, 3)
                for name in ("int1e_giao_a11part", "int1e_a01gp")
            )
            paramagnetic = 2 * np.einsum("xji,yij->xy", response, molecule.intor("int1e_prinvxp"))
        total = plain - np.trace(plain) * np.eye(3) + phase + paramagnetic
        return np.asarray(1e6 * ALPHA**2 * (total + total.T) / 2)

    return np.array([at(nucleus) for nucleus in range(molecule.natm)])


if __name__ == "__main__":
    print("basis,element,x,y,z,sigma11,sigma22,sigma33")
    for basis in ("def2-SVP", "pcSseg-1"):
        values = np.linalg.eigvalsh(tensors(gto.M(atom=FORMAMIDE, basis=basis, verbose=0)))
        for (element, position), principal in zip(FORMAMIDE, values, strict=True):
            print(basis, element, *position, *principal.round(2), sep=",")
