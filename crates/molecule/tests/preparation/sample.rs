use nmr_formats::{Source, read_structure};
use nmr_molecule::geometry::place;
use nmr_molecule::*;

/// A file's contents, in a form that is easy to change.
#[derive(Clone)]
pub struct Sample {
    pub atoms: Vec<(ListedAtom, DVec3)>,
    pub cell: Option<Cell>,
    pub origin: Origin,
    pub preparation: Preparation,
}

pub struct Prepared {
    pub protein: Protein,
    pub conformation: Conformation,
    pub frame: Frame,
}

pub fn is(atom: &ListedAtom, number: i32, name: &str) -> bool {
    atom.residue.number == number && atom.name == name
}

impl Sample {
    /// The heavy atoms of the protein alone.
    pub fn ubiquitin() -> Self {
        let structure = read_structure(&Source::Path("../../testdata/1ubi.pdb".into())).unwrap();
        let atoms = structure.listing.atoms.into_iter().zip(structure.frame.unwrap().positions).collect();
        let all = Self { atoms, cell: None, origin: Origin::Experiment, preparation: Preparation::default() };
        all.keep(|atom| atom.residue_name != "HOH")
    }

    pub fn keep(mut self, keep: impl Fn(&ListedAtom) -> bool) -> Self {
        self.atoms.retain(|atom| keep(&atom.0));
        self
    }

    pub fn edit(mut self, mut edit: impl FnMut(&mut ListedAtom, &mut DVec3)) -> Self {
        self.atoms.iter_mut().for_each(|(atom, position)| edit(atom, position));
        self
    }

    pub fn rename(self, number: i32, name: &str) -> Self {
        self.edit(|atom, _| {
            if atom.residue.number == number {
                atom.residue_name = name.into();
            }
        })
    }

    pub fn position(&self, number: i32, name: &str) -> DVec3 {
        self.atoms.iter().find(|atom| is(&atom.0, number, name)).unwrap().1
    }

    /// Appends an atom to the file, in an existing residue or a new one.
    pub fn add(mut self, number: i32, residue_name: &str, name: &str, position: DVec3) -> Self {
        let residue = ResidueId { number, ..self.atoms[0].0.residue.clone() };
        let atom = ListedAtom { name: name.into(), residue_name: residue_name.into(), residue, ..Default::default() };
        self.atoms.push((atom, position));
        self
    }

    /// Appends an atom at `length` from the last of three, trans to the first.
    pub fn attach(self, number: i32, residue_name: &str, name: &str, path: [&str; 3], length: f64) -> Self {
        let position = place(path.map(|name| self.position(number, name)), length, 2.0, std::f64::consts::PI);
        self.add(number, residue_name, name, position)
    }

    /// With a second chain, moved by `offset`.
    pub fn with_copy(mut self, chain: &str, offset: DVec3) -> Self {
        let copy =
            self.clone().edit(|atom, position| (atom.residue.chain, *position) = (chain.into(), *position + offset));
        self.atoms.extend(copy.atoms);
        self
    }

    /// With every hydrogen listed.
    pub fn with_hydrogens(mut self) -> Self {
        let Prepared { protein, conformation, .. } = self.prepare();
        for (atom, position) in protein.topology().atoms().iter().zip(conformation.positions) {
            let residue = &protein.topology().residues()[atom.residue];
            if atom.element == Element::H {
                self = self.add(residue.id.number, residue.kind.code(), &atom.name, position);
            }
        }
        self
    }

    pub fn try_prepare(&self) -> Result<Prepared, Error> {
        let (atoms, positions) = self.atoms.iter().cloned().unzip();
        let frame = Frame { positions, cell: self.cell };
        let protein = Protein::prepare(
            Listing { atoms, origin: self.origin, ..Listing::default() }.into(),
            &frame,
            &self.preparation,
        )?;
        Ok(Prepared { conformation: protein.conformation(&frame)?, protein, frame })
    }

    pub fn prepare(&self) -> Prepared {
        self.try_prepare().unwrap()
    }
}

impl Prepared {
    fn index(&self, number: i32) -> usize {
        self.protein.topology().residues().iter().position(|residue| residue.id.number == number).unwrap()
    }

    pub fn residue(&self, number: i32) -> &Residue {
        &self.protein.topology().residues()[self.index(number)]
    }

    pub fn atom(&self, number: i32, name: &str) -> Option<usize> {
        self.protein.topology().find(self.index(number), name)
    }

    pub fn position(&self, number: i32, name: &str) -> DVec3 {
        self.conformation.positions[self.atom(number, name).unwrap()]
    }

    pub fn flags(&self, number: i32, name: &str) -> String {
        self.conformation.flags[self.atom(number, name).unwrap()].to_string()
    }

    pub fn notes(&self) -> String {
        self.protein.notes().map(|note| format!("{note}\n")).collect()
    }

    /// The same atoms and bonds, in the same places apart from a translation.
    #[track_caller]
    pub fn assert_same(&self, other: &Self) {
        assert_eq!(self.protein.topology().atoms(), other.protein.topology().atoms());
        let [own, other] = [self, other].map(|prepared| &prepared.conformation.positions);
        let worst = own.iter().zip(other).map(|(a, b)| (a - own[0]).distance(b - other[0])).fold(0.0, f64::max);
        assert!(worst < 1e-6, "an atom is {worst} Å away");
    }
}
