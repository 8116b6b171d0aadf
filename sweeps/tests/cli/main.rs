//! The `sweep` binary, run as a user would run it.

mod bad_input;
mod planted;
mod results;
mod scores;
mod support;
