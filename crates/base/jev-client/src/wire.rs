//! One HTTP exchange: no redirects, no retries, one deadline.

use std::io::{self, Write};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use flate2::Compression;
use flate2::write::GzEncoder;
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use serde::{Deserialize, Serialize};
use ureq::config::ConfigBuilder;
use ureq::http::HeaderMap;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;
use ureq::{Agent, Proxy};

use crate::environment;
use crate::error::WireError;
use crate::question::Request;
use crate::route::{Endpoint, Route};

/// A thousand answers take under 100 KB.
const LONGEST_REPLY: u64 = 2 << 20;

/// A shorter body fits in one packet as it is.
const SHORTEST_COMPRESSED: usize = 1024;

/// Each connection has two buffers, and ureq's default of 128 KiB is far more than ours need.
const BUFFER_SIZE: usize = 32 << 10;

/// This is enough for every request of several decisions at once.
const IDLE_CONNECTIONS: usize = 32;

/// A request that is ready to leave. It has no `Debug`, since it holds the key and the user's code.
#[derive(Serialize, Deserialize)]
pub struct Post {
    pub(crate) endpoint: Endpoint,
    bearer: Option<String>,
    body: String,
    accepts_gzip: bool,
}

impl Post {
    pub fn new(route: &Route, request: &Request) -> Self {
        Self {
            endpoint: route.endpoint.clone(),
            bearer: route.key.as_ref().map(|key| key.expose().to_owned()),
            body: serde_json::to_string(request).expect("a request has only string keys"),
            accepts_gzip: route.accepts_gzip(environment::switch("JEV_GZIP")),
        }
    }
}

/// A whole reply, of any status.
#[derive(Debug, Serialize, Deserialize)]
pub struct Received {
    pub status: u16,
    pub retry_after: Option<Duration>,
    pub body: String,
}

/// A pool of connections, which are opened on first use.
#[derive(Default)]
pub struct Wire {
    loopback: OnceLock<Agent>,
    remote: OnceLock<Agent>,
}

impl Wire {
    /// Jev keeps an idle connection for at least 120 s.
    pub const LONGEST_IDLE: Duration = Duration::from_secs(110);

    pub fn post(&self, post: &Post, timeout: Duration) -> Result<Received, WireError> {
        self.post_with_idle_limit(post, timeout, Self::LONGEST_IDLE)
    }

    /// Opens a new connection if every kept one has been idle for longer than `longest_idle`.
    pub(crate) fn post_with_idle_limit(
        &self,
        post: &Post,
        timeout: Duration,
        longest_idle: Duration,
    ) -> Result<Received, WireError> {
        let mut request = self
            .agent(&post.endpoint)
            .post(post.endpoint.url())
            .config()
            .timeout_global(Some(timeout))
            .max_idle_age(longest_idle)
            .build()
            .content_type("application/json");
        if let Some(key) = &post.bearer {
            request = request.header("Authorization", format!("Bearer {key}"));
        }

        let mut response = if post.accepts_gzip && post.body.len() >= SHORTEST_COMPRESSED {
            let compressed = gzip(&post.body).expect("writing to memory cannot fail");
            request
                .header("Content-Encoding", "gzip")
                .send(&compressed)?
        } else {
            request.send(&post.body)?
        };

        let body = response
            .body_mut()
            .with_config()
            .limit(LONGEST_REPLY)
            .read_to_vec()?;
        Ok(Received {
            status: response.status().as_u16(),
            retry_after: retry_after(response.headers()),
            body: String::from_utf8_lossy(&body).into_owned(),
        })
    }

    /// Opens a connection for later use, with a HEAD request that carries no key and no content.
    pub(crate) fn warm(&self, endpoint: &Endpoint, timeout: Duration) -> Result<(), WireError> {
        self.agent(endpoint)
            .head(endpoint.url())
            .config()
            .timeout_global(Some(timeout))
            .build()
            .call()?;
        Ok(())
    }

    /// There are two agents, because only one of them may use a proxy.
    fn agent(&self, endpoint: &Endpoint) -> &Agent {
        let slot = if endpoint.is_loopback() {
            &self.loopback
        } else {
            &self.remote
        };
        slot.get_or_init(|| http_config(endpoint).build().new_agent())
    }
}

/// The settings of every HTTP client in the product.
#[expect(
    deprecated,
    reason = "ring has no post-quantum key exchange, but the provider that has costs 37 ms a process"
)]
pub fn http_config(endpoint: &Endpoint) -> ConfigBuilder<AgentScope> {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .build();
    // ureq would send a loopback request, and its key, to the proxy in clear.
    let proxy = if endpoint.is_loopback() {
        None
    } else {
        Proxy::try_from_env()
    };
    Agent::config_builder()
        .tls_config(tls)
        .proxy(proxy)
        .max_redirects(0)
        .input_buffer_size(BUFFER_SIZE)
        .output_buffer_size(BUFFER_SIZE)
        .http_status_as_error(false)
        .user_agent(concat!("keryx/", env!("CARGO_PKG_VERSION")))
        .max_idle_age(Wire::LONGEST_IDLE)
        .max_idle_connections(IDLE_CONNECTIONS)
        .max_idle_connections_per_host(IDLE_CONNECTIONS)
}

fn gzip(body: &str) -> io::Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(body.as_bytes())?;
    encoder.finish()
}

impl From<ureq::Error> for WireError {
    fn from(error: ureq::Error) -> Self {
        match error {
            ureq::Error::Timeout(_) => Self::Timeout,
            ureq::Error::BodyExceedsLimit(_) => Self::ReplyTooLong,
            ureq::Error::Tls(_) | ureq::Error::Rustls(_) => Self::Tls(error.to_string()),
            ureq::Error::Io(error) if is_from_tls(&error) => Self::Tls(error.to_string()),
            other => Self::Connection(other.to_string()),
        }
    }
}

fn is_from_tls(error: &io::Error) -> bool {
    error
        .get_ref()
        .is_some_and(|inner| inner.is::<rustls::Error>())
}

/// `retry-after-ms` wins over `Retry-After`, which is seconds or an HTTP date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok().map(str::trim);

    if let Some(value) = header("retry-after-ms")
        && let Ok(milliseconds) = value.parse::<f64>()
    {
        return Duration::try_from_secs_f64(milliseconds / 1000.0).ok();
    }

    let value = header("retry-after")?;
    if let Ok(seconds) = value.parse::<f64>() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let date = DateTimeParser::new().parse_timestamp(value).ok()?;
    Duration::try_from(date.duration_since(Timestamp::now())).ok()
}
