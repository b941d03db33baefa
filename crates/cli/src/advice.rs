//! Adds to an error the command that mends it.

use nmr_extras::Unfit;
use nmr_graph::Program;
use nmr_predict::{Error, FrameRange, Input, Options, Ph};

/// Describes a prediction's error. Where the model's inputs are missing or stale, it adds the command that makes them.
pub fn with_advice(error: &Error, input: Option<&Input>, options: &Options) -> String {
    let mut words = vec![input.map_or("STRUCTURE".into(), |input| input.structure.to_string())];
    if let Some(Input { frames, trajectories, assembly, .. }) = input {
        words.extend((*frames != FrameRange::default()).then(|| format!("--frames={frames}")));
        words.extend(assembly.iter().map(|name| format!("--assembly={name}")));
        words.extend(trajectories.iter().map(|path| format!("--trajectory={}", path.display())));
    }
    words.extend((options.sample.ph != Ph::default()).then(|| format!("--ph={}", options.sample.ph.value())));
    if options.isolate {
        words.extend([format!("--chain={}", options.chains.join(",")), "--isolate".into()]);
    }
    explain(error, &words, ("-o", ".safetensors"))
}

/// `words` tell `nmr features` what to prepare, and `option` where to write it under a name with this `ending`.
pub(crate) fn explain(error: &Error, words: &[String], (option, ending): (&str, &str)) -> String {
    let Error::Extras(nmr_extras::Error::Unfit(Unfit { producer, .. })) = error else { return error.to_string() };
    let quote = |word: &String| shlex::try_quote(word).unwrap_or_default().into_owned();
    let (name, model) = (producer.program.name(), quote(&producer.model));
    let helper = |own| format!("{option} features{ending} && python -m nmr_predict.{name} features{ending} {own} -o");
    let making = match producer.program {
        Program::Mopac => format!("--mopac {option}"),
        Program::Aimnet | Program::Esm => helper(format!("--model {model}")),
        Program::Embedding => helper(format!("--producer {model} --embedding FILE --sequence FASTA")),
    };
    let words = words.iter().map(quote).collect::<Vec<_>>().join(" ");
    format!("{error}. Give --inputs {name}{ending}, after: nmr features {words} {making} {name}{ending}")
}

/// Turns a prediction's error into the command's.
pub(crate) fn advised<'a>(input: &'a Input, options: &'a Options) -> impl Fn(Error) -> anyhow::Error + 'a {
    move |error| match error {
        Error::Extras(_) => anyhow::anyhow!(with_advice(&error, Some(input), options)),
        other => other.into(),
    }
}
