//! The edit guard under the real Claude Code client, set up by `install` alone.

use testkit::client::{MAIN, Model, Turn};
use testkit::{Scratch, StandIn, json};

const FLAG: &str = "Rule check flagged: CLAUDE.md#style-1 at src/lib.rs:3 — fix it if it is a real violation.";

fn project(jev: &StandIn, install_options: &str) -> Scratch {
    jev.says(0.9, "unwrap", ".unwrap()");
    let scratch = Scratch::new().with_jev(jev);
    scratch.write("CLAUDE.md", "# Style\n\n- Never call `unwrap()`.\n");
    scratch.write("src/lib.rs", "fn load() {\n    open();\n    parse();\n}\n");
    scratch.commit("Add code");
    scratch.keryx(&format!("review jev-edit-guard install {install_options}")).success();
    jev.says(0.9, "Could a reviewer", "");
    scratch
}

fn bad_edit() -> [Turn; 2] {
    [
        Turn::tool(
            "Edit",
            json!({"file_path": "src/lib.rs", "old_string": "parse();", "new_string": "let text = read().unwrap();\n    parse(text);"}),
        ),
        Turn::text("Done."),
    ]
}

#[test]
#[ignore = "needs the client that .ci/run installs"]
fn the_flag_reaches_the_model_in_the_checkout_and_in_a_sibling_worktree() {
    let jev = StandIn::start();
    let scratch = project(&jev, "");
    for place in [scratch.worktree("worker"), scratch] {
        let mut model = Model::new();
        model.script(MAIN, bad_edit());
        model.run(&place, "Parse the text.", &[]);
        assert_eq!(model.heard(MAIN).iter().map(|request| request.contains(FLAG)).collect::<Vec<_>>(), [false, true]);
    }
}

#[test]
#[ignore = "needs the client that .ci/run installs"]
fn a_subagent_in_its_own_worktree_gets_its_flag_and_its_parent_does_not() {
    let jev = StandIn::start();
    let scratch = project(&jev, "");
    let mut model = Model::new();
    let dispatch = json!({"description": "Parse", "prompt": "WORKER: parse the text.", "isolation": "worktree", "run_in_background": false});
    model.script(MAIN, [Turn::tool("Agent", dispatch), Turn::text("Done.")]).script("WORKER", bad_edit());
    model.run(&scratch, "Delegate it.", &[]);
    assert!(model.heard("WORKER")[1].contains(FLAG));
    assert!(!model.heard(MAIN).concat().contains("Rule check flagged"));
    assert!(!scratch.read("src/lib.rs").contains("unwrap"));
}

#[test]
#[ignore = "needs the client that .ci/run installs"]
fn an_edit_made_with_sed_is_flagged() {
    let jev = StandIn::start();
    let scratch = project(&jev, "--shell-edits");
    let mut model = Model::new();
    model.script(MAIN, [Turn::bash("sed -i 's/parse()/parse().unwrap()/' src/lib.rs"), Turn::text("Done.")]);
    model.run(&scratch, "Parse the text.", &[]);
    assert!(model.heard(MAIN)[1].contains(FLAG));
}
