//! The last section of a packet: how to reply.

use crate::agents::reply::verdict_line::APPROVAL;
use crate::policy::review::Review;
use crate::review::Role;

const FINDING_FORM: &str = r#"{"path": "<file>", "line": <number>, "quote": "<the code on that line, copied exactly>", "title": "<the fault in one line>", "detail": "<what goes wrong, and when>", "weight": "<major or minor>"}"#;
const WEIGHTS: &str = "A fault is major if users or callers would meet it: a wrong result, a crash, lost data, a hole in \
    security, or new code that fails at its purpose. It is minor if a maintainer would merge the change and mend it \
    later: a case that hardly occurs and does little harm, a message, a comment, a missing test, a matter of design.";
const WITNESSES: &str = "Where a test can show the fault, add to the finding `\"witness\": {\"path\": \"<a new file at a \
    test path>\", \"content\": \"<the whole file>\"}`. It is one small test for the project's own runner, which fails \
    because of the fault and passes once that is fixed. It needs no network and changes nothing outside a temporary \
    folder. The gate runs it on the base and on the change.";
const QUOTE_RULE: &str =
    "The gate looks for each quote in the file, and throws out a finding whose quote is not there.";
const FINDING_LINES: &str =
    "`FINDING: <file>:<line> - <title>`, `QUOTE: <code>` and `WHY: <detail>`";

/// No line of this is itself an approval, so an echo of it approves nothing.
pub fn reply_form(role: Role, settings: &Review) -> String {
    let mut rules = format!("{QUOTE_RULE}\n\n{WEIGHTS}");
    let mut dispute = "";
    if settings.witnesses {
        rules += &format!("\n\n{WITNESSES}");
        dispute = "\n\nIf a witness still fails after a proper fix, because it asks for the wrong thing, say why under the \
            key `dispute`, or on a line that starts with `DISPUTE:`. The next judge rules on that.";
    }
    let last_line = format!(
        "Its last line is `VERDICT: REJECT - <count> ISSUES FOUND`, or, with nothing to report, `{APPROVAL}`, \
         without the quotation marks."
    );
    match role {
        Role::ExtremeAdversary | Role::SecurityQa => format!(
            "Reply with one JSON object. Its key `findings` is a list, empty if you have nothing to report, of:\n\n\
             {FINDING_FORM}\n\n{rules}\n\n\
             A reply in text is read too: give each finding as the three lines {FINDING_LINES}. {last_line}"
        ),
        Role::MeasuredAdversary => format!(
            "Reply with one JSON object that has three keys.\n\n\
             `rulings` is a list with one entry for each finding that you were given:\n\
             {{\"id\": \"<its id>\", \"ruling\": \"<confirmed or refuted>\", \"weight\": \"<major or minor>\", \"reason\": \"<why>\"}}\n\n\
             `findings` is a list, usually empty, of faults that the attacker missed:\n{FINDING_FORM}\n{rules}\n\n\
             `last_resort` is null, unless you were given one to rule on:\n\
             {{\"justified\": <true or false>, \"reason\": \"<why>\"}}\n\n\
             A reply in text is read too: give each ruling as a line `<id>: CONFIRMED - <why>` or `<id>: REFUTED - <why>`, \
             a last resort as `LAST RESORT: JUSTIFIED - <why>` or `UNJUSTIFIED`, and a finding as the three lines \
             {FINDING_LINES}. Refuted findings do not count as issues. {last_line}"
        ),
        Role::Developer => format!(
            "Edit the files, then reply with one JSON object:\n\n\
             {{\"summary\": \"<what you changed>\", \"last_resort\": <null, or why you had to add a file or leave the folders>}}\n\n\
             A reply in text is read too: declare a last resort on a line that starts with `LAST RESORT:`.{dispute}"
        ),
    }
}
