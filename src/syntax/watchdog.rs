//! Ends the process when a grammar hangs in a place where it cannot be cancelled.

use std::io::Write;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::error::Problem;
use crate::text::printable;

/// Time for a cancelled parse to return by itself, which gives the better report.
const GRACE: Duration = Duration::from_secs(1);
const ROUND: Duration = Duration::from_millis(250);

/// Made only when it is needed, since an error may capture a backtrace.
type MakeError = Box<dyn Fn() -> anyhow::Error + Send>;

struct Watch {
    started: bool,
    parses: Vec<(ThreadId, Instant, MakeError)>,
}

static WATCH: Mutex<Watch> = Mutex::new(Watch {
    started: false,
    parses: Vec::new(),
});

/// While this lives, the thread's parse is watched.
pub(super) struct Watched;

pub(super) fn watch(deadline: Instant, error: MakeError) -> Result<Watched> {
    let mut watch = lock();
    if !watch.started {
        thread::Builder::new()
            .spawn(patrol)
            .context("cannot start the thread that watches the parser")?;
        watch.started = true;
    }
    watch
        .parses
        .push((thread::current().id(), deadline + GRACE, error));
    Ok(Watched)
}

impl Drop for Watched {
    fn drop(&mut self) {
        lock()
            .parses
            .retain(|(thread, ..)| *thread != thread::current().id());
    }
}

fn lock() -> MutexGuard<'static, Watch> {
    WATCH.lock().unwrap_or_else(PoisonError::into_inner)
}

fn patrol() {
    loop {
        thread::sleep(ROUND);
        if let Some((.., error)) = lock()
            .parses
            .iter()
            .find(|(_, deadline, _)| *deadline < Instant::now())
        {
            let Problem { message, help } = Problem::from(&error());
            let report = format!("error: {}\n  help: {help}", printable(&message));
            if let Err(error) = writeln!(std::io::stderr(), "{report}") {
                // The exit code still tells the caller that nothing was decided.
                tracing::debug!("cannot report that a parser hangs: {error}");
            }
            std::process::exit(2);
        }
    }
}
