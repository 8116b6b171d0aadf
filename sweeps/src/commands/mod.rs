//! One module for each subcommand.

mod bench;
mod fixture;
mod list;
mod score;
mod sweep;

pub use bench::bench;
pub use fixture::fixture;
pub use list::list;
pub use score::score;
pub use sweep::sweep;
