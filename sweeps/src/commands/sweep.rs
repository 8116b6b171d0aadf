//! The plain sweep: every input, feature and backend, judged and reported.

use std::time::Duration;

use twinproof::{Error, Result};

use crate::cli::{Progress, Status, SweepArgs, print};
use crate::explain::explain_cells;
use crate::model::{Impact, Model};
use crate::output::{Folder, file_names, write_run};
use crate::provenance::{BackendRecord, Provenance};
use crate::report::{self, Run};
use crate::study::{Cache, Settings, Study};

pub fn sweep(args: &SweepArgs, command: Vec<String>) -> Result<Status> {
    let selection = &args.selection;
    let model = args.model.as_deref().map(Model::read).transpose()?;
    let (specs, names) = (selection.specs_with(model.as_ref())?, selection.backend_names()?);
    let inputs = selection.inputs()?;
    let folder = Folder::claim(&args.out, &file_names(&specs))?;
    let mut backends = selection.start(&names)?;
    let baseline = args.against.join(&mut backends, selection.threads())?;
    let settings = Settings {
        oracle: args.oracle,
        required: args.require,
        repeats: args.repeats,
        features_by_default: !selection.names_features(),
        baseline,
        cache: if args.no_cache { None } else { Cache::locate() },
    };

    let mut provenance = Provenance::new(command, args.oracle.name(), selection.threads());
    let mut studies = Vec::new();
    let progress = Progress::new(inputs.len() * specs.len());
    // One study at a time, on all the threads: each oracle holds several planes of balls.
    for input in &inputs {
        let input = input.held_if_small()?;
        let record = input.record()?;
        for spec in &specs {
            let study = || Study::run((&*input.clips, &record), spec, &backends, &settings);
            studies.push(progress.step(format!("{} {spec}", input.name), study));
        }
        provenance.inputs.push(record);
    }
    drop(progress);
    let budget = (Duration::from_secs(args.explain_budget), selection.threads());
    explain_cells(&mut studies, &inputs, (&backends, baseline), budget)?;

    let cells = || studies.iter().flat_map(|study| &study.cells);
    let standings: Vec<_> = cells().map(|cell| cell.standing).collect();
    let any_in_domain = studies.iter().any(Study::is_in_domain);
    let status = Status::of_cells(&standings, any_in_domain, args.allow_skip);
    let refusal = studies.iter().find_map(|study| study.findings.as_ref().err());
    let refusal = refusal.map(Error::to_string);
    let refusal = refusal.or_else(|| cells().next().map(|cell| cell.judgement.reason.clone()));

    provenance.exit_status = status as u8;
    provenance.features = specs.iter().map(ToString::to_string).collect();
    for backend in &backends {
        let details = backend.describe().into_iter().collect();
        provenance.backends.push(BackendRecord { name: backend.name.clone(), details });
    }
    let impact = model.map(|model| Impact::measure(model, &studies));
    let run = Run { provenance, specs, studies, impact };
    write_run(&run, folder)?;
    let report = args.out.join("report.md");
    print(&format!("{}Report: {}\n", report::summary(&run), report.display()))?;
    match (status, refusal) {
        (Status::BadRequest, Some(why)) => Err(Error::Refused(format!("no cell could run: {why}"))),
        _ => Ok(status),
    }
}
