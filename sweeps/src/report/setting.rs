//! What ran where, and how to read the rest of the report.

use twinproof_oracles::Enclosure;

use super::document::{Block, Table};
use super::{Run, titled};
use crate::provenance::{ClipRecord, InputRecord};
use crate::text;

/// Enough of a hash to tell clips apart by eye. `run.json` has all of it.
const HASH_DIGITS: usize = 12;

pub(super) fn blocks(run: &Run) -> Vec<Block> {
    let about = &run.provenance;
    let commit = about.commit.map(|commit| format!(", commit {commit}")).unwrap_or_default();
    let threads = text::count(about.threads, "thread");
    let mut facts = vec![
        ["command".to_owned(), format!("`{}`", about.command_line())],
        ["twinproof".to_owned(), format!("{}{commit}, {}", about.version, about.compiler.rustc)],
        ["processor".to_owned(), format!("{} ({}), {threads}", about.cpu, about.cpu_level)],
        ["math library".to_owned(), about.libm.clone()],
        ["oracle".to_owned(), about.oracle.to_owned()],
    ];
    for backend in about.backends.iter().filter(|backend| !backend.details.is_empty()) {
        let details = backend.details.iter().map(|(label, value)| format!("{label}: {value}"));
        facts.push([backend.name.clone(), details.collect::<Vec<_>>().join("; ")]);
    }

    let mut blocks = vec![
        Block::Heading(2, "This run".to_owned()),
        Block::Table(Table::new(&["item", "value"], facts.into_iter().map(Vec::from))),
    ];
    let header = ["fixture", "format", "frames", "reference (SHA-256)", "distorted (SHA-256)"];
    blocks.extend(titled("Inputs", Table::new(&header, about.inputs.iter().map(input_row))));
    blocks.push(Block::Heading(3, "Reading the tables".to_owned()));
    blocks.push(Block::Paragraph(format!(
        "The oracle is a term's value without floating-point rounding. The error is the \
         reference's distance from it, and the bound is the proved limit on that distance; the \
         tables give the largest of each. The probable bound holds with a confidence of {:.4}% if \
         rounding errors are independent, and decides no verdict. A vacuous cell has no value that \
         proves anything. `values.csv` has every term of every frame.",
        Enclosure::CONFIDENCE * 100.0
    )));
    blocks
}

fn input_row(input: &InputRecord) -> Vec<String> {
    let InputRecord { name, width, height, layout, depth, frames, reference, distorted } = input;
    let clip = |clip: &ClipRecord| {
        let path = clip.path.as_ref().map(|path| format!("{path} ")).unwrap_or_default();
        format!("{path}`{}`", &clip.sha256[..HASH_DIGITS])
    };
    let format = format!("{width}x{height} {layout} {depth}-bit");
    vec![name.clone(), format, frames.to_string(), clip(reference), clip(distorted)]
}
