//! The form that every record shares, and what makes one well formed.

use std::fmt;

use anyhow::{Context, Result, bail, ensure};
use bstr::ByteSlice;
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::canonical;
use crate::git::RepoPath;
use crate::text::{decode, is_lower_hex, sha256_hex};

pub const FOLDER: &str = ".crucible";
pub(super) const MAX_BYTES: u64 = 32 << 20;
/// The kinds that have a format 2. Every other kind has only format 1.
const FORMAT_2_KINDS: [&str; 4] = ["verdict", "test-run", "request", "refusal"];
const ENVELOPE_KEYS: [&str; 4] = ["version", "kind", "created", "signature"];

/// Which list in `[trust]` must sign a kind of record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signers {
    Reviewers,
    People,
    /// The record decides nothing, so it needs no signature.
    Anyone,
}

/// A record's own fields, which stand beside `version`, `kind`, `created` and `signature` in its file.
/// They hold no quoted source, no command output and no absolute path.
pub trait Record: Serialize + DeserializeOwned {
    /// Lower-case letters and hyphens. The folder is this with an `s`.
    const KIND: &'static str;
    const SIGNED_BY: Signers = Signers::Reviewers;
    /// Whether later changes are judged by it too, so that `prune` must keep it.
    const OUTLIVES_ITS_CHANGE: bool = false;

    /// 2 if a release that knows only format 1 could not read this record. It then says to upgrade.
    fn format(&self) -> u64 {
        1
    }

    /// One line for the journal.
    fn summary(&self) -> String;

    /// What the types alone cannot refuse.
    fn validate(&self) -> Result<()> {
        Ok(())
    }
}

/// A kind of record, for code that handles every kind alike.
#[derive(Clone, Copy)]
pub struct Kind {
    pub name: &'static str,
    pub signed_by: Signers,
    pub outlives_its_change: bool,
    /// The summary, or why the fields are not valid.
    pub summarize: fn(&Envelope) -> Result<String>,
}

impl Kind {
    pub const fn of<T: Record>() -> Self {
        Self {
            name: T::KIND,
            signed_by: T::SIGNED_BY,
            outlives_its_change: T::OUTLIVES_ITS_CHANGE,
            summarize: |envelope| Ok(envelope.body::<T>()?.summary()),
        }
    }
}

/// A record that was read, and that the policy trusts.
#[derive(Clone, Debug)]
pub struct Stored<T> {
    pub path: RepoPath,
    /// As the record states it.
    pub created: Timestamp,
    /// The principal in `[trust]` that signed it, where a signature is demanded.
    pub signer: Option<String>,
    pub record: T,
}

/// The error for a record that a later release wrote.
#[derive(Debug)]
pub struct NewerFormat(u64);

impl fmt::Display for NewerFormat {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "it has format version {}, which is newer than this release knows",
            self.0
        )
    }
}

impl std::error::Error for NewerFormat {}

/// A record of any kind.
#[derive(Clone, Debug)]
pub struct Envelope {
    pub kind: String,
    pub created: Timestamp,
    fields: Map<String, Value>,
}

impl Envelope {
    pub(super) fn new<T: Record>(record: &T, created: Timestamp) -> Result<Self> {
        let Value::Object(body) = serde_json::to_value(record)? else {
            bail!("a {} has no fields", T::KIND)
        };
        ensure!(
            ENVELOPE_KEYS.iter().all(|key| !body.contains_key(*key)),
            "a {} uses a reserved field name",
            T::KIND
        );
        let head = [
            ("version", record.format().into()),
            ("kind", T::KIND.into()),
            ("created", format!("{created:.6}").into()),
        ];
        let fields: Map<String, Value> = head
            .into_iter()
            .map(|(key, value)| (key.to_owned(), value))
            .chain(body)
            .collect();
        Self::parse(&serde_json::to_vec(&fields)?)
    }

    /// Reads a record without asking whether its name is right.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        ensure!(
            bytes.len() as u64 <= MAX_BYTES,
            "it is larger than the limit of {MAX_BYTES} bytes"
        );
        let Value::Object(fields) =
            canonical::parse(&decode(bytes)?).context("it is not valid JSON")?
        else {
            bail!("it is not a JSON object");
        };
        let kind = fields.get("kind").and_then(Value::as_str);
        match fields.get("version").and_then(Value::as_u64) {
            Some(1) => {}
            Some(2) if kind.is_some_and(|kind| FORMAT_2_KINDS.contains(&kind)) => {}
            Some(newer) if newer > 1 => return Err(NewerFormat(newer).into()),
            _ => bail!("it has no format version"),
        }
        let text = |key: &str| {
            fields
                .get(key)
                .and_then(Value::as_str)
                .with_context(|| format!("it has no `{key}`"))
        };
        let created = text("created")?
            .parse()
            .context("its `created` is not a time")?;
        let envelope = Self {
            kind: text("kind")?.to_owned(),
            created,
            fields,
        };
        envelope.signature()?;
        Ok(envelope)
    }

    /// Reads the record at `path`, which must be the name that its content gives.
    pub fn open(path: &RepoPath, bytes: &[u8]) -> Result<Self> {
        let envelope = Self::parse(bytes)?;
        ensure!(
            has_record_path(path) && envelope.path() == *path,
            "its content does not match its name, so it was edited"
        );
        Ok(envelope)
    }

    pub fn path(&self) -> RepoPath {
        RepoPath::new(format!(
            "{}/{}.json",
            folder_of(&self.kind),
            sha256_hex(canonical::encode(&self.fields).as_bytes())
        ))
    }

    pub fn body<T: Record>(&self) -> Result<T> {
        ensure!(
            self.kind == T::KIND,
            "it is a {}, not a {}",
            self.kind,
            T::KIND
        );
        let mut fields = self.fields.clone();
        fields.retain(|key, _| !ENVELOPE_KEYS.contains(&key.as_str()));
        let written = Value::Object(fields);
        let record =
            T::deserialize(&written).with_context(|| format!("it is not a valid {}", T::KIND))?;
        if let Some(key) = unknown_key(&written, &serde_json::to_value(&record)?) {
            bail!("it has the unknown field {key:?}");
        }
        record.validate()?;
        Ok(record)
    }

    pub(super) fn signature(&self) -> Result<Option<ssh_key::SshSig>> {
        let parse =
            |armored: &Value| ssh_key::SshSig::from_pem(armored.as_str().unwrap_or_default());
        self.fields
            .get("signature")
            .map(parse)
            .transpose()
            .context("its `signature` is not an SSH signature")
    }

    pub(super) fn set_signature(&mut self, armored: &str) {
        self.fields.insert("signature".to_owned(), armored.into());
    }

    /// What a signature covers: the canonical encoding of every other field.
    pub fn signed_content(&self) -> String {
        let mut fields = self.fields.clone();
        fields.remove("signature");
        canonical::encode(&fields)
    }

    pub fn to_file(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(&self.fields)? + "\n")
    }
}

pub fn folder_of(kind: &str) -> RepoPath {
    RepoPath::new(format!("{FOLDER}/{kind}s"))
}

/// `.crucible/<kind>s/<SHA-256>.json`. The gate refuses a file with such a name that is not a record.
pub fn has_record_path(path: &RepoPath) -> bool {
    let inside = path
        .as_bytes()
        .strip_prefix(FOLDER.as_bytes())
        .and_then(|rest| rest.strip_prefix(b"/"));
    inside
        .and_then(|rest| rest.strip_suffix(b".json")?.split_once_str("s/"))
        .is_some_and(|(kind, name)| {
            kind.iter()
                .all(|byte| byte.is_ascii_lowercase() || *byte == b'-')
                && name.len() == 64
                && is_lower_hex(name)
        })
}

/// A field that holds something, and that reading the record would ignore.
fn unknown_key<'a>(written: &'a Value, understood: &Value) -> Option<&'a str> {
    let is_blank = |value: &Value| {
        value.is_null() || *value == false || value.as_array().is_some_and(Vec::is_empty)
    };
    match (written, understood) {
        (Value::Object(written), Value::Object(understood)) => {
            written
                .iter()
                .find_map(|(key, value)| match understood.get(key) {
                    Some(understood) => unknown_key(value, understood),
                    None => (!is_blank(value)).then_some(key.as_str()),
                })
        }
        (Value::Array(written), Value::Array(understood)) => written
            .iter()
            .zip(understood)
            .find_map(|(a, b)| unknown_key(a, b)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::Note;

    fn note() -> Envelope {
        Envelope::new(
            &Note::new("keep the cache", &["DEC".to_owned()]),
            Timestamp::UNIX_EPOCH,
        )
        .unwrap()
    }

    #[test]
    fn a_reformatted_record_keeps_its_name_and_an_edited_one_does_not() {
        let (path, file) = (note().path(), note().to_file().unwrap());
        let reformatted = format!("\u{feff}{}", file.replace('\n', "\r\n").replace("  ", "\t"));
        assert!(Envelope::open(&path, reformatted.as_bytes()).is_ok());
        assert!(Envelope::open(&path, file.replace("keep", "drop").as_bytes()).is_err());
    }

    #[test]
    fn a_field_that_nothing_reads_is_refused() {
        let padded = note()
            .to_file()
            .unwrap()
            .replacen('{', r#"{"payload": "code","#, 1);
        let error = Envelope::parse(padded.as_bytes())
            .unwrap()
            .body::<Note>()
            .unwrap_err();
        assert!(error.to_string().contains("payload"));
    }
}
