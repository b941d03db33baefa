//! Telling a file's format from its first bytes.

use crate::{Cause, field, pdb};

const NETCDF_4: &str = "NetCDF-4 and other HDF5 files are not read; convert an Amber trajectory with \
                        `nccopy -k 64-bit-offset IN.nc OUT.nc`, and others to XTC or DCD";
const CDF_5: &str = "NetCDF with 64-bit data is not read; convert it with `nccopy -k 64-bit-offset IN.nc OUT.nc`";
const OTHER_PACKING: &str =
    "the file is packed with xz, zstd or zip, and only gzip and bzip2 are read; unpack it first";
const TPR: &str = "a GROMACS run input (TPR) is not read; convert it with `gmx editconf -f IN.tpr -o OUT.gro`";
const AMBER_TEXT: &str = "Amber's text coordinates (mdcrd, rst7, inpcrd) are not read; convert them with \
                          `cpptraj -p TOPOLOGY -y IN -x OUT.nc`";
const CHARMM_CARD: &str = "CHARMM's card coordinates (CRD) are not read; convert them with \
                           `python -c \"import MDAnalysis as m; m.Universe('IN.crd').atoms.write('OUT.pdb')\"`";
const GROMOS: &str = "GROMOS coordinates (G96, TRC) are not read; the Python package takes a trajectory from MDAnalysis, \
                      and `gmx editconf -f IN.g96 -o OUT.gro` converts a structure";
const MOL2: &str = "MOL2 is not read; convert it with `obabel IN.mol2 -O OUT.pdb`";

/// The formats that are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// The PDB format, with its variants PQR and PDBQT.
    Pdb,
    /// PDBx/mmCIF.
    Mmcif,
    /// GROMACS coordinates.
    Gro,
    /// A CHARMM, NAMD or X-PLOR topology.
    Psf,
    /// An Amber topology.
    Prmtop,
    /// A compressed GROMACS trajectory.
    Xtc,
    /// A full-precision GROMACS trajectory.
    Trr,
    /// A CHARMM, NAMD or OpenMM trajectory.
    Dcd,
    /// An Amber trajectory.
    Netcdf,
}

impl Format {
    /// The format of a file that starts with `head`, once unpacked. The readers look at 64 KiB.
    /// # Errors
    /// Names the format if it is one that is not read.
    pub fn of(head: &[u8]) -> Result<Self, Cause> {
        if head.trim_ascii().is_empty() {
            return Err(Cause::Empty);
        }
        if let Some(format) = Self::of_binary(head)? {
            return Ok(format);
        }
        match (Self::of_text(head), unread_text(head)) {
            // The title of such a file may look like a PDB record.
            (None | Some(Self::Pdb), Some(remedy)) => Err(Cause::Unsupported(remedy)),
            (format, _) => format.ok_or(Cause::UnknownFormat),
        }
    }

    /// The trajectory format whose magic number starts `head`.
    pub(crate) fn of_binary(head: &[u8]) -> Result<Option<Self>, Cause> {
        match head {
            // 1995, 2023 and 1993 as XDR integers.
            [0, 0, 0x07, 0xcb | 0xe7, ..] => Ok(Some(Self::Xtc)),
            [0, 0, 0x07, 0xc9, ..] => Ok(Some(Self::Trr)),
            // The length of the first Fortran record, in either byte order.
            [84, 0, 0, 0, ..] | [0, 0, 0, 84, ..] | [0, 0, 0, 0, 0, 0, 0, 84, ..] => Ok(Some(Self::Dcd)),
            [b'C', b'D', b'F', 1 | 2, ..] => Ok(Some(Self::Netcdf)),
            [b'C', b'D', b'F', 5, ..] => Err(Cause::Unsupported(CDF_5)),
            [0x89, b'H', b'D', b'F', ..] => Err(Cause::Unsupported(NETCDF_4)),
            // An XDR string that names the version.
            [0, 0, 0, _, 0, 0, 0, _, b'V', b'E', b'R', b'S', b'I', b'O', b'N', ..] => Err(Cause::Unsupported(TPR)),
            [0xfd, b'7', b'z', b'X', ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] | [b'P', b'K', 3, 4, ..] => {
                Err(Cause::Unsupported(OTHER_PACKING))
            }
            _ => Ok(None),
        }
    }

    fn of_text(head: &[u8]) -> Option<Self> {
        let lines = || head.split(|&byte| byte == b'\n');
        // GRO comes first, since its title may be anything.
        if is_gro(lines()) {
            return Some(Self::Gro);
        }
        let first = lines().map(<[u8]>::trim_ascii).find(|line| !line.is_empty() && !line.starts_with(b"#"))?;
        // Scripts that edit an mmCIF file tend to lose its data_ line.
        if field::columns(first, 0..5).eq_ignore_ascii_case(b"data_") || first == b"loop_" || first.starts_with(b"_") {
            Some(Self::Mmcif)
        } else if first.starts_with(b"PSF") {
            Some(Self::Psf)
        } else if first.starts_with(b"%VERSION") || first.starts_with(b"%FLAG") {
            Some(Self::Prmtop)
        } else {
            lines().any(pdb::is_record).then_some(Self::Pdb)
        }
    }
}

/// What to do with a text format that is known but not read.
fn unread_text(head: &[u8]) -> Option<&'static str> {
    let lines = || head.split(|&byte| byte == b'\n');
    let is_numbers = |line: &[u8]| {
        line.contains(&b'.') && line.iter().all(|byte| byte.is_ascii_digit() || b" .-+eE\r".contains(byte))
    };
    if lines().any(|line| line.starts_with(b"ATOM  ")) {
        None
    } else if lines().any(|line| matches!(line.trim_ascii(), b"POSITION" | b"POSITIONRED")) {
        Some(GROMOS)
    } else if lines().nth(2).is_some_and(is_numbers) {
        Some(AMBER_TEXT)
    } else if lines().any(|line| line.starts_with(b"@<TRIPOS>")) {
        Some(MOL2)
    } else {
        head.starts_with(b"*").then_some(CHARMM_CARD)
    }
}

/// A title, a count alone, and a residue number. In XYZ and Amber restart files the third line starts otherwise.
fn is_gro<'a>(mut lines: impl Iterator<Item = &'a [u8]>) -> bool {
    let mut starts_with_integer = |skipped, width| {
        lines.nth(skipped).and_then(|line| field::parse::<i64>(field::columns(line, 0..width))).is_some()
    };
    starts_with_integer(1, usize::MAX) && starts_with_integer(0, 5)
}

impl Format {
    /// The name that messages use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pdb => "PDB",
            Self::Mmcif => "mmCIF",
            Self::Gro => "GRO",
            Self::Psf => "PSF",
            Self::Prmtop => "Amber prmtop",
            Self::Xtc => "XTC",
            Self::Trr => "TRR",
            Self::Dcd => "DCD",
            Self::Netcdf => "Amber NetCDF",
        }
    }
}
