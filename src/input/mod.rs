//! Streaming readers for Y4M and raw clips.

mod file_pair;
mod reader;
mod y4m;

pub use file_pair::FilePair;
pub use reader::Reader;
pub use y4m::Y4mWriter;
