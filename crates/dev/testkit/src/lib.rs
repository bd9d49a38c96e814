//! For tests and benchmarks only: scratch projects, a stand-in for Jev, and scripted models for
//! the real agent clients. The stand-in proves plumbing. It judges nothing, and is never shipped.
//!
//! The main type is [`Scratch`], a git project with a home folder of its own. A test scripts a
//! [`StandIn`], points a project at it, and runs one of the product's binaries there:
//!
//! ```text
//! let jev = StandIn::start();
//! jev.says(0.9, "globals", "static mut");
//! let scratch = Scratch::new().with_jev(&jev);
//! scratch.write("CLAUDE.md", "- Never use globals.\n");
//!
//! let run = scratch.edit("a.rs", "static mut COUNT: u8 = 0;\n");
//! assert_eq!(run.flags(), ["CLAUDE.md#root-1 at a.rs:1"]);
//! ```
//!
//! The [`HookRun`] holds what the hook said, [`Scratch::ledger`] what it recorded, and
//! [`StandIn::bodies`] what it sent.

pub mod client;
pub mod codex;
mod helpers;
pub mod hosts;
pub mod http;
mod ran;
mod scratch;
mod stand_in;

pub use helpers::{binary, fixture, source, wait_until};
pub use ran::{HookRun, Ran};
pub use scratch::Scratch;
pub use serde_json::{Value, json};
pub use stand_in::{Asked, DUMMY_KEY, Fault, Said, StandIn, input_tokens};
