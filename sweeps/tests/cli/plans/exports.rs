//! Fragments and JUnit, and a hostile file name in every format.

use std::fs;

use quick_xml::events::Event;

use super::TINY;
use crate::support::{Outcome, Sandbox};

pub const HOSTILE: &str = "=1+1<img src=x>&amp;\"'|[a](b)`.y4m";

/// A sweep into `out` of a clip with that name, in which one of the two backends has a fault.
pub fn hostile_run() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.clips("noise8-48x32");
    fs::rename(sandbox.path("noise8-48x32_dis.y4m"), sandbox.path(HOSTILE)).unwrap();
    let mut command = sandbox.command(
        "--fixture noise16-24x20 -r noise8-48x32_ref.y4m --feature float_motion --require identical \
         --backend cpu --backend scalar,alter=blur.border:edges-same-repeat --out out",
    );
    Outcome::of(command.arg(format!("--distorted={HOSTILE}"))).exits(1);
    sandbox
}

#[test]
fn only_an_exact_twin_with_evidence_gets_a_fragment() {
    let vacuous = "[[cells]]\nfeatures = 'motion_v2'\nfixtures = 'scene8-48x32-1f'";
    let sandbox = Sandbox::with_plan(&format!("{TINY}{vacuous}"));
    sandbox.run_plan("").exits(0);
    let files = fs::read_dir(sandbox.path("out/exact_twins.d")).unwrap();
    let mut names: Vec<_> = files.map(|file| file.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, ["float_ssim.cpu", "motion.cpu", "motion_debug.cpu"]);
    let fragment = sandbox.text("out/exact_twins.d/motion.cpu");
    assert!(
        fragment.starts_with("adr: ADR-0007\nevidence: twinproof: 6 of 6 frames"),
        "{fragment}"
    );
    assert!(fragment.lines().count() == 2 && !fragment.contains("asserted"));
}

#[test]
fn a_file_name_stays_text() {
    let sandbox = hostile_run();
    for table in ["out/cells.csv", "out/values.csv"] {
        assert_eq!(sandbox.rows(table).pop().unwrap()["fixture"], format!("'{HOSTILE}"));
    }
    let markdown = sandbox.text("out/report.md");
    assert!(markdown.contains(r#"| =1+1&lt;img src=x&gt;&amp;amp;"'\|\[a\](b)\`.y4m |"#));

    let junit = sandbox.text("out/junit.xml");
    let (mut reader, mut elements) = (quick_xml::Reader::from_str(&junit), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Eof => break,
            Event::Start(tag) | Event::Empty(tag) => {
                let name = tag.try_get_attribute("name").unwrap();
                let name = name.map(|name| name.unescape_value().unwrap().into_owned());
                elements.push((String::from_utf8(tag.name().0.to_vec()).unwrap(), name));
            }
            _ => {}
        }
    }
    let count = |wanted: &str| elements.iter().filter(|(tag, _)| tag == wanted).count();
    assert_eq!(["testsuite", "testcase", "failure", "img"].map(count), [2, 4, 2, 0]);
    assert!(
        elements.contains(&("testcase".to_owned(), Some(format!("float_motion on {HOSTILE}"))))
    );
}
