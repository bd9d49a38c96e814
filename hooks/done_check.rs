//! Flags a claim that tests pass which the record does not back.

fn main() {
    done_check::main()
}
