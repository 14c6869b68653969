//! Runs the binary as a person would: at a terminal.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::process::Child;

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
        let mut terminal = Self {
            controller: File::from(controller),
        };
        terminal.type_text(text);
        terminal
    }

    pub fn type_text(&mut self, text: &str) {
        self.controller.write_all(text.as_bytes()).unwrap();
    }

    /// For a child's stdin, stdout or stderr.
    pub fn device(&self) -> OwnedFd {
        let name = ptsname(&self.controller, Vec::new()).unwrap();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        rustix::fs::open(OsStr::from_bytes(name.as_bytes()), flags, Mode::empty()).unwrap()
    }

    /// Starts the gate with all three streams here. Only the child holds them open, so the screen ends with it.
    pub fn start_gate(&self, sandbox: &Sandbox, args: &[&str]) -> Child {
        sandbox
            .command(BINARY)
            .args(args)
            .env("TERM", "xterm")
            .stdin(self.device())
            .stdout(self.device())
            .stderr(self.device())
            .spawn()
            .unwrap()
    }

    pub fn read_through(&mut self, ending: &str) -> String {
        let mut screen = Vec::new();
        while !screen.ends_with(ending.as_bytes()) {
            let mut byte = [0];
            self.controller.read_exact(&mut byte).unwrap();
            screen.extend(byte);
        }
        as_text(&screen)
    }

    pub fn read_rest(&mut self) -> String {
        let mut screen = Vec::new();
        // Linux reports the end of a terminal's output as an I/O error.
        if let Err(error) = self.controller.read_to_end(&mut screen) {
            assert_eq!(
                error.raw_os_error(),
                Some(rustix::io::Errno::IO.raw_os_error())
            );
        }
        as_text(&screen)
    }
}

fn as_text(screen: &[u8]) -> String {
    String::from_utf8_lossy(screen).replace("\r\n", "\n")
}

impl Sandbox {
    /// `typed` is waiting on the terminal when the command starts. Everything on the screen is in `stdout`.
    pub fn gate_at_terminal(&self, args: &[&str], typed: &str) -> Outcome {
        let mut terminal = Terminal::with_typed(typed);
        let mut child = terminal.start_gate(self, args);
        let stdout = terminal.read_rest();
        Outcome {
            code: child.wait().unwrap().code().unwrap_or(-1),
            stdout,
            stderr: String::new(),
        }
    }
}
