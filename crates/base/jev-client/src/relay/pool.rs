//! The connections that the relay keeps, and when it stops trusting them.
//!
//! After a change of network every kept connection is dead, and none of them says so. Trying them
//! one by one would cost an edit each, so the first that falls silent condemns them all. While
//! one request is finding that out, no other takes a connection that has lain idle.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use crate::error::{RelayFault, WireError};
use crate::route::Endpoint;
use crate::wire::{Post, Received, Wire};

/// Jev answers the largest request in 1.3 s. Past this, other hooks do not wait for a silent
/// request's deadline to learn that the connections are dead. A wrong guess costs one handshake.
const OVERDUE_AFTER: Duration = Duration::from_millis(1500);

/// A connection that was answered on this recently is known to work. A change of network takes longer.
const RECENTLY_ANSWERED: Duration = Duration::from_secs(1);

pub(super) struct Pool {
    state: Mutex<State>,
}

struct State {
    wire: Arc<Wire>,
    /// Whether `wire` has finished an exchange, and so may hold a connection.
    has_connections: bool,
    /// When each unfinished exchange on `wire` began.
    waiting_since: Vec<Instant>,
    /// This is by the wall clock, which runs on while a laptop sleeps.
    last_used: SystemTime,
}

/// One exchange's use of the connections.
struct Loan {
    wire: Arc<Wire>,
    had_connections: bool,
    /// How long the connection that it takes may have been idle.
    longest_idle: Duration,
    since: Instant,
}

impl Pool {
    pub fn new() -> Self {
        Self {
            state: Mutex::new(State::empty()),
        }
    }

    pub fn idle_time(&self) -> Duration {
        self.state().idle_time()
    }

    pub fn post(&self, post: &Post, timeout: Duration) -> Result<Received, WireError> {
        self.exchange(|loan| {
            loan.wire
                .post_with_idle_limit(post, timeout, loan.longest_idle)
        })
    }

    pub fn warm(&self, endpoint: &Endpoint, timeout: Duration) -> Result<(), WireError> {
        self.exchange(|loan| loan.wire.warm(endpoint, timeout))
    }

    /// Runs one exchange. A failure where connections were kept is blamed on keeping them. They
    /// are gone afterwards, so if Jev itself is down, the next failure is blamed on Jev.
    fn exchange<T>(
        &self,
        work: impl FnOnce(&Loan) -> Result<T, WireError>,
    ) -> Result<T, WireError> {
        let loan = self.state().lend();
        let result = work(&loan);
        self.state().take_back(&loan, result.is_ok());

        if !loan.had_connections {
            return result;
        }
        match result {
            Err(WireError::Timeout) => Err(RelayFault::KeptConnectionSilent.into()),
            Err(WireError::Connection(_)) => Err(RelayFault::KeptConnectionBroken.into()),
            other => other,
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn empty() -> Self {
        Self {
            wire: Arc::default(),
            has_connections: false,
            waiting_since: Vec::new(),
            last_used: SystemTime::now(),
        }
    }

    fn idle_time(&self) -> Duration {
        self.last_used.elapsed().unwrap_or_default()
    }

    fn may_be_dead(&self) -> bool {
        let is_overdue = |since: &Instant| since.elapsed() > OVERDUE_AFTER;
        self.idle_time() > Wire::LONGEST_IDLE || self.waiting_since.iter().any(is_overdue)
    }

    fn lend(&mut self) -> Loan {
        if self.may_be_dead() {
            *self = Self::empty();
        }
        let longest_idle = if self.waiting_since.is_empty() {
            Wire::LONGEST_IDLE
        } else {
            RECENTLY_ANSWERED
        };
        let since = Instant::now();
        self.waiting_since.push(since);
        self.last_used = SystemTime::now();
        Loan {
            wire: Arc::clone(&self.wire),
            had_connections: self.has_connections,
            longest_idle,
            since,
        }
    }

    fn take_back(&mut self, loan: &Loan, was_answered: bool) {
        // News of connections that were already given up says nothing about the present ones.
        if !Arc::ptr_eq(&self.wire, &loan.wire) {
            return;
        }
        if was_answered {
            self.has_connections = true;
            self.waiting_since.retain(|since| *since != loan.since);
        } else {
            *self = Self::empty();
        }
    }
}
