//! The `sweep` command.

fn main() -> std::process::ExitCode {
    twinproof_sweeps::main(std::env::args_os().collect())
}
