//! The categories that define an mmCIF file's assemblies.

use std::collections::HashMap;

use nmr_molecule::DAffine3;

use crate::assemblies::{Generator, MOST_OPERATORS, set_row};

const GENERATOR_ITEMS: [&str; 3] = ["assembly_id", "oper_expression", "asym_id_list"];
#[rustfmt::skip]
const OPERATOR_ITEMS: [&str; 13] = [
    "id", "matrix[1][1]", "matrix[1][2]", "matrix[1][3]", "vector[1]", "matrix[2][1]", "matrix[2][2]", "matrix[2][3]",
    "vector[2]", "matrix[3][1]", "matrix[3][2]", "matrix[3][3]", "vector[3]",
];

/// The values of each of those items.
#[derive(Default)]
pub(super) struct Assemblies([Vec<String>; 16]);

impl Assemblies {
    /// The number of an item that it reads.
    pub fn column(category: &str, item: &str) -> Option<usize> {
        match category {
            "_pdbx_struct_assembly_gen" => GENERATOR_ITEMS.iter().position(|&own| own == item),
            "_pdbx_struct_oper_list" => Some(3 + OPERATOR_ITEMS.iter().position(|&own| own == item)?),
            _ => None,
        }
    }

    pub fn note(&mut self, column: usize, value: &[u8]) {
        if self.0[column].len() < MOST_OPERATORS {
            self.0[column].push(String::from_utf8_lossy(value).into());
        }
    }

    /// None are read if a column lacks a value.
    pub fn generators(&self) -> Vec<Generator> {
        let [names, expressions, chains, ids, numbers @ ..] = &self.0;
        if [expressions.len(), chains.len()] != [names.len(); 2] || numbers.iter().any(|own| own.len() != ids.len()) {
            return Vec::new();
        }
        let operator = |index: usize| {
            let mut operator = DAffine3::NAN;
            for (row, columns) in numbers.as_chunks::<4>().0.iter().enumerate() {
                set_row(&mut operator, row, columns.each_ref().map(|column| column[index].parse().ok()));
            }
            (ids[index].as_str(), operator)
        };
        let (known, mut room) = ((0..ids.len()).map(operator).collect(), MOST_OPERATORS);
        let generator = |row: usize| {
            let operators = expand(&expressions[row], &known, room).unwrap_or(vec![DAffine3::NAN]);
            room = room.saturating_sub(operators.len());
            let mut generator = Generator { operators, ..Generator::new(names[row].as_str().into()) };
            generator.add_chains(&chains[row]);
            generator
        };
        (0..names.len()).map(generator).collect()
    }
}

/// The operators of an expression such as `1,2` or `(X0)(1-60)`, if it has at most `most`. The last factor acts first.
fn expand(expression: &str, known: &HashMap<&str, DAffine3>, most: usize) -> Option<Vec<DAffine3>> {
    let mut products = vec![DAffine3::IDENTITY];
    for factor in expression.split(['(', ')']).filter(|factor| !factor.trim().is_empty()) {
        let mut operators = Vec::new();
        for term in factor.split(',').map(str::trim) {
            let names: Box<dyn Iterator<Item = String>> = match term.split_once('-') {
                Some((first, last)) => {
                    Box::new((first.parse::<u32>().ok()?..=last.parse().ok()?).map(|k| k.to_string()))
                }
                None => Box::new([term.into()].into_iter()),
            };
            for name in names {
                operators.push(*known.get(name.as_str()).filter(|_| (operators.len() + 1) * products.len() <= most)?);
            }
        }
        products = products.iter().flat_map(|&left| operators.iter().map(move |&right| left * right)).collect();
    }
    Some(products)
}
