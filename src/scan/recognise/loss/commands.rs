//! What is lost if one shell command fails, told by its program and its subcommands.

use super::kind::Loss;
use super::names::{names_leftovers, parts};
use crate::project::checks::runs_a_check;
use crate::syntax::tables::names;
use crate::text::file_name;

const READING_PROGRAMS: &str = "cat ls head tail find stat du df wc jq yq sort uniq cut tr awk basename dirname \
    readlink realpath file tree ps lsof uname hostname id whoami date env printenv free nproc pwd journalctl dmesg \
    grep egrep fgrep rg diff cmp read let expr which command type pgrep shift tput sysctl getent";
const READING_SUBCOMMANDS: &str = "logs log ls list ps show status inspect describe get view info version --version diff rev-parse rev-list ls-files \
    ls-remote symbolic-ref merge-base images events top";
const CLEANING_PROGRAMS: &str = "kill pkill killall umount wait rmdir unset deactivate";
const CLEANING_SUBCOMMANDS: &str =
    "rm rmi down stop kill prune clean cleanup uninstall unload detach logout unset";
/// Tools whose second or third word says what they do.
const TOOLS: &str = "git gh docker podman docker-compose kubectl helm kind systemctl launchctl npm pnpm yarn pip brew \
    go cargo tmux security hdiutil node python python3";

/// `None` for a command that only prints. While `is_tidying`, every removal is clean-up.
pub(super) fn loss(command: &str, is_tidying: bool) -> Option<Loss> {
    let mut words = command
        .split_whitespace()
        .skip_while(|word| names("sudo ! \\ time", word) || word.contains('='));
    let program = file_name(words.next()?);
    let mut subcommands = words
        .filter(|word| *word == "--version" || !word.starts_with('-'))
        .take(2);
    if runs_a_check(command) {
        return Some(Loss::Effect);
    }
    Some(match program {
        "echo" | "printf" | "true" | ":" | "cd" | "sleep" => return None,
        "rm" | "unlink" if is_tidying || names_leftovers(command) => Loss::CleanUp,
        "sed" if !command.contains(" -i") => Loss::Value,
        "rm" | "unlink" | "sed" | "cp" | "mv" | "mkdir" | "chmod" | "chown" | "ln" | "tar"
        | "rsync" => Loss::Effect,
        _ if names(READING_PROGRAMS, program) && !command.contains(" -delete") => Loss::Value,
        _ if names(CLEANING_PROGRAMS, program) => Loss::CleanUp,
        _ if names(TOOLS, program) => subcommands
            .find_map(subcommand_loss)
            .unwrap_or(Loss::Unknown),
        _ if parts(program)
            .iter()
            .any(|part| names("cleanup teardown", part)) =>
        {
            Loss::CleanUp
        }
        _ => Loss::Unknown,
    })
}

fn subcommand_loss(word: &str) -> Option<Loss> {
    if names("run exec push create apply install commit publish", word) {
        Some(Loss::Effect)
    } else if names(READING_SUBCOMMANDS, word) {
        Some(Loss::Value)
    } else {
        (names(CLEANING_SUBCOMMANDS, word) || word.starts_with("kill-")).then_some(Loss::CleanUp)
    }
}
