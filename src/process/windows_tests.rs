//! Runs real children on Windows. They need no git, so they also run under Wine.

use std::fs::File;
use std::time::Duration;

use super::{Ending, Job, NotStarted};

const AS_CHILD: &str = "CRUCIBLE_TEST_CHILD";

/// This test program again, as a child.
fn child_job(part: &str) -> Job {
    let program = std::env::current_exe().unwrap();
    let words = [
        program.to_str().unwrap(),
        "--nocapture",
        "--exact",
        "process::windows_tests::a_child_s_output_is_captured",
    ];
    Job::argv(&words).env(AS_CHILD, part)
}

/// Started as a child, this plays the part that it is given.
#[test]
fn a_child_s_output_is_captured() {
    match std::env::var(AS_CHILD).as_deref() {
        Ok("sleep") => std::thread::sleep(Duration::from_secs(600)),
        Ok("leave") => {
            let mut command = std::process::Command::new(std::env::current_exe().unwrap());
            command.args(std::env::args().skip(1)).env(AS_CHILD, "hold");
            let mut holder = command.spawn().unwrap();
            while File::open("held").unwrap().try_lock().is_ok() {
                assert!(holder.try_wait().unwrap().is_none());
            }
        }
        Ok("hold") => {
            let file = File::open("held").unwrap();
            file.lock().unwrap();
            std::thread::sleep(Duration::from_secs(600));
        }
        Ok(word) => println!("heard {word}"),
        Err(_unset) => assert!(
            child_job("é")
                .run()
                .unwrap()
                .stdout
                .text()
                .contains("heard é")
        ),
    }
}

#[test]
fn a_child_is_stopped_at_its_time_out() {
    let job = child_job("sleep").timeout(Duration::from_millis(500));
    assert_eq!(job.run().unwrap().ending, Ending::TimedOut);
}

#[test]
fn what_a_child_leaves_running_is_ended() {
    let folder = tempfile::tempdir().unwrap();
    let file = File::create(folder.path().join("held")).unwrap();
    assert!(
        child_job("leave")
            .folder(folder.path())
            .run()
            .unwrap()
            .succeeded()
    );
    let (report, locked) = std::sync::mpsc::channel();
    std::thread::spawn(move || report.send(file.lock()));
    locked
        .recv_timeout(Duration::from_secs(10))
        .expect("the holder of the lock is still there")
        .unwrap();
}

#[test]
fn a_batch_file_is_found_by_a_relative_path_and_gets_its_words_whole() {
    let folder = tempfile::Builder::new().prefix("a b").tempdir().unwrap();
    let script = "@echo [%1] %NoDefaultCurrentDirectoryInExePath%\r\n@exit /b 3\r\n";
    std::fs::write(folder.path().join("tool.cmd"), script).unwrap();
    let finished = Job::argv(&["./tool", "one two"])
        .folder(folder.path())
        .run()
        .unwrap();
    assert_eq!(finished.stdout.text().trim(), "[\"one two\"] 1");
    assert_eq!(finished.ending, Ending::Exited(3));
}

#[test]
fn a_shell_line_is_read_by_sh_or_by_nothing() {
    match Job::shell("echo start; exit 1").run() {
        Ok(finished) => assert_eq!(finished.ending, Ending::Exited(1)),
        Err(error) => assert!(error.is::<NotStarted>()),
    }
}
