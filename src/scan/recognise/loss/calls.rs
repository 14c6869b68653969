//! What is lost if one call fails, told by its name.

use super::kind::Loss;
use super::names::{names_leftovers, parts};
use crate::syntax::tables::names;
use crate::syntax::words::{says, trailing_word};

/// As any word of a name: `getOrCreate` creates.
const EFFECTS: &str = "write save store persist commit flush fsync send post put patch publish emit upload notify \
    charge pay transfer submit enqueue exec execute run spawn system popen create mkdir makedirs mkdirs rename move \
    chmod chown symlink truncate migrate install deploy upsert";
/// As the first word. Some of `EFFECTS` are also nouns, so `readStore` only reads.
const READS: &str = "read get load loads parse try decode unmarshal deserialize stat lstat exists access find lookup \
    look list readdir listdir scandir glob walk match matches search test is has can detect probe peek resolve \
    realpath readlink abs rel require import from to as atoi unquote unescape strptime fromisoformat fromtimestamp \
    marshal serialize dumps stringify encode format compile count query scan sscanf sscan extract json text open \
    getattr getenv getwd getcwd getsize getmtime getpid isfile isdir iterdir rglob hostname executable user which \
    int float bool url date regexp number big uuid decimal atob btoa next canonicalize metadata var normalize \
    urlparse relative split recv current wait timeout";
const CLEANS: &str = "close aclose fclose closedir rollback shutdown kill killpg terminate stop unlock release dispose \
    cancel abort disconnect destroy cleanup clean teardown quit unsubscribe unregister unwatch unref detach end drain \
    free restore reset";
const REMOVES: &str = "remove removeall unlink rmdir rmtree rm delete del";
/// What is done to a string or a collection. Each says nothing by itself.
const PLAIN: &str = "append push add set insert update extend pop shift unshift clear len length size str string \
    trim strip lstrip rstrip lower upper lowercase uppercase join replace slice substring map filter reduce some \
    every any all each for sort sorted reverse keys values items entries includes contains starts ends startswith \
    endswith index min max sum round floor ceil dict tuple array object new isinstance path dirname basename \
    clone copy into unwrap expect ok err then concat now time error range enumerate zip group sprintf print log \
    debug info warn byte bytes buffer setdefault";
/// Receivers that talk to another machine, so that even `get` is a request.
const REMOTE: &str = "api http https requests httpx axios client urllib db rows tx conn";
/// Where a failed write cannot happen, or cannot be reported to anyone.
const OUTLETS: &str =
    "stdout stderr console builder sb bw buf hash hasher h w rw res resp response out discard tw";

/// A call as it is written.
pub(super) struct Call<'t> {
    /// All before the arguments: `self.db.save`.
    pub(super) callee: &'t str,
    pub(super) arguments: &'t str,
    pub(super) is_awaited: bool,
}

/// `None` for a call that says nothing by itself. While `is_tidying`, every removal is clean-up.
pub(super) fn loss(call: &Call<'_>, is_tidying: bool) -> Option<Loss> {
    let (receiver, name) = split(call.callee);
    let (words, owners) = (parts(name), parts(receiver));
    let first = words.first().map_or("", String::as_str);
    if cannot_fail(call, &owners, &words) {
        return Some(Loss::Nothing);
    }
    let undoes = says(call.arguments, &["lock_un"])
        || says(call.callee, &["\"kill"])
        || words.iter().any(|word| word == "kill");
    if names(CLEANS, first) || undoes {
        return Some(Loss::CleanUp);
    }
    if names(REMOVES, first) {
        let is_leftover =
            is_tidying || names_leftovers(call.arguments) || names_leftovers(call.callee);
        return Some(if is_leftover || first == "unlink" {
            Loss::CleanUp
        } else {
            Loss::Effect
        });
    }
    if is_tidying && names("chmod chdir", first)
        || says(call.arguments, &["rollback\"", "drop table if exists"])
    {
        return Some(Loss::CleanUp);
    }
    // `json.NewEncoder(file).Encode(value)` writes, and `text.encode()` does not.
    if first == "encode" && owners.iter().any(|owner| owner == "encoder") {
        return Some(Loss::Effect);
    }
    let has_effect = words.iter().any(|word| names(EFFECTS, word));
    let is_compound = words.iter().any(|word| names("try or and", word));
    if (names(READS, first) || first == "fetch" && words.len() > 1) && !(has_effect && is_compound)
    {
        let is_remote = owners.last().is_some_and(|owner| names(REMOTE, owner));
        return Some(match first {
            "open" if opens_for_writing(call) => Loss::Effect,
            _ if is_remote => Loss::Unknown,
            // A project's own `await loadStock()` may well be a request.
            "load" if call.is_awaited && owners.is_empty() => Loss::Unknown,
            _ => Loss::Value,
        });
    }
    if has_effect
        || first == "copy"
            && owners
                .last()
                .is_some_and(|owner| names("io fs shutil files file", owner))
    {
        return Some(Loss::Effect);
    }
    let is_type = name.starts_with(char::is_uppercase) && receiver.is_empty();
    let is_plain = names(PLAIN, first) || is_type;
    (!is_plain || call.is_awaited && first != "then").then_some(Loss::Unknown)
}

/// How many calls in a text are named like a write, a send or a command.
pub(crate) fn count_effects(code: &str) -> usize {
    let called = code.split('(').map(trailing_word);
    called
        .filter(|name| parts(name).first().is_some_and(|verb| names(EFFECTS, verb)))
        .count()
}

/// `a.b(x).save` is `a.b(x)` and `save`; `Vec::<u8>::new` is `Vec::<u8>` and `new`.
fn split(callee: &str) -> (&str, &str) {
    let bare = match callee.trim_end().strip_suffix('>') {
        Some(generic) => generic.rsplit_once('<').map_or(generic, |(name, _)| name),
        None => callee,
    };
    let bare = bare.trim_end_matches(|letter: char| !letter.is_alphanumeric());
    let name = trailing_word(bare);
    let receiver = bare.strip_suffix(name).unwrap_or_default();
    (receiver.trim().trim_start_matches("new"), name)
}

fn cannot_fail(call: &Call<'_>, owners: &[String], words: &[String]) -> bool {
    let is_outlet = |words: &[String]| words.last().is_some_and(|word| names(OUTLETS, word));
    let first_argument = parts(call.arguments.split(',').next().unwrap_or_default());
    match words.first().map_or("", String::as_str) {
        "setenv" | "unsetenv" | "sleep" => true,
        // A command-line parser's set-up, which fails only for a misspelled name.
        "mark" | "bind" | "register" => words
            .iter()
            .any(|word| names("flag flags pflag hidden deprecated", word)),
        "read" => owners == ["rand"],
        "fprint" | "fprintf" | "fprintln" | "copy" => {
            is_outlet(&first_argument) && first_argument != ["out"]
        }
        "write" | "writeln" | "flush" | "encode" if owners.is_empty() || owners == ["io"] => {
            (words.len() == 1 || words == ["write", "string"]) && is_outlet(&first_argument)
        }
        "write" | "flush" | "encode" => is_outlet(owners),
        _ => false,
    }
}

/// `open(path, "w")` and `os.OpenFile(path, os.O_WRONLY, 0)`.
fn opens_for_writing(call: &Call<'_>) -> bool {
    let modes = [
        "\"w", "'w", "\"a\"", "'a'", "\"x", "'x", "O_WRONLY", "O_RDWR", "O_CREAT",
    ];
    modes.iter().any(|mode| call.arguments.contains(mode))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_is_told_by_its_verb() {
        let expected = [
            ("fs.readFileSync", "(file)", Some(Loss::Value)),
            ("readStore", "()", Some(Loss::Value)),
            ("serde_json::from_str::<Order>", "(text)", Some(Loss::Value)),
            ("users.getOrCreate", "(name)", Some(Loss::Effect)),
            ("open", "(path, 'w')", Some(Loss::Effect)),
            ("os.Remove", "(tmpPath)", Some(Loss::CleanUp)),
            ("os.Remove", "(template)", Some(Loss::Effect)),
            ("api.get", "('/users')", Some(Loss::Unknown)),
            ("ledger.reconcile", "()", Some(Loss::Unknown)),
            ("fmt.Fprintf", "(os.Stderr, text)", Some(Loss::Nothing)),
            ("rows.append", "(row)", None),
        ];
        for (callee, arguments, lost) in expected {
            let call = Call {
                callee,
                arguments,
                is_awaited: false,
            };
            assert_eq!(loss(&call, false), lost, "{callee}{arguments}");
        }
    }
}
