//! What several features parse. Text in, plain data out: nothing here reads a file or runs anything.

pub mod checks;
pub mod claims;
pub mod diff;
pub mod paths;
pub mod shell;
