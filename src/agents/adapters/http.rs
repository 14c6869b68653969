//! One POST that Ctrl-C can abandon.

use std::net::IpAddr;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::Context;
use jiff::Timestamp;
use ureq::http::Uri;

use super::call::LARGEST_OUTPUT;
use crate::agents::failure::Failure;
use crate::error::fault;
use crate::process;

pub(super) struct Request {
    pub(super) url: Uri,
    pub(super) key: Option<String>,
    pub(super) body: String,
    pub(super) timeout: Duration,
}

pub(super) struct Response {
    pub(super) status: u16,
    pub(super) retry_after: Option<Duration>,
    pub(super) body: String,
}

pub(super) fn post(request: Request) -> Result<Response, Failure> {
    if !cfg!(feature = "https") && request.url.scheme_str() == Some("https") {
        let help = "install it without `--small`, or use an `http://` address or a `command`";
        return Err(fault("this build of crucible-gate has no HTTPS", help).into());
    }
    let timeout = request.timeout;
    let host = request.url.host().unwrap_or_default().to_owned();
    let (report, outcome) = mpsc::channel();
    let sender = std::thread::Builder::new().spawn(move || report.send(send(request)).is_ok());
    sender.context("cannot start a thread")?;
    loop {
        match outcome.recv_timeout(Duration::from_millis(50)) {
            Ok(Ok(response)) => return Ok(response),
            Ok(Err(ureq::Error::Timeout(_))) => return Err(Failure::timed_out(timeout)),
            Ok(Err(error)) if error.to_string().contains("certificate") => {
                return Err(Failure::lasting(
                    format!("{host} is not trusted: {error}"),
                    "if it has a private authority, name that authority's certificate in SSL_CERT_FILE",
                ));
            }
            Ok(Err(error)) => {
                return Err(error)
                    .with_context(|| format!("no answer from {host}"))
                    .map_err(Failure::passing_error);
            }
            Err(RecvTimeoutError::Timeout) => process::stop_if_interrupted()?,
            Err(lost) => {
                return Err(lost)
                    .context("the request was lost")
                    .map_err(Failure::passing_error);
            }
        }
    }
}

fn send(request: Request) -> Result<Response, ureq::Error> {
    let mut config = ureq::Agent::config_builder()
        .timeout_global(Some(request.timeout))
        .http_status_as_error(false)
        // The code and the key go only where the user said.
        .max_redirects(0);
    if is_loopback(&request.url) {
        config = config.proxy(None);
    }
    #[cfg(feature = "https")]
    if request.url.scheme_str() == Some("https") {
        config = config.tls_config(authorities());
    }
    let mut post = config
        .build()
        .new_agent()
        .post(request.url)
        .content_type("application/json");
    if let Some(key) = request.key {
        // Azure's gateways read only the second.
        post = post
            .header("Authorization", format!("Bearer {key}"))
            .header("api-key", key);
    }
    let mut response = post.send(request.body)?;
    let retry_after = response.headers().get("retry-after").and_then(|value| {
        parse_retry_after(&String::from_utf8_lossy(value.as_bytes()), Timestamp::now())
    });
    let body = response
        .body_mut()
        .with_config()
        .limit(LARGEST_OUTPUT as u64)
        .lossy_utf8(true);
    let body = body.read_to_string()?;
    Ok(Response {
        status: response.status().as_u16(),
        retry_after,
        body,
    })
}

/// The public authorities, and those of the system or of `SSL_CERT_FILE` and `SSL_CERT_DIR`.
#[cfg(feature = "https")]
fn authorities() -> ureq::tls::TlsConfig {
    let own = rustls_native_certs::load_native_certs();
    for error in &own.errors {
        tracing::debug!("some certificate authorities cannot be read: {error}");
    }
    let all = own
        .certs
        .iter()
        .chain(webpki_root_certs::TLS_SERVER_ROOT_CERTS);
    let all = all.map(|authority| ureq::tls::Certificate::from_der(authority).to_owned());
    ureq::tls::TlsConfig::builder()
        .root_certs(all.into())
        .build()
}

fn is_loopback(url: &Uri) -> bool {
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost"
        || host
            .parse()
            .is_ok_and(|address: IpAddr| address.is_loopback())
}

/// Seconds, or an HTTP date.
fn parse_retry_after(value: &str, now: Timestamp) -> Option<Duration> {
    let seconds = match value.trim().parse::<f64>() {
        Ok(seconds) => seconds,
        Err(_not_a_number) => {
            let date = jiff::fmt::rfc2822::parse(value.trim()).ok()?;
            date.timestamp().duration_since(now).as_secs_f64()
        }
    };
    Some(Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let wait = |value| parse_retry_after(value, "2026-01-05T10:00:00Z".parse().unwrap());
        assert_eq!(wait(" 7"), Some(Duration::from_secs(7)));
        assert_eq!(
            wait("Mon, 05 Jan 2026 10:00:30 GMT"),
            Some(Duration::from_secs(30))
        );
        assert_eq!(wait("Mon, 05 Jan 2026 09:00:00 GMT"), Some(Duration::ZERO));
        assert_eq!(wait("1e300"), Some(Duration::MAX));
        assert_eq!(wait("later"), None);
    }
}
