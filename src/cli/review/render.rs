//! A review's state, for people.

use crate::agents::reply::verdict_line::APPROVAL;
use crate::report::render_problem;
use crate::review::{State, Summary};
use crate::review_runner::{Asking, Attached, Plan, Pulled, RunReport};
use crate::text::{count, printable, printable_block};

const FILES_NAMED: usize = 3;

pub fn summary(summary: &Summary) -> String {
    format!("{}{}{}", table(summary), totals(summary), standing(summary))
}

fn totals(summary: &Summary) -> String {
    let totals = &summary.totals;
    if totals.calls == 0 {
        return String::new();
    }
    let tokens = match totals.input_tokens.zip(totals.output_tokens) {
        Some((input, output)) => format!("{input} tokens in, {output} out"),
        None => format!("about {} tokens of prompts", totals.estimated_prompt_tokens),
    };
    format!(
        "this review so far: {}, {tokens}\n",
        count(totals.calls, "call")
    )
}

/// What is open, and what to do next.
pub fn standing(summary: &Summary) -> String {
    what_was_found(summary) + &conclusion(summary)
}

fn what_was_found(summary: &Summary) -> String {
    let mut text = String::new();
    for (label, lines) in [("fixed", &summary.fixed), ("note", &summary.notes)] {
        text.extend(
            lines
                .iter()
                .map(|line| format!("{label}: {}\n", printable(line))),
        );
    }
    for finding in &summary.findings {
        text.push_str(&format!(
            "confirmed: {}:{}: {}\n",
            printable(&finding.path),
            finding.line,
            printable(&finding.title)
        ));
        for part in [&finding.detail, &finding.reason]
            .into_iter()
            .filter(|part| **part != finding.title)
        {
            text.push_str(&indented(part));
        }
        if let Some(witness) = &finding.witness {
            text.push_str(&format!(
                "  its witness {witness}; `crucible-gate review next` shows that test\n"
            ));
        }
        text.push_str(&format!("  fingerprint: {}\n", finding.fingerprint));
    }
    for failure in &summary.failed_checks {
        text.push_str(&format!(
            "failed:{}",
            indented(failure).replacen(' ', "", 1)
        ));
    }
    if !summary.undeclared.is_empty() {
        text.push_str(&format!(
            "the fix adds files or leaves the findings' folders: {}\n  help: take that back, or say why: echo 'LAST RESORT: <why>' | \
             crucible-gate review submit --role developer -\n",
            some_of(&summary.undeclared)
        ));
    }
    text
}

fn conclusion(summary: &Summary) -> String {
    let scope = printable(&summary.scope);
    match (summary.status, summary.role) {
        (State::NothingToReview, _) if summary.files == 0 => {
            format!("nothing to review in {scope}")
        }
        (State::NothingToReview, _) => {
            format!("nothing to review in {scope}: each file has a verdict or needs none")
        }
        (State::Approved, _) => {
            let staged: String = summary
                .verdicts
                .iter()
                .map(|path| format!("\nverdict: {path}"))
                .collect();
            format!("{APPROVAL} ({scope}){staged}")
        }
        (State::NeedsPerson, _) => {
            let limit = summary.stopped_at.unwrap_or("max_rounds");
            let mut settings = format!("a higher `{limit}` would have let it go on");
            if !summary.would_end_with.is_empty() {
                settings = format!(
                    "`{}` would have let it end",
                    summary.would_end_with.join("` with `")
                );
            }
            format!(
                "the review of {scope} stopped at `{limit}` and needs a person\n  note: under [review], {settings}\n  \
                 help: a person may run `crucible-gate review reopen` for more rounds, or `crucible-gate waive FINGERPRINT --reason TEXT`"
            )
        }
        (State::NeedsFix, _) => format!(
            "the review of {scope} needs a fix\n  help: fix it, add the fix to the change and go on with `crucible-gate review next` \
             or `run`; `run --fix` has an agent do that"
        ),
        (State::InProgress, role) => {
            let turn = role.map_or("the verdict is due".to_owned(), |role| {
                format!("it is the turn of {role}")
            });
            format!(
                "the review of {scope} is not finished: {turn}\n  help: go on with `crucible-gate review next` or `run`"
            )
        }
    }
}

fn table(summary: &Summary) -> String {
    let mut rows = String::new();
    for pass in &summary.passes {
        for row in &pass.rounds {
            let note = match row.failed_qa {
                _ if row.voided => "  voided".to_owned(),
                0 => String::new(),
                failed => format!("  QA failed {}", count(failed, "time")),
            };
            rows.push_str(&format!(
                "{:>4}  {:>5}  {:>6}  {:>7}  {:>9}  {:>5}{note}\n",
                pass.pass, row.round, row.raised, row.refuted, row.confirmed, row.fixed
            ));
        }
    }
    if !rows.is_empty() {
        rows.insert_str(0, "pass  round  raised  refuted  confirmed  fixed\n");
    }
    for pass in summary.passes.iter().filter(|_| summary.passes.len() > 1) {
        let state = match pass.role {
            Some(role) => format!("waits for {role}"),
            None if pass.status == State::Approved => "is approved".to_owned(),
            None if pass.status == State::NeedsPerson => "needs a person".to_owned(),
            None => "has converged".to_owned(),
        };
        rows.push_str(&format!(
            "pass {} {state}: {}\n",
            pass.pass,
            some_of(&pass.files)
        ));
    }
    rows
}

pub fn asking(asking: &Asking, summary: &Summary) -> String {
    format!(
        "round {}, pass {} of {} of {}: give this packet to a fresh {role}, then run `crucible-gate review submit --role {role} FILE`",
        asking.round,
        asking.pass,
        summary.passes.len(),
        printable(&summary.scope),
        role = asking.role,
    )
}

pub fn run_report(report: &RunReport) -> String {
    let usage = &report.usage;
    let mut text = table(&report.summary);
    if usage.replies > 0 {
        let tokens = usage
            .input_tokens
            .zip(usage.output_tokens)
            .map(|(input, output)| format!(", {input} tokens in, {output} out"));
        text.push_str(&format!(
            "{} in {:.1} s{}\n",
            count(usage.replies, "turn"),
            usage.seconds,
            tokens.unwrap_or_default()
        ));
    }
    if report.summary.totals.calls > usage.replies {
        text.push_str(&totals(&report.summary));
    }
    if let Some(stopped) = &report.stopped {
        text.push_str(&format!("{}\n", render_problem("stopped", stopped)));
    }
    text + &standing(&report.summary)
}

pub fn plan(plan: &Plan) -> String {
    let mut text = format!("plan for {}\n", printable(&plan.scope));
    if plan.passes.is_empty() {
        return text + "nothing to review";
    }
    for pass in &plan.passes {
        let size = match pass.summary.status {
            State::Approved => "approved already".to_owned(),
            _ => format!(
                "{}, about {} tokens a prompt",
                count(pass.lines, "line"),
                pass.prompt_tokens
            ),
        };
        text.push_str(&format!(
            "pass {}: {}, {size}\n",
            pass.summary.pass,
            count(pass.summary.files.len(), "file")
        ));
        text.extend(
            pass.summary
                .files
                .iter()
                .map(|file| format!("  {}\n", printable(file))),
        );
    }
    for (role, agent) in &plan.agents {
        text.push_str(&format!(
            "{role}: {}\n",
            printable(agent.as_deref().unwrap_or("no agent is named"))
        ));
    }
    let checks: String = plan
        .qa_commands
        .iter()
        .map(|name| format!(", `{}`", printable(name)))
        .collect();
    text + &format!(
        "QA runs the scan{checks} and the audit; at most {} a pass",
        count(plan.max_rounds, "round")
    )
}

pub fn attached(attached: &Attached) -> String {
    let staged = attached
        .attached
        .iter()
        .map(|path| format!("staged {path}\n"));
    let missing = attached
        .missing
        .iter()
        .map(|path| format!("no verdict matches {}\n", printable(path)));
    match staged.chain(missing).collect::<String>() {
        text if text.is_empty() => "no verdict is missing".to_owned(),
        text if attached.missing.is_empty() => text,
        text => text + "  help: review what is left with `crucible-gate review run` or `next`",
    }
}

fn indented(text: &str) -> String {
    printable_block(text)
        .lines()
        .map(|line| format!("  {line}\n"))
        .collect()
}

fn some_of(files: &[String]) -> String {
    let named: Vec<_> = files
        .iter()
        .take(FILES_NAMED)
        .map(|file| printable(file))
        .collect();
    match files.len().saturating_sub(FILES_NAMED) {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

pub fn pulled(pulled: &Pulled) -> String {
    let Some(commit) = &pulled.commit else {
        let summary = &pulled.report.summary;
        if summary.is_done() || pulled.report.stopped.is_some() {
            return run_report(&pulled.report);
        }
        return format!(
            "{}{}the pull request has earned no verdict\n  help: tell its author, and run this again when they have pushed a fix",
            table(summary),
            what_was_found(summary)
        );
    };
    let (commit, reference) = (commit.short(), &pulled.reference);
    let next = if pulled.pushed {
        "and pushed".to_owned()
    } else {
        format!("at {reference}\nNext: git push REMOTE {reference}:refs/heads/BRANCH")
    };
    format!(
        "VERDICT: APPROVE - 0 ISSUES FOUND\nThe verdict is committed on top of the pull request as {commit}, {next}"
    )
}
