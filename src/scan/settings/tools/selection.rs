//! Rules chosen by code prefix, as in ruff and flake8, where the longest prefix decides.

use crate::scan::settings::rows::Entries;
use crate::scan::settings::setting::{Setting, ToolSettings};
use crate::syntax::data::Node;

/// Present where codes that nothing names may be on.
const OPEN: &str = "unlisted codes";
const RULE: &str = "code";

pub(super) struct Selection {
    /// What is on without a `select`.
    pub(super) selected: &'static [&'static str],
    /// What is off without an `ignore`.
    pub(super) ignored: &'static [&'static str],
    /// In ruff `E` does not cover `ERA001`, though a few short prefixes do span linters.
    pub(super) whole_linters: bool,
}

impl Selection {
    pub(super) fn read(&self, section: &Node, settings: &mut ToolSettings) {
        let explicit = section.get("select").is_some();
        for (key, defaults, rank) in [
            ("select", self.selected, 1.0),
            ("ignore", self.ignored, 0.0),
        ] {
            if section.get(key).is_none() && !settings.inherits {
                for code in defaults {
                    settings.put(
                        self.code(code, rank, section.line)
                            .assuming(rank, 0.0)
                            .blocking(key == "select")
                            .shown(format!("the default {key}: {code}")),
                    );
                }
            }
        }
        for key in ["select", "extend-select"] {
            for (code, line) in codes(section, key) {
                settings.put(self.code(&code, 1.0, line).shown(format!("{key}: {code}")));
            }
        }
        // Without a `select`, what is on depends on the tool's version and plugins, so an ignored code counts as on.
        let open = !explicit || settings.inherits;
        if open {
            settings.put(Setting::required(OPEN, "", section.line).by_default(f64::NAN));
        }
        let mut ignored = Vec::new();
        for key in ["ignore", "extend-ignore"] {
            ignored.extend(
                codes(section, key)
                    .into_iter()
                    .map(|(code, line)| self.ignored(key, &code, line, settings)),
            );
        }
        let per_file: Vec<_> = per_file(section)
            .into_iter()
            .map(|(files, code, line)| {
                (
                    files,
                    self.ignored("per-file-ignores", &code, line, settings),
                )
            })
            .collect();
        for setting in ignored {
            settings.put(setting);
        }
        for (files, setting) in per_file {
            settings.scoped(&files, |settings| settings.put(setting));
        }
    }

    fn ignored(&self, key: &str, code: &str, line: usize, settings: &ToolSettings) -> Setting {
        let setting = self.code(code, 0.0, line).shown(format!("{key}: {code}"));
        if settings.deciding(&setting).is_none() {
            setting.under(OPEN, "")
        } else {
            setting
        }
    }

    fn code(&self, code: &str, rank: f64, line: usize) -> Setting {
        let code = if code == "ALL" { "" } else { code };
        let letters = code.bytes().take_while(u8::is_ascii_alphabetic).count();
        let shortest = if self.whole_linters && !code.starts_with("PL") {
            letters
        } else {
            1
        };
        let prefixes = (shortest.max(1)..code.len().min(12))
            .rev()
            .filter_map(|length| code.get(..length));
        Setting::new(RULE, code, rank, line).under_items(prefixes.chain([""]).map(str::to_owned))
    }
}

/// Codes under their present names.
fn codes(section: &Node, key: &str) -> Vec<(String, usize)> {
    let entries = section
        .get(key)
        .map(|node| Entries::Words.of(node))
        .unwrap_or_default();
    entries
        .into_iter()
        .map(|(code, line)| (code.replace("TCH", "TC").replace("TRIO", "ASYNC1"), line))
        .collect()
}

/// A table from pattern to codes, or flake8's text `a.py:E1,E2 b.py:E3`.
fn per_file(section: &Node) -> Vec<(String, String, usize)> {
    let mut found = Vec::new();
    for node in ["per-file-ignores", "extend-per-file-ignores"]
        .into_iter()
        .filter_map(|key| section.get(key))
    {
        for (files, codes) in node.entries() {
            found.extend(
                Entries::Words
                    .of(codes)
                    .into_iter()
                    .map(|(code, line)| (files.clone(), code, line)),
            );
        }
        let mut files = String::new();
        for (word, line) in Entries::Words.of(node) {
            let code = word
                .rsplit_once(':')
                .map_or(word.as_str(), |(pattern, code)| {
                    pattern.clone_into(&mut files);
                    code
                });
            if !code.is_empty() {
                found.push((files.clone(), code.to_owned(), line));
            }
        }
    }
    found
}
