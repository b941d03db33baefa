//! REMARK 350, which defines a PDB file's assemblies.

use nmr_molecule::DAffine3;

use crate::assemblies::{Generator, MOST_OPERATORS, set_row};

#[derive(Default)]
pub(super) struct Assemblies {
    pub generators: Vec<Generator>,
    /// The lines that have been read.
    lines: usize,
}

impl Assemblies {
    /// Reads the text of one line, which follows its number.
    pub fn note(&mut self, text: &str) {
        self.lines += 1;
        if self.lines > 3 * MOST_OPERATORS {
            return self.generators.clear();
        } else if let Some(name) = text.strip_prefix("BIOMOLECULE:") {
            return self.generators.push(Generator::new(name.trim().into()));
        }
        let Some(last) = self.generators.last_mut() else { return };
        if let Some((_, chains)) = text.split_once("CHAINS:") {
            if last.operators.is_empty() {
                return last.add_chains(chains);
            }
            let mut next = Generator::new(last.assembly.clone());
            next.add_chains(chains);
            self.generators.push(next);
        } else if let Some(row) = ["BIOMT1", "BIOMT2", "BIOMT3"].iter().position(|name| text.starts_with(name)) {
            last.operators.extend((row == 0).then_some(DAffine3::NAN));
            // A negative number may touch the one before it.
            let spaced = text.replace('-', " -");
            let mut numbers = spaced.split_whitespace().skip(2).map(|word| word.parse().ok());
            let values = std::array::from_fn(|_| numbers.next().flatten());
            last.operators.last_mut().into_iter().for_each(|operator| set_row(operator, row, values));
        }
    }
}
