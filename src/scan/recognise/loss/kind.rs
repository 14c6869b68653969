//! The answers, from the least that can be lost to the most.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Loss {
    /// It cannot fail, or nobody could be told: `os.Setenv("A", "1")`, `fmt.Fprintln(os.Stderr, text)`.
    Nothing,
    /// It only reads or parses: `JSON.parse(text)`.
    Value,
    /// It only cleans up: `socket.close()`.
    CleanUp,
    /// Its name does not tell: `ledger.reconcile()`.
    Unknown,
    /// A write, a send or a command: `db.save(row)`.
    Effect,
}
