//! Runs real children.

use std::time::Duration;

use super::{Ending, Job, NotStarted};

#[test]
fn input_and_output_larger_than_a_pipe_do_not_stall() {
    let input = vec![b'x'; 1 << 20];
    let finished = Job::argv(&["cat"]).stdin(input.clone()).run().unwrap();
    assert!(finished.succeeded());
    assert_eq!(finished.stdout.bytes, input);
}

#[test]
fn a_child_may_leave_its_input_unread() {
    let finished = Job::shell("echo no >&2; exit 3")
        .stdin(vec![0; 1 << 20])
        .run()
        .unwrap();
    assert_eq!(finished.ending, Ending::Exited(3));
    assert_eq!(finished.tail(5), "no");
}

#[test]
fn the_limit_keeps_the_end_and_counts_the_rest() {
    let finished = Job::shell("head -c 300000 /dev/zero; printf end")
        .limit(3)
        .run()
        .unwrap();
    assert_eq!(
        (finished.stdout.text().as_ref(), finished.stdout.dropped),
        ("end", 300_000)
    );
}

#[test]
fn endless_output_can_be_cut_short() {
    let finished = Job::argv(&["yes"])
        .limit(1000)
        .hang_up_at_limit()
        .run()
        .unwrap();
    assert!(finished.stdout.dropped > 0 && !finished.succeeded());
}

#[test]
fn a_child_that_ignores_the_request_to_stop_is_killed() {
    let job = Job::shell("trap '' TERM; sleep 600").timeout(Duration::from_millis(200));
    assert_eq!(job.run().unwrap().ending, Ending::TimedOut);
}

#[test]
fn a_background_grandchild_does_not_outlive_the_child() {
    let folder = tempfile::tempdir().unwrap();
    let job = Job::shell("mkfifo held; sleep 600 <>held & exec 3>held").folder(folder.path());
    assert!(job.run().unwrap().succeeded());
    // Opening a FIFO for writing, without waiting, fails once it has no reader.
    let flags = rustix::fs::OFlags::WRONLY | rustix::fs::OFlags::NONBLOCK;
    let open = || rustix::fs::open(folder.path().join("held"), flags, rustix::fs::Mode::empty());
    // A killed process takes a moment to let go of its files.
    for _ in (0..500).take_while(|_| open().is_ok()) {
        std::thread::sleep(Duration::from_millis(10));
    }
    assert_eq!(open().err(), Some(rustix::io::Errno::NXIO));
}

#[test]
fn a_signal_is_not_an_exit_code() {
    assert_eq!(
        Job::shell("kill -9 $$").run().unwrap().ending,
        Ending::Signalled(9)
    );
}

#[test]
fn a_missing_program_is_an_error_of_its_own() {
    for words in [&["crucible-no-such-program"][..], &[]] {
        assert!(Job::argv(words).run().unwrap_err().is::<NotStarted>());
    }
}
