"""Write the small files beside this script: one made-up system in every format, mostly by other projects' writers.

The system has 12 atoms and 3 frames. `positions` and `box` are repeated in crates/formats/tests/common/mod.rs.
"""

import gzip
import struct
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

import gemmi
import MDAnalysis
import numpy as np
from MDAnalysis.lib.mdamath import triclinic_vectors
from scipy.io import netcdf_file

HERE = Path(__file__).parent
RESIDUES = {"GLY": ["N", "CA", "C", "O"], "ALA": ["N", "CA", "C", "O", "CB"], "HOH": ["O", "H1", "H2"]}
ATOMS = [(number, residue, name) for number, (residue, names) in enumerate(RESIDUES.items(), 1) for name in names]
BONDS = [(0, 1), (1, 2), (2, 3), (2, 4), (4, 5), (5, 6), (6, 7), (5, 8), (9, 10), (9, 11)]
FRAMES = range(3)


def positions(frame: int) -> np.ndarray:
    """In Å. The first atom never moves, and the others lie in clusters, which XTC packs as runs."""
    return np.array([[0.9 * k - 4, 20 + 0.5 * (k % 3) - frame * (k > 0), 5 + 7 * (k // 4)] for k in range(len(ATOMS))])


def box(frame: int) -> list[float]:
    return [30 + frame, 40, 50, 80, 85, 70]


def universe() -> MDAnalysis.Universe:
    system = MDAnalysis.Universe.empty(len(ATOMS), 3, atom_resindex=[atom[0] - 1 for atom in ATOMS], trajectory=True)
    system.add_TopologyAttr("names", [name for _, _, name in ATOMS])
    system.add_TopologyAttr("elements", [name[0] for _, _, name in ATOMS])
    system.add_TopologyAttr("chainIDs", ["A"] * len(ATOMS))
    system.add_TopologyAttr("resnames", list(RESIDUES))
    system.add_TopologyAttr("resids", [1, 2, 3])
    return system


def write_with_mdanalysis(name: str, frames: Iterable[int] = FRAMES, water_shift: float = 0, **options: object) -> None:
    system = universe()
    with MDAnalysis.Writer(str(HERE / name), len(ATOMS), **options) as writer:
        for frame in frames:
            system.atoms.positions, system.dimensions = positions(frame), box(frame)
            system.atoms[9:].translate([water_shift] * 3)
            writer.write(system.atoms)


def write_gro() -> None:
    parts = []
    for frame in FRAMES:
        write_with_mdanalysis("tiny.gro", [frame])
        parts.append((HERE / "tiny.gro").read_text())
    (HERE / "tiny.gro").write_text("".join(parts))


def write_mmcif() -> None:
    """mmCIF has one cell for all models: here the first frame's."""
    structure = gemmi.read_structure(str(HERE / "tiny.pdb"))
    structure.cell = gemmi.UnitCell(*box(0))
    structure.setup_entities()
    structure.info["_struct.title"] = "A made-up system,\nwith a text field"
    structure.make_mmcif_document().write_file(str(HERE / "tiny.cif"))


def write_psf() -> None:
    lines = ["PSF EXT XPLOR", "", f"{1:10} !NTITLE", "* a made-up system", "", f"{len(ATOMS):10} !NATOM"]
    for serial, (number, residue, name) in enumerate(ATOMS, 1):
        lines.append(f"{serial:10} PROA     {number:<8} {residue:8} {name:8} {name[0]:6} {0:10.6f} {12:13.4f} {0:11}")
    lines += ["", f"{len(BONDS):10} !NBOND: bonds", *rows([end + 1 for bond in BONDS for end in bond], "{:10}", 8)]
    (HERE / "tiny.psf").write_text("\n".join([*lines, "", f"{0:10} !NTHETA: angles", ""]))


def rows(values: Sequence[object], layout: str, per_line: int) -> list[str]:
    return ["".join(map(layout.format, values[k : k + per_line])) for k in range(0, len(values), per_line)]


def write_prmtop() -> None:
    heavy, hydrogen = ([value for a, b in bonds for value in (3 * a, 3 * b, 1)] for bonds in (BONDS[:8], BONDS[8:]))
    sections: dict[str, Sequence[object]] = {
        "POINTERS": [len(ATOMS), 1, 2, 8, *[0] * 7, len(RESIDUES), 8, *[0] * 18],
        "ATOM_NAME": [name for _, _, name in ATOMS],
        "ATOMIC_NUMBER": [gemmi.Element(name[0]).atomic_number for _, _, name in ATOMS],
        "RESIDUE_LABEL": list(RESIDUES),
        "RESIDUE_POINTER": [1, 5, 10],
        "RESIDUE_NUMBER": [1, 2, 3],
        "RESIDUE_CHAINID": ["A", "A", "*"],
        "BONDS_INC_HYDROGEN": hydrogen,
        "BONDS_WITHOUT_HYDROGEN": heavy,
    }
    lines = ["%VERSION  VERSION_STAMP = V0001.000"]
    for flag, values in sections.items():
        fortran, layout, per_line = ("20a4", "{:4}", 20) if isinstance(values[0], str) else ("10I8", "{:8}", 10)
        lines += [f"%FLAG {flag}", f"%FORMAT({fortran})", *rows(values, layout, per_line)]
    (HERE / "tiny.prmtop").write_text("\n".join([*lines, ""]))


def write_double_trr() -> None:
    """Double precision, with a frame of velocities alone before each frame of positions and forces."""
    data = b""
    for frame in FRAMES:
        edges = (triclinic_vectors(box(frame), np.float64) / 10).astype(">f8").tobytes()
        block = (positions(frame) / 10).astype(">f8").tobytes()
        zeros = bytes(len(block))
        for x, v, f in [(b"", zeros, b""), (block, b"", zeros)]:
            sizes = [0, 0, len(edges), 0, 0, 0, 0, len(x), len(v), len(f), len(ATOMS), frame, 0]
            data += struct.pack(">3i12s13i2d", 1993, 13, 12, b"GMX_trn_file", *sizes, frame, 0) + edges + x + v + f
    (HERE / "double.trr").write_bytes(data)


def write_fixed_dcd() -> None:
    """Big-endian, with 8-byte record markers, angles in degrees, the first atom fixed and a wrong frame count."""
    controls = [500, *[0] * 7, 1, 0, 1, *[0] * 8, 24]
    records = [struct.pack(">4s20i", b"CORD", *controls), struct.pack(">i80s", 1, b"title")]
    records += [struct.pack(">i", len(ATOMS)), np.arange(2, len(ATOMS) + 1, dtype=">i4").tobytes()]
    for frame in FRAMES:
        a, b, c, alpha, beta, gamma = box(frame)
        records.append(struct.pack(">6d", a, gamma, b, beta, alpha, c))
        records += [axis.astype(">f4").tobytes() for axis in positions(frame)[frame > 0 :].T]
    marked = (struct.pack(f">q{len(record)}sq", len(record), record, len(record)) for record in records)
    (HERE / "fixed.dcd").write_bytes(b"".join(marked))


def write_scaled_netcdf() -> None:
    """The classic format, in double precision, with a scale factor."""
    with netcdf_file(HERE / "scaled.nc", "w", version=1) as file:
        for name, length in [("frame", None), ("atom", len(ATOMS)), ("spatial", 3)]:
            file.createDimension(name, length)
        coordinates = file.createVariable("coordinates", "d", ("frame", "atom", "spatial"))
        coordinates.scale_factor = 0.5
        lengths, angles = (file.createVariable(f"cell_{n}", "d", ("frame", "spatial")) for n in ("lengths", "angles"))
        for frame in FRAMES:
            coordinates[frame], lengths[frame], angles[frame] = 2 * positions(frame), box(frame)[:3], box(frame)[3:]


def main() -> None:
    warnings.simplefilter("ignore")
    write_with_mdanalysis("tiny.pdb", multiframe=True)
    (HERE / "tiny.pdb.gz").write_bytes(gzip.compress((HERE / "tiny.pdb").read_bytes(), mtime=0))
    for name in ["tiny.xtc", "tiny.trr", "tiny.dcd", "tiny.nc"]:
        write_with_mdanalysis(name)
    # With the water this far off, XTC needs over 64 bits for a point, and then a number for each axis.
    write_with_mdanalysis("large.xtc", water_shift=5e4)
    write_with_mdanalysis("wide.xtc", water_shift=2e5)
    for write in [write_gro, write_mmcif, write_psf, write_prmtop, write_double_trr, write_fixed_dcd]:
        write()
    write_scaled_netcdf()


if __name__ == "__main__":
    main()
