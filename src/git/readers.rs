//! The open handles through which objects are read.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout};
use std::sync::{Mutex, OnceLock};

use anyhow::{Context, Result, bail};
use git2::Odb;

use super::ObjectId;

#[derive(Default)]
pub struct ObjectReaders {
    pub repository: OnceLock<Option<Odb<'static>>>,
    pub scratch: OnceLock<Option<Odb<'static>>>,
    pub contents: Mutex<Option<CatFile>>,
    pub sizes: Mutex<Option<CatFile>>,
}

/// A running `git cat-file`. It ends when it is dropped, since that closes its stdin.
pub struct CatFile {
    child: Child,
    answers: BufReader<ChildStdout>,
    pub sees_scratch: bool,
}

impl CatFile {
    pub fn new(mut child: Child, sees_scratch: bool) -> Result<Self> {
        let answers = BufReader::new(child.stdout.take().context("git has no stdout")?);
        Ok(Self {
            child,
            answers,
            sees_scratch,
        })
    }

    pub fn size(&mut self, id: &ObjectId) -> Result<Option<u64>> {
        let requests = self.child.stdin.as_mut().context("git has no stdin")?;
        requests.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        match header.split_whitespace().collect::<Vec<_>>()[..] {
            [_, "missing"] => Ok(None),
            [_, _, size] => Ok(Some(size.parse()?)),
            _ => bail!("git stopped at the object {id}"),
        }
    }

    pub fn content(&mut self, id: &ObjectId) -> Result<Option<Vec<u8>>> {
        let Some(size) = self.size(id)? else {
            return Ok(None);
        };
        let mut content = vec![0; usize::try_from(size)? + "\n".len()];
        self.answers.read_exact(&mut content)?;
        content.pop();
        Ok(Some(content))
    }
}
