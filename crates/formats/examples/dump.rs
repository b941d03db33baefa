//! Prints what is read from a file, for the checks against other readers.
//!
//! `dump structure FILE` (`-` for standard input) or `dump trajectory FILE`. Each line is a keyword and its fields,
//! separated by tabs.

use std::error::Error;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;

use nmr_formats::{Source, Trajectory, Truncation, read_structure};
use nmr_molecule::{Frame, Listing};

fn main() -> ExitCode {
    let Err(error) = run(&mut BufWriter::new(io::stdout().lock())) else { return ExitCode::SUCCESS };
    _ = writeln!(io::stderr(), "{error}");
    ExitCode::FAILURE
}

fn run(out: &mut impl Write) -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["structure", "-"] => dump_structure(out, &Source::Stdin)?,
        ["structure", path] => dump_structure(out, &Source::Path(path.into()))?,
        ["trajectory", path] => dump_trajectory(out, Path::new(path))?,
        _ => return Err("usage: dump structure|trajectory FILE".into()),
    }
    Ok(out.flush()?)
}

fn dump_structure(out: &mut impl Write, source: &Source) -> Result<(), Box<dyn Error>> {
    let mut structure = read_structure(source)?;
    write_listing(out, &structure.listing)?;
    structure.frame.iter().try_for_each(|frame| write_frame(out, frame))?;
    for model in &mut structure.later_models {
        let model = model?;
        model.listing.iter().try_for_each(|listing| write_listing(out, listing))?;
        write_frame(out, &model.frame)?;
    }
    Ok(write_cut(out, structure.later_models.truncation())?)
}

fn dump_trajectory(out: &mut impl Write, path: &Path) -> Result<(), Box<dyn Error>> {
    let mut trajectory = Trajectory::open(path)?;
    while let Some(frame) = trajectory.next_frame()? {
        write_frame(out, &frame)?;
    }
    Ok(write_cut(out, trajectory.truncation())?)
}

fn write_listing(out: &mut impl Write, listing: &Listing) -> io::Result<()> {
    let letter = |code: Option<char>| code.map(String::from).unwrap_or_default();
    writeln!(out, "listing\t{:?}", listing.origin)?;
    for atom in &listing.atoms {
        let id = &atom.residue;
        let [occupancy, b_factor] = [atom.occupancy, atom.b_factor].map(|value| value.unwrap_or(f32::NAN));
        write!(out, "atom\t{}\t{}\t{}\t{}\t{}\t", atom.name, atom.residue_name, id.chain, id.segment, id.number)?;
        writeln!(
            out,
            "{}\t{}\t{}\t{occupancy}\t{b_factor}",
            letter(id.insertion),
            letter(atom.conformer),
            atom.element
        )?;
    }
    listing.bonds.iter().flatten().try_for_each(|[first, second]| writeln!(out, "bond\t{first}\t{second}"))
}

fn write_frame(out: &mut impl Write, frame: &Frame) -> io::Result<()> {
    write!(out, "frame")?;
    frame.positions.iter().try_for_each(|point| write!(out, "\t{}\t{}\t{}", point.x, point.y, point.z))?;
    write!(out, "\ncell")?;
    let mut edges = frame.cell.iter().flat_map(|cell| cell.vectors());
    edges.try_for_each(|edge| write!(out, "\t{}\t{}\t{}", edge.x, edge.y, edge.z))?;
    writeln!(out)
}

fn write_cut(out: &mut impl Write, cut: Option<&Truncation>) -> io::Result<()> {
    cut.map_or(Ok(()), |cut| writeln!(out, "cut\t{cut}"))
}
