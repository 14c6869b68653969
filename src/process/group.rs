//! Runs a child in a process group of its own, and leaves none of that group behind.

use std::io;
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::interrupt::{GLANCE, interrupted};
use super::outcome::Ending;

/// How long a child gets to clean up between being asked to stop and being killed.
const GRACE: Duration = Duration::from_secs(2);

pub(super) enum Failure {
    Start(io::Error),
    Supervise(io::Error),
}

/// This thread only waits for the child, so the time holds no polling delay.
pub(super) fn supervise(
    mut command: Command,
    timeout: Option<Duration>,
) -> Result<(Ending, Duration), Failure> {
    platform::isolate(&mut command);
    let (announce, news) = mpsc::channel();
    let watchdog = std::thread::Builder::new().spawn(move || watch(&news, timeout));
    let watchdog = watchdog.map_err(Failure::Supervise)?;

    let start = Instant::now();
    let mut child = command.spawn().map_err(Failure::Start)?;
    let announced = platform::group_of(&mut child)
        .and_then(|group| announce.send(group).map_err(io::Error::other));
    // Our copies of the child's pipe ends live in the command.
    drop(command);
    let ended = announced.and_then(|()| platform::await_end(&mut child));
    let elapsed = start.elapsed();

    drop(announce);
    let stopped = watchdog
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    let swept = platform::sweep(&mut child);
    let status = ended
        .and(swept)
        .and_then(|()| child.wait())
        .map_err(Failure::Supervise)?;
    let late = stopped.map_err(Failure::Supervise)?;
    Ok((
        if late {
            Ending::TimedOut
        } else {
            status.into()
        },
        elapsed,
    ))
}

/// Stops the group at the time-out or on a signal, and says whether it had to.
/// The channel brings the child's group, and closes when the child has ended.
fn watch(news: &Receiver<platform::Group>, timeout: Option<Duration>) -> io::Result<bool> {
    let Ok(mut group) = news.recv() else {
        return Ok(false);
    };
    let still_runs_after = |wait| matches!(news.recv_timeout(wait), Err(RecvTimeoutError::Timeout));
    let start = Instant::now();
    while let Some(left) = timeout
        .unwrap_or(Duration::MAX)
        .checked_sub(start.elapsed())
    {
        if !still_runs_after(left.min(GLANCE)) {
            return Ok(false);
        }
        if interrupted() {
            break;
        }
    }
    group.ask_to_stop()?;
    if still_runs_after(GRACE) {
        group.kill()?;
    }
    Ok(true)
}

#[cfg(unix)]
mod platform {
    use std::os::unix::process::CommandExt;

    use rustix::io::{Errno, retry_on_intr};
    use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

    use super::{Child, Command, io};

    pub(super) fn isolate(command: &mut Command) {
        command.process_group(0);
    }

    /// Leaves the child unreaped, so that its id cannot pass to a stranger before the sweep.
    pub(super) fn await_end(child: &mut Child) -> io::Result<()> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        retry_on_intr(|| waitid(WaitId::Pid(Pid::from_child(child)), options))?;
        Ok(())
    }

    /// The id of its leader.
    pub(super) struct Group(u32);

    pub(super) fn group_of(child: &mut Child) -> io::Result<Group> {
        Ok(Group(child.id()))
    }

    impl Group {
        pub(super) fn ask_to_stop(&mut self) -> io::Result<()> {
            signal(self.0, Signal::TERM)
        }

        pub(super) fn kill(&mut self) -> io::Result<()> {
            signal(self.0, Signal::KILL)
        }
    }

    pub(super) fn sweep(child: &mut Child) -> io::Result<()> {
        signal(child.id(), Signal::KILL)
    }

    fn signal(leader: u32, signal: Signal) -> io::Result<()> {
        let group = Pid::from_raw(leader.cast_signed()).ok_or(io::ErrorKind::InvalidInput)?;
        match kill_process_group(group, signal) {
            // macOS answers "not permitted" for a group in which only zombies remain.
            Ok(()) | Err(Errno::SRCH | Errno::PERM) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }
}

#[cfg(not(unix))]
mod platform {
    use super::{Child, Command, io};

    pub(super) fn isolate(command: &mut Command) {
        std::os::windows::process::CommandExt::creation_flags(
            command,
            crate::process::NEW_PROCESS_GROUP,
        );
    }

    /// When the job object is dropped, or this process dies, Windows ends the child and all that it started.
    pub(super) struct Group(Option<win32job::Job>);

    pub(super) fn group_of(child: &mut Child) -> io::Result<Group> {
        let mut limits = win32job::ExtendedLimitInfo::new();
        let job = win32job::Job::create_with_limit_info(limits.limit_kill_on_job_close())?;
        match job.assign_process(std::os::windows::io::AsRawHandle::as_raw_handle(child) as isize) {
            // A child that has ended already cannot join.
            Err(error) if child.try_wait()?.is_none() => {
                child.kill()?;
                Err(error.into())
            }
            _ => Ok(Group(Some(job))),
        }
    }

    pub(super) fn await_end(child: &mut Child) -> io::Result<()> {
        child.wait().map(drop)
    }

    impl Group {
        /// A console program has no gentler way to be stopped from outside.
        pub(super) fn ask_to_stop(&mut self) -> io::Result<()> {
            self.kill()
        }

        pub(super) fn kill(&mut self) -> io::Result<()> {
            drop(self.0.take());
            Ok(())
        }
    }

    /// Its descendants go with the job object.
    pub(super) fn sweep(child: &mut Child) -> io::Result<()> {
        child.kill()
    }
}
