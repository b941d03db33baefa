use std::fs;
use std::process::{Command, Output};

use tempfile::TempDir;

const UBIQUITIN: &str = include_str!("../../../../testdata/1ubi.pdb");
pub const SHIFTS: &str = include_str!("../../../../testdata/ubiquitin_shifts.csv");

/// A folder to run in, with `a.pdb`, the first 17 residues of ubiquitin.
pub struct Desk(pub TempDir);

pub fn residues(range: std::ops::RangeInclusive<i32>) -> String {
    let wanted = |line: &&str| line.starts_with("ATOM") && range.contains(&line[22..26].trim().parse().unwrap());
    UBIQUITIN.lines().filter(wanted).map(|line| format!("{line}\n")).collect()
}

/// The records, with each atom that `which` accepts moved by `step`.
pub fn moved(records: &str, step: [f64; 3], which: impl Fn(&str) -> bool) -> String {
    let change = |line: &str| {
        let axis = |k: usize| format!("{:8.3}", line[30 + 8 * k..38 + 8 * k].trim().parse::<f64>().unwrap() + step[k]);
        let [x, y, z] = [0, 1, 2].map(axis);
        if which(line) { format!("{}{x}{y}{z}{}\n", &line[..30], &line[54..]) } else { format!("{line}\n") }
    };
    records.lines().map(change).collect()
}

/// The records that `keep` accepts.
pub fn only(records: &str, keep: impl Fn(&str) -> bool) -> String {
    records.lines().filter(|line| keep(line)).map(|line| format!("{line}\n")).collect()
}

pub fn models(parts: &[&str]) -> String {
    parts.iter().zip(1..).map(|(records, number)| format!("MODEL     {number:4}\n{records}ENDMDL\n")).collect()
}

/// One cell of the row that starts with `site`.
#[track_caller]
pub fn cell<'a>(table: &'a str, site: &str, column: usize) -> &'a str {
    table.lines().find(|row| row.starts_with(site)).unwrap().split(',').nth(column).unwrap()
}

impl Desk {
    pub fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        desk.write("a.pdb", residues(1..=17));
        desk
    }

    /// With a corpus of pieces of ubiquitin, and the settings of a very small run.
    pub fn with_corpus() -> Self {
        let desk = Self::new();
        let mut manifest = "entry,split,structure,shifts\n".to_owned();
        for (first, split) in [(1, "train"), (16, "train"), (31, "train"), (46, "train"), (61, "validation")] {
            let range = first..=first + 14;
            let listed =
                SHIFTS.lines().skip(1).filter(|line| range.contains(&line.split(',').next().unwrap().parse().unwrap()));
            let rows: String = listed.map(|line| format!("A,{line}\n")).collect();
            desk.write(&format!("{first}.csv"), format!("chain,residue_number,residue_name,atom,shift\n{rows}"));
            desk.write(&format!("{first}.pdb"), residues(range));
            manifest += &format!("piece{first},{split},{first}.pdb,{first}.csv\n");
        }
        desk.write("manifest.csv", manifest);
        let stage = |encoders| format!("{{ encoders = '{encoders}', epochs = 4, learning_rate = 0.01 }}");
        let stages = ["off", "shared", "independent"].map(stage).join(", ");
        desk.write(
            "small.toml",
            format!("stages = [{stages}]\ndropout = 0.1\n[model]\nencoders = 'independent'\nmembers = 2\nchannels = 2\nradial_width = 4"),
        );
        desk
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, contents)).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nmr"));
        command.current_dir(&self.0).args(arguments.split(' '));
        command
    }

    /// Standard output of a command that succeeds.
    #[track_caller]
    pub fn run(&self, arguments: &str) -> String {
        self.run_with_warnings(arguments).0
    }

    /// Standard output and standard error of a command that succeeds.
    #[track_caller]
    pub fn run_with_warnings(&self, arguments: &str) -> (String, String) {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(status.success(), "{stderr}");
        (stdout, stderr)
    }

    /// The table of shifts for a structure with these contents.
    #[track_caller]
    pub fn shifts(&self, structure: impl AsRef<[u8]>) -> String {
        self.write("given.pdb", structure);
        self.run("shift given.pdb")
    }

    /// Standard error of a command that fails.
    #[track_caller]
    pub fn refusal(&self, arguments: &str) -> String {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        assert!(matches!(status.code(), Some(1 | 2)) && stdout.is_empty(), "{status}");
        String::from_utf8(stderr).unwrap()
    }
}
