//! Reads NVIDIA's PTX, in which an instruction's modifiers say how it rounds.

use super::{Fault, Report};

const ROUNDINGS: [&str; 4] = ["rn", "rz", "rm", "rp"];

pub(super) fn scan(ptx: &str) -> Vec<Report> {
    let mut reports: Vec<Report> = Vec::new();
    for line in ptx.lines().map(|line| line.split("//").next().unwrap_or_default().trim()) {
        if line.starts_with(".extern") {
            continue;
        }
        if line.contains(".entry ") || line.contains(".func ") {
            // The name stands before the parameters' parenthesis, and after any result's.
            let header = line.trim_end_matches(['(', ')']);
            reports.push(Report::new(header.rsplit([' ', ')']).next().unwrap_or(header)));
        } else if let Some(report) = reports.last_mut() {
            report.note_calls(line);
            // An instruction may stand behind a predicate, or open a scope.
            let mut words = line.split_whitespace();
            if let Some(opcode) = words.find(|word| !word.starts_with(['@', '{'])) {
                check(opcode, report);
            }
        }
    }
    reports
}

fn check(opcode: &str, report: &mut Report) {
    let parts: Vec<_> = opcode.split('.').collect();
    let has = |modifier: &str| parts[1..].contains(&modifier);
    if !parts[1..].iter().any(|part| part.starts_with("f32") || *part == "f64") {
        return;
    }
    // Directives begin with a dot, and moves compute nothing.
    report.binary64 |= has("f64") && !["", "ld", "st", "mov"].contains(&parts[0]);
    // The assembler may fuse a product and a sum that name no rounding.
    let may_fuse = ["add", "sub", "mul"].contains(&parts[0]) && !ROUNDINGS.into_iter().any(has);
    for (found, fault) in [
        (may_fuse || ["fma", "mad"].contains(&parts[0]), Fault::Contraction),
        (has("approx") || has("full"), Fault::Approximation),
        // A binary32 atomic addition in global memory flushes.
        (has("ftz") || ["atom", "red"].contains(&parts[0]), Fault::FlushToZero),
    ] {
        if found {
            report.faults.insert((fault, opcode.to_owned()));
        }
    }
}
