//! The files that an editing tool's call changes, whichever tool and host it is.

use serde_json::Value;

use super::fields::text;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct FileWrite {
    pub(super) path: String,
    /// The text that goes; `None` when that is the whole file.
    pub(super) removed: Option<String>,
    pub(super) added: String,
}

pub(super) fn of_tool(input: &Value) -> Vec<FileWrite> {
    if let Some(replacements) = input["replacements"].as_array() {
        return replacements.iter().flat_map(of_tool).collect();
    }
    let Some(path) = text(
        input,
        &[
            "/file_path",
            "/filePath",
            "/path",
            "/notebook_path",
            "/target_file",
        ],
    ) else {
        return of_patch(
            text(input, &["", "/command", "/patchText", "/patch", "/input"]).unwrap_or_default(),
        );
    };
    let edits = input["edits"]
        .as_array()
        .map_or(std::slice::from_ref(input), Vec::as_slice);
    let joined = |pointers: &[&str]| {
        edits
            .iter()
            .filter_map(|edit| text(edit, pointers))
            .collect::<Vec<_>>()
            .join("\n")
    };
    let removed = Some(joined(&["/old_string", "/oldString", "/old_str"]))
        .filter(|removed| !removed.is_empty());
    let added = joined(&[
        "/new_string",
        "/newString",
        "/new_str",
        "/content",
        "/contents",
        "/file_text",
        "/code",
    ]);
    vec![FileWrite {
        path: path.to_owned(),
        removed,
        added,
    }]
}

/// The `apply_patch` format: a `*** Update File: path` line, then lines that start with + or -.
pub(super) fn of_patch(patch: &str) -> Vec<FileWrite> {
    let mut writes: Vec<FileWrite> = Vec::new();
    for line in patch.lines() {
        if let Some((verb, path)) = line
            .trim()
            .strip_prefix("*** ")
            .and_then(|header| header.split_once(": "))
        {
            if let ("Move to", Some(moved)) = (verb, writes.last_mut()) {
                moved.removed = None;
            }
            let removed = (verb == "Update File").then(String::new);
            writes.push(FileWrite {
                path: path.trim().to_owned(),
                removed,
                added: String::new(),
            });
            continue;
        }
        match (writes.last_mut(), line.split_at_checked(1)) {
            (Some(write), Some(("+", text))) => write.added.extend([text, "\n"]),
            (
                Some(FileWrite {
                    removed: Some(removed),
                    ..
                }),
                Some(("-", text)),
            ) => removed.extend([text, "\n"]),
            _ => {}
        }
    }
    writes
}
