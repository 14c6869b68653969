//! The findings of every gate but the scan, as `explain` describes them.

use serde::Serialize;

use crate::report::Gate;

#[derive(Serialize)]
pub struct GateRule {
    pub id: &'static str,
    pub gate: Gate,
    pub summary: &'static str,
    pub why: &'static str,
    pub fix: &'static str,
}

pub const RULES: &[GateRule] = &[
    GateRule {
        id: "policy-change",
        gate: Gate::Policy,
        summary: "The change loosens or deletes crucible.toml",
        why: "Work that could loosen its own gate would never need to pass it.",
        fix: "Undo the edit, or ask a person with `crucible-gate waive FINGERPRINT --request --reason TEXT`. The new policy applies from the next change.",
    },
    GateRule {
        id: "invalid-policy",
        gate: Gate::Policy,
        summary: "The change leaves a crucible.toml that cannot be read",
        why: "Every later change would be left without a policy to be judged by.",
        fix: "Mend the line that the message names. `crucible-gate schema policy` lists the keys.",
    },
    GateRule {
        id: "invalid-evidence",
        gate: Gate::Review,
        summary: "A file poses as a record, and is not a valid one",
        why: "A record is named by the hash of its content, so one that was edited or written by hand does not count.",
        fix: "Restore the file with git, or remove it and make the record again. It cannot be waived.",
    },
    GateRule {
        id: "untrusted-evidence",
        gate: Gate::Review,
        summary: "A record lacks a signature that `[trust]` accepts",
        why: "Whoever can write the checkout can write a record. The record is ignored, so what it vouched for is still missing.",
        fix: "Run `git config crucible.signingKey PATH` with a listed key, and make the record again.",
    },
    GateRule {
        id: "missing-verdict",
        gate: Gate::Review,
        summary: "No review has approved this content",
        why: "A verdict is bound to the old and new content of each file, so an edit after the review needs another one.",
        fix: "Run `crucible-gate review run --agent NAME`, or take the turns with `crucible-gate review next`. `crucible-gate review attach` restores a lost verdict.",
    },
    GateRule {
        id: "open-finding",
        gate: Gate::Review,
        summary: "A review confirmed a fault, and the content has not changed",
        why: "Otherwise an author could start reviews until one of them missed the fault.",
        fix: "Fix the fault and review again. If the judge was wrong, ask a person with `crucible-gate waive FINGERPRINT --request --reason TEXT`.",
    },
    GateRule {
        id: "missing-proof",
        gate: Gate::Proof,
        summary: "The policy demands a proof or a run of the tests for these paths, and the change has none",
        why: "A claim that something was run is worth nothing without the run.",
        fix: "Run the `crucible-gate proof` command that the help names, and commit its record.",
    },
    GateRule {
        id: "stale-proof",
        gate: Gate::Proof,
        summary: "The proof was made for other content",
        why: "A result says nothing about code that was edited after the run.",
        fix: "Make the proof again on the final content.",
    },
    GateRule {
        id: "failed-proof",
        gate: Gate::Proof,
        summary: "The recorded run failed",
        why: "A record keeps a failure as faithfully as a success.",
        fix: "Fix what failed, and make the proof again.",
    },
    GateRule {
        id: "forged-ratio",
        gate: Gate::Proof,
        summary: "A proof's stated result does not follow from its timings",
        why: "The gate recomputes every ratio, since editing a number is easier than earning it.",
        fix: "Remove the record and measure again. It cannot be waived.",
    },
    GateRule {
        id: "over-limit",
        gate: Gate::Proof,
        summary: "The new code is slower than the proof's limit allows",
        why: "The timings show the slowdown beyond their noise.",
        fix: "Make the code faster and measure again, or ask a person to accept the cost.",
    },
    GateRule {
        id: "inconclusive",
        gate: Gate::Proof,
        summary: "The timings are too few or too noisy to decide",
        why: "A result that could lie on either side of the limit is no evidence that it was kept.",
        fix: "Measure again with more runs, on a quieter machine.",
    },
    GateRule {
        id: "missing-benchmark",
        gate: Gate::Proof,
        summary: "A benchmark has timings on one side only",
        why: "Dropping the slow benchmark would otherwise hide the slowdown.",
        fix: "Run the same benchmarks on the old and the new code.",
    },
    GateRule {
        id: "invalid-timings",
        gate: Gate::Proof,
        summary: "The timings cannot be real measurements",
        why: "No ratio can be computed from times that are missing, zero or negative.",
        fix: "Measure again, and hand over the tool's own output.",
    },
    GateRule {
        id: "lost-test",
        gate: Gate::Proof,
        summary: "A test that passed on the base no longer runs",
        why: "A suite also turns green when its failing test is deleted, skipped or renamed out of the runner's sight.",
        fix: "Bring the test back, or ask a person if it went with its feature.",
    },
    GateRule {
        id: "changed-behaviour",
        gate: Gate::Proof,
        summary: "A test of the base fails on the new code, and the change edits that test",
        why: "Either the behaviour was meant to change, or the expectation was edited to fit a bug. Only running the old test shows it.",
        fix: "If the change was not meant, restore the test and fix the code. Otherwise say so in the description of the change.",
    },
    GateRule {
        id: "idle-test",
        gate: Gate::Proof,
        summary: "A new test also passes on the old code",
        why: "Such a test does not show that the change does anything.",
        fix: "Make the test fail without the change, unless it is meant to pin behaviour that was there.",
    },
    GateRule {
        id: "stale-checkpoint",
        gate: Gate::Checkpoint,
        summary: "The workspace has changed since the hand-off was written",
        why: "An agent that acts on an old assignment may undo the work that was done meanwhile.",
        fix: "Read it with `crucible-gate relay read NAME`, check what moved, and then acknowledge or drop it.",
    },
    GateRule {
        id: "spec-changed",
        gate: Gate::Workflow,
        summary: "An approved spec was edited or removed",
        why: "An agent could otherwise meet a spec by rewriting it.",
        fix: "Restore the spec, or have a person run `crucible-gate spec approve NAME`.",
    },
    GateRule {
        id: "unmet-criterion",
        gate: Gate::Workflow,
        summary: "The change has no verified spec, or does not meet an item of it",
        why: "The policy or an approval demands that each item is tested and verified on this content.",
        fix: "Run `crucible-gate spec status` for the next step.",
    },
    GateRule {
        id: "unreproduced-fix",
        gate: Gate::Workflow,
        summary: "A fix has no test that failed before it and passes with it",
        why: "A fix that was never seen to fail may fix nothing.",
        fix: "Record the failing test with `crucible-gate reproduce red`, and the fix with `crucible-gate reproduce green`.",
    },
];
