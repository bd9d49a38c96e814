//! Asks a person before a shell command destroys something.

fn main() {
    shell_gate::main()
}
