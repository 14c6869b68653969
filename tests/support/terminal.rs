//! Runs the binary as a person would: at a terminal.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;

use rustix::fs::{Mode, OFlags};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

use super::{BINARY, Outcome, Sandbox};

/// A terminal on which some text has been typed already. It closes when this is dropped.
pub struct Terminal {
    controller: File,
}

impl Terminal {
    pub fn with_typed(text: &str) -> Self {
        let controller = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        rustix::io::fcntl_setfd(&controller, rustix::io::FdFlags::CLOEXEC).unwrap();
        grantpt(&controller).unwrap();
        unlockpt(&controller).unwrap();
        let mut controller = File::from(controller);
        controller.write_all(text.as_bytes()).unwrap();
        Self { controller }
    }

    /// For a child's stdin, stdout or stderr.
    pub fn device(&self) -> OwnedFd {
        let name = ptsname(&self.controller, Vec::new()).unwrap();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        rustix::fs::open(OsStr::from_bytes(name.as_bytes()), flags, Mode::empty()).unwrap()
    }
}

impl Sandbox {
    /// `typed` is waiting on the terminal when the command starts. Everything on the screen is in `stdout`.
    pub fn gate_at_terminal(&self, args: &[&str], typed: &str) -> Outcome {
        let mut terminal = Terminal::with_typed(typed);
        let mut command = self.command(BINARY);
        command
            .args(args)
            .env("TERM", "xterm")
            .stdin(terminal.device())
            .stdout(terminal.device())
            .stderr(terminal.device());
        let mut child = command.spawn().unwrap();
        drop(command);

        let mut screen = Vec::new();
        // Linux reports the end of a terminal's output as an I/O error.
        if let Err(error) = terminal.controller.read_to_end(&mut screen) {
            assert_eq!(
                error.raw_os_error(),
                Some(rustix::io::Errno::IO.raw_os_error())
            );
        }
        let stdout = String::from_utf8_lossy(&screen).replace("\r\n", "\n");
        Outcome {
            code: child.wait().unwrap().code().unwrap_or(-1),
            stdout,
            stderr: String::new(),
        }
    }
}
