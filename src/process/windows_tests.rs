//! Runs real children on Windows. They need no git, so they also run under Wine.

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
            command
                .args(std::env::args().skip(1))
                .env(AS_CHILD, "sleep");
            println!("left {} behind", command.spawn().unwrap().id());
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
    let output = child_job("leave").run().unwrap().stdout.text().to_string();
    let id = output
        .split_once("left ")
        .unwrap()
        .1
        .split(' ')
        .next()
        .unwrap();
    let again = Job::argv(&["taskkill", "/F", "/PID", id]).run().unwrap();
    assert!(!again.succeeded(), "{id} was still there");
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
