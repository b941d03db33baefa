//! The assemblies that a header defines, in terms of a model's records.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use nmr_molecule::{Assembly, AssemblyCopy, DAffine3, DVec3, SmolStr};

/// The most operators that are read from a header. An icosahedral virus has 60.
pub(crate) const MOST_OPERATORS: usize = 10_000;

/// Some chains of an assembly, and the operators that each make a copy of them.
pub(crate) struct Generator {
    pub assembly: SmolStr,
    pub chains: HashSet<SmolStr>,
    /// One that could not be read is [`DAffine3::NAN`].
    pub operators: Vec<DAffine3>,
}

impl Generator {
    pub fn new(assembly: SmolStr) -> Self {
        Self { assembly, chains: HashSet::new(), operators: Vec::new() }
    }

    /// Adds the chains of a list with commas.
    pub fn add_chains(&mut self, list: &str) {
        self.chains.extend(list.split([',', ' ', '\n']).filter(|name| !name.is_empty()).map(Into::into));
    }
}

/// Sets a row of an operator: three numbers of its rotation, and one of its translation.
pub(crate) fn set_row(operator: &mut DAffine3, row: usize, values: [Option<f64>; 4]) {
    let mut columns = operator.to_cols_array_2d();
    columns.iter_mut().zip(values).for_each(|(column, value)| column[row] = value.unwrap_or(f64::NAN));
    *operator = DAffine3::from_cols_array_2d(&columns);
}

/// The assemblies whose operators are all rotations. `chains` has the chain of each record, as the generators name it.
pub(crate) fn resolve<'a>(generators: &[Generator], chains: impl Iterator<Item = &'a SmolStr>) -> Vec<Assembly> {
    let mut runs: Vec<(&SmolStr, Range<usize>)> = Vec::new();
    for (record, chain) in chains.enumerate().take_while(|_| !generators.is_empty()) {
        match runs.last_mut() {
            Some((last, run)) if *last == chain => run.end += 1,
            _ => runs.push((chain, record..record + 1)),
        }
    }
    let is_rigid = |DAffine3 { matrix3, translation }: &DAffine3| {
        let is_orthogonal = (*matrix3 * matrix3.transpose()).abs_diff_eq(DAffine3::IDENTITY.matrix3, 0.01);
        is_orthogonal && matrix3.determinant() > 0.0 && translation.abs().cmplt(DVec3::splat(1e6)).all()
    };
    let copies = |Generator { chains, operators, .. }: &Generator| {
        let records: Arc<[_]> = runs.iter().filter(|run| chains.contains(run.0)).map(|run| run.1.clone()).collect();
        let operators = operators.iter().filter(|_| !records.is_empty());
        operators.map(|&operator| AssemblyCopy { records: records.clone(), operator }).collect::<Vec<_>>()
    };
    let assembly =
        |own: &[Generator]| Assembly { name: own[0].assembly.clone(), copies: own.iter().flat_map(copies).collect() };
    let all = generators.chunk_by(|a, b| a.assembly == b.assembly).map(assembly);
    all.filter(|own| !own.copies.is_empty() && own.copies.iter().all(|copy| is_rigid(&copy.operator))).collect()
}
