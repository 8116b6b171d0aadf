//! `sweep fixture`: writes fixtures as Y4M pairs, to run through something else.

use std::path::Path;
use std::{fs, io};

use twinproof::{ClipPair, Error, Result, Y4mWriter};
use twinproof_fixtures::{Fixture, groups, resolve};

use crate::cli::{FixtureArgs, Status, print};
use crate::output::{write_atomically, write_error};

pub fn fixture(args: &FixtureArgs) -> Result<Status> {
    let mut named = Vec::new();
    for name in &args.names {
        let is_group = groups().iter().any(|group| group.name() == name);
        for fixture in resolve(name, &args.variation.variation())? {
            named.push((if is_group { fixture.name() } else { name }.to_owned(), fixture));
        }
    }
    fs::create_dir_all(&args.out).map_err(|error| write_error(&args.out, error))?;
    for (name, fixture) in named {
        let paths = ["ref", "dis"].map(|side| args.out.join(format!("{name}_{side}.y4m")));
        write_pair(&fixture, &paths[0], &paths[1]).map_err(|e| write_error(&args.out, e))?;
        print(&format!("{}\n{}\n", paths[0].display(), paths[1].display()))?;
    }
    Ok(Status::Passed)
}

fn write_pair(fixture: &Fixture, reference: &Path, distorted: &Path) -> io::Result<()> {
    write_atomically(reference, |reference| {
        write_atomically(distorted, |distorted| {
            let mut references = Y4mWriter::new(reference, fixture.format())?;
            let mut distorteds = Y4mWriter::new(distorted, fixture.format())?;
            let played = fixture.play(&mut |reference, distorted| {
                let written =
                    references.write(reference).and_then(|()| distorteds.write(distorted));
                written.map_err(|error| Error::Failed(error.to_string()))
            });
            played.map_err(io::Error::other)?;
            references.finish().and(distorteds.finish()).map(drop)
        })
    })
}
