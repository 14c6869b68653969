//! Sixteen commands at once, in several work trees, while something else keeps locking the index.

use std::fs::File;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::support::{Outcome, Sandbox};
use crate::writers::{assert_nothing_is_lost, run_attended, workplace};

const COMMANDS: [&str; 4] = [
    "journal log note",
    "review run --staged --agent mine",
    "proof import speed --baseline ../timings --candidate ../timings --max-ratio 2",
    "relay offer \"${PWD##*/}\" --note n",
];

fn lock_now_and_then(locks: &[PathBuf], done: &AtomicBool) {
    for lock in locks
        .iter()
        .cycle()
        .take_while(|_| !done.load(Ordering::Relaxed))
    {
        let is_ours = File::create_new(lock).is_ok();
        std::thread::sleep(Duration::from_millis(30));
        if is_ours {
            std::fs::remove_file(lock).unwrap();
        }
    }
}

/// Runs the commands all at once in each of four work trees with staged code, and returns those.
fn crowd(repo: &Sandbox, commands: [&str; 4]) -> Vec<Sandbox> {
    let names = ["a", "b", "c", "d"];
    let mut trees = Vec::new();
    for (number, name) in names.iter().enumerate() {
        repo.git(&["worktree", "add", "-q", &format!("../{name}")])
            .passes();
        let tree = repo
            .at(repo.outside(name))
            .with_env("N", number.to_string());
        tree.write("code.py", format!("TREE = {name:?}\n"))
            .stage_all();
        trees.push(tree);
    }
    let locks = names.map(|name| repo.path(format!(".git/worktrees/{name}/index.lock")));
    let done = AtomicBool::new(false);
    let outcomes: Vec<Outcome> = std::thread::scope(|scope| {
        scope.spawn(|| lock_now_and_then(&locks, &done));
        let start = |tree| {
            commands.map(|command| {
                scope.spawn(move || Sandbox::sh(tree, &format!("crucible-gate {command}")))
            })
        };
        let running: Vec<_> = trees.iter().flat_map(start).collect();
        let outcomes = running
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect();
        done.store(true, Ordering::Relaxed);
        outcomes
    });
    for outcome in outcomes {
        outcome.passes();
    }
    trees
}

#[test]
fn sixteen_at_once_all_finish_and_every_record_is_whole() {
    let repo = workplace();
    let trees = crowd(&repo, COMMANDS);
    for tree in &trees {
        tree.gate(&["journal", "verify"])
            .passes()
            .says("4 rounds, 3 records");
        tree.check(&["--staged"]).passes();
    }
    assert_nothing_is_lost(&repo);
}

#[test]
fn a_team_s_commands_share_one_repository() {
    let repo = workplace();
    repo.sh("for N in 0 1 2 3; do N=$N bot; done").passes();
    let commands = [
        "waive --change --request --reason r",
        "proof tests --staged",
        "review pull $N --agent mine",
        "status --since 30d; crucible-gate replay origin/work$N",
    ];
    for (number, tree) in crowd(&repo, commands).iter().enumerate() {
        assert_eq!(tree.records("requests").len(), 1);
        assert_eq!(tree.records("test-runs").len(), 1);
        tree.check(&["--range", &format!("main..refs/crucible/pulls/{number}")])
            .passes();
    }
    assert_nothing_is_lost(&repo);
}

#[test]
fn people_who_answer_at_once_lose_no_answer() {
    let repo = workplace();
    repo.sh("for N in 0 1 2 3; do N=$N ASK=yes bot; done")
        .passes();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let outcome = run_attended(&repo, "crucible-gate waive");
                assert!(matches!(outcome.code, 0 | 2), "{}", outcome.text());
            });
        }
    });
    run_attended(&repo, "crucible-gate waive").passes();
    for number in 0..4 {
        repo.check(&["--range", &format!("main..work{number}")])
            .passes();
    }
    assert_nothing_is_lost(&repo);
}

#[test]
fn an_index_that_stays_locked_is_named_and_the_verdict_is_not_lost() {
    let repo = workplace();
    repo.write(".git/index.lock", "")
        .gate(&["review", "run", "--staged", "--agent", "mine"])
        .is_undecided()
        .says("index.lock");
    repo.sh("rm .git/index.lock; crucible-gate review attach; crucible-gate check --staged")
        .passes();
}
