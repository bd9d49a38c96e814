//! `jev-relay` itself.

use std::io::{self, BufReader, Write};
use std::process::{Command, ExitCode};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{env, fs, thread};

use os::socket::{Listener, Stream};

use super::place::{Build, Place};
use super::pool::Pool;
use super::protocol::{IDLE_VARIABLE, Order, START, receive, send};
use crate::route::Endpoint;

const SERVE: &str = "serve";

const DEFAULT_IDLE_EXIT: Duration = Duration::from_secs(5 * 60);
const CHECK_EVERY: Duration = Duration::from_secs(1);
const LONGEST_EXCHANGE: Duration = Duration::from_secs(15);

/// Past this many, a hook is hung up on before the greeting, and goes direct.
const MOST_HOOKS_AT_ONCE: usize = 256;

const INTRODUCTION: &str = concat!(
    "jev-relay ",
    env!("CARGO_PKG_VERSION"),
    "\n\nThis program keeps the connection to Jev open between runs of keryx's hooks.\n",
    "They start it themselves, and it leaves when it is idle. JEV_RELAY=off stops them from using it."
);

pub fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let outcome = match arguments[..] {
        [START, url] => start(url),
        [SERVE, url] => serve(url),
        [] | ["--help" | "-h"] => writeln!(io::stdout(), "{INTRODUCTION}"),
        // `scripts/release` names its files by this, so it is the bare number.
        ["--version" | "-V"] => writeln!(io::stdout(), env!("CARGO_PKG_VERSION")),
        _ => Err(io::Error::other(
            "the hooks start this program themselves; JEV_RELAY=off stops that",
        )),
    };
    if let Err(error) = outcome {
        eprintln!("jev-relay: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

/// The relay runs as the hook's grandchild, because Claude Code kills a hook's children with it.
fn start(url: &str) -> io::Result<()> {
    Command::new(env::current_exe()?)
        .args([SERVE, url])
        .spawn()?;
    Ok(())
}

fn serve(url: &str) -> io::Result<()> {
    os::process::start_own_session();
    let place = Place::find()?;
    let Some(Bound { listener, identity }) = take_over(&place)? else {
        return Ok(());
    };

    let relay = Arc::new(Relay {
        build: place.build,
        pool: Pool::new(),
        hooks: AtomicUsize::new(0),
    });
    let accepting = Arc::clone(&relay);
    thread::spawn(move || accepting.accept(&listener));
    if let Ok(endpoint) = Endpoint::parse(url) {
        relay.warm(&endpoint);
    }

    let idle_exit = idle_exit();
    let owns_socket = || os::socket::identity(&place.socket) == identity;
    while owns_socket() && relay.pool.idle_time() < idle_exit {
        thread::sleep(CHECK_EVERY);
    }
    if owns_socket() {
        fs::remove_file(&place.socket)?;
    }
    relay.wait_for_last_hook();
    Ok(())
}

fn idle_exit() -> Duration {
    if let Ok(value) = env::var(IDLE_VARIABLE)
        && let Ok(seconds) = value.parse()
    {
        return Duration::from_secs(seconds);
    }
    DEFAULT_IDLE_EXIT
}

struct Bound {
    listener: Listener,
    /// The socket's path has another identity once another relay has taken it.
    identity: Option<u64>,
}

/// Binds the socket, unless another relay is about to, or one that is no older answers on it.
fn take_over(place: &Place) -> io::Result<Option<Bound>> {
    let lock = os::files::private_file()
        .create(true)
        .append(true)
        .open(place.socket.with_extension("lock"))?;
    if lock.try_lock().is_err() {
        return Ok(None);
    }
    if let Ok(other) = place.connect()
        && other.build >= place.build
    {
        return Ok(None);
    }

    // An older relay sees that its socket is gone, and leaves.
    let _ = fs::remove_file(&place.socket);
    Ok(Some(Bound {
        listener: Listener::bind(&place.socket)?,
        identity: os::socket::identity(&place.socket),
    }))
}

struct Relay {
    build: Build,
    pool: Pool,
    /// How many hooks are being served.
    hooks: AtomicUsize,
}

impl Relay {
    /// Should accepting fail, hooks find no greeting and start a new relay.
    fn accept(self: Arc<Self>, listener: &Listener) {
        while let Ok((stream, _)) = listener.accept() {
            let relay = Arc::clone(&self);
            // With no thread to be had, the hook is hung up on, and goes direct.
            let _ = thread::Builder::new().spawn(move || relay.serve_hook(&stream));
        }
    }

    fn serve_hook(&self, stream: &Stream) {
        let others = self.hooks.fetch_add(1, Ordering::SeqCst);
        if others < MOST_HOOKS_AT_ONCE {
            // A hook that hung up has no use for an answer.
            let _ = self.carry_out_order(stream);
        }
        self.hooks.fetch_sub(1, Ordering::SeqCst);
    }

    fn carry_out_order(&self, stream: &Stream) -> io::Result<()> {
        stream.set_read_timeout(Some(LONGEST_EXCHANGE))?;
        stream.set_write_timeout(Some(LONGEST_EXCHANGE))?;
        send(stream, &self.build)?;
        match receive::<Order>(&mut BufReader::new(stream))? {
            Order::Post { post, timeout } => {
                let timeout = timeout.min(LONGEST_EXCHANGE);
                let result = self.pool.post(&post, timeout);
                send(stream, &result)?;
            }
            Order::Warm(endpoint) => self.warm(&endpoint),
        }
        Ok(())
    }

    fn warm(&self, endpoint: &Endpoint) {
        // Whatever is wrong, the real request will meet it too, and report it.
        let _ = self.pool.warm(endpoint, LONGEST_EXCHANGE);
    }

    /// The first pause lets in a hook that connected just before the socket was removed.
    fn wait_for_last_hook(&self) {
        loop {
            thread::sleep(Duration::from_millis(50));
            if self.hooks.load(Ordering::SeqCst) == 0 {
                return;
            }
        }
    }
}
