//! Scores two Y4M clips on the CPU:
//! `cargo run --example score -- reference.y4m distorted.y4m psnr motion=debug=true`

use std::process::ExitCode;

use twinproof::{ClipPair, Error, FilePair, Result};
use twinproof_kernels::Cpu;

fn main() -> ExitCode {
    match score(&std::env::args().skip(1).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn score(arguments: &[String]) -> Result<()> {
    let [reference, distorted, specs @ ..] = arguments else {
        return Err(Error::Usage("usage: score REFERENCE DISTORTED FEATURE...".to_owned()));
    };
    let clips = FilePair::open(reference, distorted, None)?;
    let cpu = Cpu::best()?;
    for spec in specs {
        let values = cpu.extractor(&spec.parse()?, clips.format())?.score(&clips)?;
        for (key, series) in values.iter() {
            println!("{key}: {:?}", series.as_slice());
        }
    }
    Ok(())
}
