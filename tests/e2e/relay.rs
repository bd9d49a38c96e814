//! `jev-relay`: one warm connection for many hooks, and never in their way.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, SystemTime};

use testkit::{DUMMY_KEY, Fault, Scratch, StandIn, binary, json, wait_until};

fn project(jev: &StandIn) -> Scratch {
    let scratch = Scratch::new().with_jev(jev);
    scratch.write_policy("[[rule]]\nid = 'globals'\ntext = 'Never use globals.'\n");
    scratch.write_switches(&json!({"edit_guard": true}));
    scratch
}

fn count(jev: &StandIn, method: &str) -> usize {
    jev.requests()
        .iter()
        .filter(|request| request.method == method)
        .count()
}

fn start_session(scratch: &Scratch) {
    let payload = json!({"hook_event_name": "SessionStart", "source": "startup"});
    scratch.hook("jev-edit-guard", &payload);
}

/// Starts a session, and waits for the relay's own connection.
fn warmed(jev: &StandIn) -> Scratch {
    let scratch = project(jev);
    start_session(&scratch);
    wait_until(|| count(jev, "HEAD") == 1);
    // The relay has yet to read the answer, and to put the connection by.
    thread::sleep(Duration::from_millis(200));
    scratch
}

fn edit_a_new_file(scratch: &Scratch) {
    scratch.edit(&format!("{}.rs", fastrand::u64(..)), "a();\n");
}

#[track_caller]
fn assert_checked(scratch: &Scratch) {
    edit_a_new_file(scratch);
    let row = scratch.last_row();
    assert_eq!(row["outcome"], "clean", "{row}");
}

/// Makes as many edits at once as there are agents.
fn edit_side_by_side(scratch: &Scratch, agents: usize) {
    thread::scope(|scope| {
        for _ in 0..agents {
            scope.spawn(|| edit_a_new_file(scratch));
        }
    });
}

/// A relay that keeps several connections, as it does for parallel agents.
fn with_many_connections(jev: &StandIn) -> Scratch {
    let scratch = warmed(jev);
    jev.take_time(Duration::from_secs(1));
    edit_side_by_side(&scratch, 5);
    jev.take_time(Duration::ZERO);
    assert!(jev.open_connections() >= 4);
    scratch
}

/// The cause of each edit that went unchecked.
fn causes(scratch: &Scratch) -> Vec<String> {
    let rows = scratch.ledger();
    let kinds = rows.iter().filter_map(|row| row["cause"]["kind"].as_str());
    kinds.map(str::to_owned).collect()
}

fn socket_dir(scratch: &Scratch) -> Option<PathBuf> {
    let mut entries = fs::read_dir(scratch.base().join("tmp")).unwrap();
    Some(entries.next()?.unwrap().path())
}

#[track_caller]
fn only_relay(scratch: &Scratch) -> u32 {
    let relays = scratch.relays();
    assert_eq!(relays.len(), 1);
    relays[0]
}

#[test]
fn hooks_share_one_connection_and_a_closed_one_is_replaced() {
    let jev = StandIn::start_tls();
    let scratch = warmed(&jev);
    assert_eq!(jev.requests()[0].header("authorization"), None);
    for _ in 0..5 {
        assert_checked(&scratch);
    }
    assert_eq!(jev.connections(), 1);
    assert_eq!(count(&jev, "POST"), 5);

    jev.close_connections();
    wait_until(|| jev.open_connections() == 0);
    assert_checked(&scratch);
    assert_eq!(jev.connections(), 2);
    assert_eq!(count(&jev, "POST"), 6);
}

#[test]
fn a_change_of_network_costs_one_edit_however_many_connections_were_kept() {
    let jev = StandIn::start_tls();
    let scratch = with_many_connections(&jev);
    jev.silence_connections();
    edit_a_new_file(&scratch);
    for _ in 0..5 {
        assert_checked(&scratch);
    }
    assert_eq!(causes(&scratch), ["timeout"]);
    assert_eq!(jev.swallowed_requests(), 1);
}

#[test]
fn other_agents_do_not_wait_for_the_silent_request_to_time_out() {
    let jev = StandIn::start_tls();
    let scratch = with_many_connections(&jev);
    jev.silence_connections();
    thread::scope(|scope| {
        scope.spawn(|| edit_a_new_file(&scratch));
        wait_until(|| jev.swallowed_requests() == 1);
        thread::sleep(Duration::from_millis(1600));
        edit_side_by_side(&scratch, 3);
    });
    assert_eq!(causes(&scratch), ["timeout"]);
}

#[test]
fn a_change_of_network_costs_one_edit_however_many_agents_edit_at_once() {
    let jev = StandIn::start_tls();
    let scratch = with_many_connections(&jev);
    jev.silence_connections();
    // Joining the new network takes a moment.
    thread::sleep(Duration::from_millis(1100));
    edit_side_by_side(&scratch, 4);
    assert_eq!(causes(&scratch), ["timeout"]);
    assert_eq!(jev.swallowed_requests(), 1);
    assert_checked(&scratch);
}

#[test]
fn requests_that_the_relay_lost_start_no_pause() {
    let jev = StandIn::start_tls();
    let scratch = with_many_connections(&jev);
    // To the relay, this is a network that goes while the requests are under way.
    jev.fail(Fault::Hang);
    edit_side_by_side(&scratch, 4);
    jev.fail(None);
    // Three failures of Jev's own would start a pause.
    assert!(causes(&scratch).len() >= 3);
    assert_checked(&scratch);
}

#[test]
fn an_outage_behind_the_relay_still_starts_a_pause() {
    let jev = StandIn::start_tls();
    let scratch = warmed(&jev);
    jev.fail(Fault::Reset);
    for _ in 0..5 {
        edit_a_new_file(&scratch);
    }
    // The first failure is blamed on the kept connection, and the next three on Jev.
    assert_eq!(count(&jev, "POST"), 4);
    assert_eq!(scratch.last_row()["cause"]["kind"], "paused");
}

#[test]
fn it_is_not_used_for_plain_http_when_switched_off_or_when_external_is_off() {
    let plain = StandIn::start();
    let tls = StandIn::start_tls();
    let switched_off = project(&tls).with_env("JEV_RELAY", "off");
    let external_off = project(&tls);
    external_off.keryx("external off").success();

    for scratch in [project(&plain), switched_off, external_off] {
        start_session(&scratch);
        edit_a_new_file(&scratch);
        assert_eq!(socket_dir(&scratch), None);
    }
    assert_eq!(plain.connections(), 1);
    assert_eq!(tls.connections(), 1);
}

#[test]
fn a_hook_with_other_trust_settings_does_not_borrow_the_relays() {
    let jev = StandIn::start_tls();
    let scratch = warmed(&jev);
    let other = scratch.write("../other.pem", StandIn::start_tls().certificate().unwrap());
    let scratch = scratch.with_env("SSL_CERT_FILE", other.to_str().unwrap());
    edit_a_new_file(&scratch);
    assert_eq!(causes(&scratch), ["tls"]);
    assert_eq!(count(&jev, "POST"), 0);
}

#[test]
fn a_folder_that_others_can_enter_is_not_trusted() {
    let jev = StandIn::start_tls();
    let scratch = warmed(&jev);
    let open_to_all = fs::Permissions::from_mode(0o777);
    fs::set_permissions(socket_dir(&scratch).unwrap(), open_to_all).unwrap();
    assert_checked(&scratch);
    assert_eq!(jev.connections(), 2);
}

#[test]
fn it_leaves_when_idle() {
    let jev = StandIn::start_tls();
    let scratch = project(&jev).with_env("JEV_RELAY_IDLE_SECONDS", "1");
    assert_checked(&scratch);
    wait_until(|| count(&jev, "HEAD") == 1 && jev.open_connections() == 0);
}

#[test]
#[cfg(target_os = "linux")]
fn it_has_no_key_and_a_dead_or_stopped_one_is_gone_round_and_replaced() {
    for signal in ["KILL", "STOP"] {
        let jev = StandIn::start_tls();
        let scratch = warmed(&jev);
        let relay = only_relay(&scratch);
        let environment = fs::read_to_string(format!("/proc/{relay}/environ")).unwrap();
        assert!(!environment.contains(DUMMY_KEY));

        scratch.signal(relay, signal);
        assert_checked(&scratch);
        wait_until(|| count(&jev, "HEAD") == 2);
        assert_checked(&scratch);
        assert_eq!(count(&jev, "POST"), 2);
        scratch.signal(relay, "KILL");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_request_that_the_relay_held_when_it_died_is_not_sent_again() {
    let jev = StandIn::start_tls();
    let scratch = warmed(&jev);
    jev.fail(Fault::Hang);
    thread::scope(|scope| {
        let hook = scope.spawn(|| scratch.edit("a.rs", "<<<<<<< HEAD\n"));
        wait_until(|| count(&jev, "POST") == 1);
        scratch.signal(only_relay(&scratch), "KILL");
        assert_eq!(hook.join().unwrap().flags().len(), 1);
    });
    assert_eq!(count(&jev, "POST"), 1);
    assert_eq!(causes(&scratch), ["unreachable"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_newer_build_replaces_it_and_an_older_one_does_not() {
    let jev = StandIn::start_tls();
    let scratch = warmed(&jev);
    let old_relay = only_relay(&scratch);

    // `cp` makes the copies, since a file that this process had open for writing could be
    // inherited by another test's child, and could then not be run.
    let newer = scratch.base().join("bin");
    let mut copy = scratch.command("cp");
    copy.args([binary("jev-edit-guard"), binary("jev-relay"), newer.clone()]);
    scratch.finish(&mut copy, "").success();
    let program = fs::File::open(newer.join("jev-relay")).unwrap();
    program.set_modified(SystemTime::now()).unwrap();

    let payload = scratch.write_payload("new.rs", "a();\n");
    let mut newer_hook = scratch.command(newer.join("jev-edit-guard"));
    scratch
        .finish(&mut newer_hook, payload.to_string())
        .success();
    wait_until(|| matches!(scratch.relays()[..], [relay] if relay != old_relay));

    let new_relay = only_relay(&scratch);
    assert_checked(&scratch);
    assert_eq!(only_relay(&scratch), new_relay);
    assert_eq!(count(&jev, "HEAD"), 2);
}
