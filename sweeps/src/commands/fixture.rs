//! `sweep fixture`: writes fixtures as Y4M pairs, to run through something else.

use std::fs;

use twinproof::Result;
use twinproof_fixtures::{groups, resolve};

use crate::cli::{FixtureArgs, Status, print};
use crate::output::{write_error, write_pair};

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
