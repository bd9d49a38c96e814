//! Carries the notes that matter across a compaction.

fn main() {
    compaction::main()
}
