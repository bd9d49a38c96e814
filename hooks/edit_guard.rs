//! Tells the agent which project rule its edit just broke.

fn main() {
    edit_guard::main()
}
