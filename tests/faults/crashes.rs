//! A command that is killed, or finds the disk full, leaves nothing half done.

use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};

use crate::support::Sandbox;
use crate::writers::{WRITERS, Writer, assert_nothing_is_lost, attended, run_attended, workplace};

const KILLS: usize = 300;

fn prepared(repo: &Sandbox, writer: &Writer, number: usize) -> Sandbox {
    let repo = repo.with_env("N", number.to_string());
    repo.sh(writer.setup).passes();
    repo
}

fn kill_after(repo: &Sandbox, writer: &Writer, delay: Duration) {
    let (mut command, _terminal) =
        attended(repo, &format!("exec crucible-gate {}", writer.command));
    let mut child = command
        .process_group(0)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    std::thread::sleep(delay);
    kill_process_group(Pid::from_child(&child), Signal::KILL).unwrap();
    child.wait().unwrap();
}

#[test]
fn every_writing_command_survives_being_killed_at_random_moments() {
    let mut random = fastrand::Rng::with_seed(1);
    for writer in WRITERS {
        let workplace = workplace();
        // One whole run shows how long the command lives, so that the kills fall all over that time.
        let repo = prepared(&workplace, writer, 0);
        let start = Instant::now();
        run_attended(&repo, &format!("crucible-gate {}", writer.command)).passes();
        let lifetime = start.elapsed();
        for number in 1..=KILLS.div_ceil(WRITERS.len()) {
            let repo = prepared(&workplace, writer, number);
            kill_after(&repo, writer, lifetime.mul_f64(random.f64()));
            assert_nothing_is_lost(&repo);
            writer.assert_next_run_recovers(&repo);
        }
    }
}

/// A limit on the size of files makes writes fail part-way, as a full disk does, and needs no privilege.
#[test]
fn every_writing_command_survives_a_full_disk() {
    let mut failures = 0;
    for writer in WRITERS {
        let workplace = workplace();
        for blocks in [0, 1, 4] {
            let repo = prepared(&workplace, writer, blocks);
            let outcome = run_attended(
                &repo,
                &format!(
                    "trap '' XFSZ; ulimit -f {blocks}; exec crucible-gate {}",
                    writer.command
                ),
            );
            assert!(
                matches!(outcome.code, 0 | 2),
                "`{}`:\n{}",
                writer.command,
                outcome.text()
            );
            failures += usize::from(outcome.code == 2);
            assert_nothing_is_lost(&repo);
            writer.assert_next_run_recovers(&repo);
        }
    }
    assert!(
        failures >= WRITERS.len(),
        "only {failures} runs met the limit"
    );
}
