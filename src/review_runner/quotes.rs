//! Checks a reviewer's findings against the files, and turns those that hold up into findings of the round.

use std::collections::HashSet;

use anyhow::{Result, bail};

use super::locate::line_of;
use crate::agents::diff::as_text;
use crate::git::{Change, Entry, FileChange, Repo, RepoPath};
use crate::project::is_lock_file;
use crate::review::Finding;
use crate::review::reply::ReplyFinding;
use crate::review::rounds::ReviewerReport;
use crate::review::session::Pass;
use crate::text::{mask_secrets, printable};

const TITLE_LENGTH: usize = 160;
const LARGEST_OUTSIDE_FILE: u64 = 4 << 20;

pub struct Examiner<'a> {
    pub repo: &'a Repo,
    pub change: &'a Change,
    pub pass: &'a Pass,
    pub keeps_witnesses: bool,
}

/// The findings that hold up, and why each other finding was thrown out.
pub struct Examined {
    pub report: ReviewerReport,
    pub discarded: Vec<String>,
}

impl Examiner<'_> {
    /// Ids start with `letter`. Where `all_must_hold`, one bad quote refuses the reply: nobody would look again.
    pub fn examine(
        &self,
        raised: &[ReplyFinding],
        letter: char,
        all_must_hold: bool,
    ) -> Result<Examined> {
        let own_ids = usable_ids(raised).filter(|_| letter == 'F');
        let mut examined = Examined {
            report: ReviewerReport::default(),
            discarded: Vec::new(),
        };
        for (position, finding) in raised.iter().enumerate() {
            let id = own_ids.as_ref().and_then(|ids| ids.get(position).cloned());
            match self.confirm_quote(
                finding,
                id.unwrap_or_else(|| format!("{letter}{}", position + 1)),
            )? {
                Ok(found) => examined.report.findings.push(found),
                Err(cause) => examined.discarded.push(format!(
                    "finding {} ({}): {cause}",
                    position + 1,
                    finding.path
                )),
            }
        }
        examined.report.discarded = examined.discarded.len();
        if !examined.discarded.is_empty() && (all_must_hold || examined.report.findings.is_empty())
        {
            bail!("{}", examined.discarded.join("; "));
        }
        Ok(examined)
    }

    /// The inner error says why the finding does not hold up.
    fn confirm_quote(
        &self,
        raised: &ReplyFinding,
        id: String,
    ) -> Result<Result<Finding, &'static str>> {
        let sides = self.sides(&raised.path)?;
        let Some(file) = sides.first() else {
            return Ok(Err("there is no such file in the reviewed content"));
        };
        let title = title_of(raised);
        if title.is_empty() {
            return Ok(Err("it does not say what is wrong; give it a title"));
        }
        let Some((line, quote)) = self.place(raised, &file.path, &sides)? else {
            return Ok(Err(if raised.quote.is_empty() {
                "it has no quote"
            } else {
                "its quote is not in the file"
            }));
        };
        Ok(Ok(Finding {
            quote,
            detail: raised.detail.clone(),
            weight: raised.weight,
            witness: raised.witness.clone().filter(|_| self.keeps_witnesses),
            ..Finding::in_file(file, id, line, title)
        }))
    }

    /// The edges of the named file in this pass, or else the file as the target has it.
    fn sides(&self, named: &str) -> Result<Vec<FileChange>> {
        let named = named.trim_matches(['`', '"', ' ']);
        let in_pass = |is_named: &dyn Fn(&str) -> bool| -> Vec<FileChange> {
            let is_it = |file: &&FileChange| {
                let path = file.path.to_string();
                is_named(&path) || is_named(&printable(&path))
            };
            self.pass.files.iter().filter(is_it).cloned().collect()
        };
        let exact = in_pass(&|path| path == named);
        if !exact.is_empty() {
            return Ok(exact);
        }
        let named = named.replace('\\', "/");
        let path = RepoPath::from(named.trim_start_matches("./"));
        if !self.pass.holds(&path)
            && let Some(entry) = self.outside_entry(&path)?
        {
            return Ok(vec![FileChange {
                path,
                old: None,
                new: Some(entry),
            }]);
        }
        // With a prefix such as `b/`, or the folder of the reviewer's copy; the longest match is meant.
        let mut prefixed = in_pass(&|path| named == path || named.ends_with(&format!("/{path}")));
        let longest = prefixed.iter().map(|file| file.path.as_bytes().len()).max();
        prefixed.retain(|file| Some(file.path.as_bytes().len()) == longest);
        Ok(prefixed)
    }

    fn outside_entry(&self, path: &RepoPath) -> Result<Option<Entry>> {
        let is_plain = |part: &[u8]| {
            !matches!(part, b"" | b"." | b"..") && !part.iter().any(u8::is_ascii_control)
        };
        if !path.as_bytes().split(|byte| *byte == b'/').all(is_plain) {
            return Ok(None);
        }
        match self.change.target_entry(self.repo, path)? {
            Some(entry)
                if entry.mode.is_file()
                    && self.repo.blob_size(&entry.id)? <= LARGEST_OUTSIDE_FILE =>
            {
                Ok(Some(entry))
            }
            _ => Ok(None),
        }
    }

    /// Looks in the new content, then in what was removed. Where there is no line to quote, none is asked for.
    fn place(
        &self,
        raised: &ReplyFinding,
        path: &RepoPath,
        sides: &[FileChange],
    ) -> Result<Option<(usize, String)>> {
        let new = sides.iter().take(1).filter_map(|file| file.new.as_ref());
        let mut has_no_lines = sides.iter().any(|file| {
            file.old
                .as_ref()
                .zip(file.new.as_ref())
                .is_some_and(|(old, new)| old.id == new.id)
        });
        for (position, entry) in new
            .chain(sides.iter().filter_map(|file| file.old.as_ref()))
            .enumerate()
        {
            let bytes = self.repo.content(entry)?;
            match as_text(path, &bytes).filter(|text| !text.trim().is_empty()) {
                Some(text) => {
                    if let Some(line) = line_of(&raised.quote, &text, raised.line) {
                        return Ok(Some((line, raised.quote.clone())));
                    }
                }
                None => has_no_lines |= position == 0,
            }
        }
        // A long lock file is shown as a list of packages, whose lines are not the file's.
        has_no_lines |= is_lock_file(&path.to_str_lossy());
        Ok(has_no_lines.then(|| (1, String::new())))
    }
}

/// The attacker's own ids, if every finding has a short one of its own that a text ruling can name.
fn usable_ids(raised: &[ReplyFinding]) -> Option<Vec<String>> {
    let is_short = |id: &String| {
        id.len() <= 16
            && id
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    };
    let ids: Vec<String> = raised
        .iter()
        .map(|finding| finding.id.clone().filter(is_short))
        .collect::<Option<_>>()?;
    (ids.iter()
        .map(|id| id.to_lowercase())
        .collect::<HashSet<_>>()
        .len()
        == ids.len())
    .then_some(ids)
}

/// Secrets are masked before the title is cut, since half of one would no longer be recognised.
fn title_of(raised: &ReplyFinding) -> String {
    let source = if raised.title.trim().is_empty() {
        &raised.detail
    } else {
        &raised.title
    };
    let words = source.split_whitespace().collect::<Vec<_>>().join(" ");
    mask_secrets(&words).chars().take(TITLE_LENGTH).collect()
}
