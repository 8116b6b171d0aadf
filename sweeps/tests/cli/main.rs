//! The `sweep` binary, run as a user would run it.

mod bad_input;
mod explain;
mod fuzz;
mod gpus;
mod hunt;
mod libm;
mod long_clips;
mod outside;
mod plans;
mod planted;
mod planted_faults;
mod real_files;
mod results;
mod scores;
mod support;
