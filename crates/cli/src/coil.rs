//! `nmr coil`.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use nmr_predict::{AtomSelection, Input, Options, Prediction, ResidueSelection, Sequences, Source};

use crate::conditions::Conditions;
use crate::destinations::{Destinations, replace};
use crate::job::REPORT_ENDINGS;
use crate::layout::{Layout, endings, page};
use crate::sources::{STANDARD_STREAM, source};
use crate::terminal::tell;

pub const EXAMPLES: &str = "Examples:
  nmr coil --sequence MDVFMKGLSKAKEGVVAAAEK --ph 6.5 --temperature 283
  nmr coil protein.fasta -o coil.nef --report coil.html
  nmr coil 1ubi.pdb --atoms backbone";
/// What messages call a sequence that was typed.
pub const TYPED: &str = "the sequence";

#[derive(clap::Args)]
pub struct Arguments {
    /// A FASTA file or a structure
    #[arg(value_name = "FILE", required_unless_present = "sequence", conflicts_with = "sequence")]
    file: Option<PathBuf>,
    /// The one-letter codes, with X for a residue that is not known
    #[arg(long, value_name = "SEQ")]
    sequence: Option<String>,
    #[command(flatten)]
    conditions: Conditions,
    /// Predict only these atoms: backbone, methyl, ilv, aromatic, or names such as H,N or CA,HB* [default: all]
    #[arg(long, value_name = "NAME,...")]
    atoms: Option<AtomSelection>,
    /// Predict only these residues, by number and type, such as 10-20,35,GLY [default: all]
    #[arg(long, value_name = "RANGE,...", allow_hyphen_values = true)]
    residues: Option<ResidueSelection>,
    /// Print only these chains; those of a FASTA file are A, B and so on
    #[arg(long, value_name = "ID,...", value_delimiter = ',')]
    chain: Vec<String>,
    /// Write the table here, in the format that the name's ending asks for [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    layout: Layout,
    /// Also write a page with the HSQC and the table
    #[arg(long, value_name = "OUT.html")]
    report: Option<PathBuf>,
}

pub fn run(
    Arguments { file, sequence, conditions, atoms, residues, chain, output, layout, report }: &Arguments,
) -> Result<()> {
    let output = output.as_deref().filter(|&path| path != Path::new(STANDARD_STREAM));
    let (format, input) = (layout.format(output)?, source(file.as_deref().unwrap_or(TYPED.as_ref())));
    let mut destinations = Destinations::new(file);
    for (path, endings) in [(output, &endings()[..]), (report.as_deref(), REPORT_ENDINGS)] {
        path.map(|path| destinations.claim(path, endings, &input)).transpose()?;
    }
    let (chains, atoms) = (chain.iter().map(|id| id.trim().into()).collect(), atoms.clone().unwrap_or_default());
    let (name, options) = (
        input.to_string(),
        Options {
            sample: conditions.sample(),
            chains,
            atoms,
            residues: residues.clone().unwrap_or_default(),
            ..Options::default()
        },
    );
    let prediction = match sequences(sequence.as_deref(), &input)? {
        Some(sequences) => Prediction::coil(&name, &sequences, &options)?,
        None => Prediction::coil_of_structure(&Input::structure(input), &options)?,
    };
    prediction.warnings().iter().for_each(|warning| tell(format_args!("{name}: {warning}")));
    if let Some(path) = report {
        replace(path, |file| file.write_all(page(&name, &prediction).as_bytes()))?;
    }
    match output {
        Some(path) => replace(path, |file| format.write(&prediction, layout.secondary, file)),
        None => Ok(format.write(&prediction, layout.secondary, io::stdout().lock())?),
    }
}

/// The sequences that were typed, or else those of a file that holds only sequences.
pub fn sequences(typed: Option<&str>, file: &Source) -> Result<Option<Sequences>> {
    Ok(typed.map_or_else(|| Sequences::read(file), |text| Sequences::parse(TYPED, text).map(Some))?)
}
