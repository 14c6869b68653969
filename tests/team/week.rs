//! One team's week under the team preset, through real hooks, a gated server and CI's events. Nothing skips a hook.

use super::*;

fn start(repo: &Sandbox, branch: &str) {
    repo.sh(&format!(
        "git fetch -q && git switch -q --no-track -c {branch} origin/main"
    ))
    .passes();
}

fn review(repo: &Sandbox) -> usize {
    repo.gate(&["review", "run", "--agent", "mine"]).passes();
    repo.stage_all().commit("Add the verdict").passes();
    take_calls(repo)
}

/// The pull request is green, and a maintainer merges it.
fn merge(lead: &Sandbox, head: &str) {
    pull_request(lead, head, "main").passes();
    lead.sh(&format!(
        "git fetch -q origin {head} && git merge -q --no-ff --no-edit FETCH_HEAD"
    ))
    .passes();
    push(lead, "main").passes();
}

/// What the host does when a pull request is opened. Its own writes meet no hook.
fn open_pull_request(author: &Sandbox, number: u32) {
    author.sh(&format!("git -C \"$(git remote get-url origin)\" fetch -q \"$PWD\" +HEAD:refs/pull/{number}/head")).passes();
}

#[test]
fn a_week() {
    let lead = Sandbox::repo();
    lead.script(lead.outside("bin/approver"), APPROVER);
    lead.write("README.md", "# Shpo\n")
        .write("requirements.txt", "flask==3.0.0\n")
        .write("uv.lock", "version = 1\n");
    lead.write(
        "pay.py",
        "def pay(card):\n    try:\n        card.charge()\n    except Exception:\n        pass\n",
    );
    lead.stage_all().commit("Before the gate").passes();
    let server = lead.add_origin();
    lead.gate(&["init", "--preset", "team", "--ci", "github", "--review-job"])
        .passes();
    lead.write(
        "crucible.toml",
        lead.read("crucible.toml") + "[agents.mine]\ncommand = ['approver']\n",
    );
    lead.stage_all().commit("Adopt the gate").passes();
    server.gate(&["init"]).passes();
    push(&lead, "main").passes();
    let agent = clone_as(&lead, "agent");

    // Monday: a feature of four commits, with fixups that are squashed after the review.
    start(&agent, "cart");
    for (text, message) in [
        ("1", "Add the cart"),
        ("2", "fixup! Add the cart"),
        ("3", "Count items"),
        ("4", "fixup! Count items"),
    ] {
        agent
            .write("cart.py", format!("ITEMS = {text}\n"))
            .stage_all()
            .commit(message)
            .passes();
    }
    push(&agent, "cart").is_refused().says("missing-verdict");
    push(&agent, "cart:wip/cart").passes();
    assert_eq!(review(&agent), 3);
    agent
        .with_env("GIT_SEQUENCE_EDITOR", "true")
        .git(&["rebase", "-qi", "--autosquash", "origin/main"])
        .passes();
    push(&agent, "cart").passes();
    merge(&lead, "cart");

    // Monday night: a justified directive waits, and the agent goes on.
    start(&agent, "rate");
    agent
        .write("app.py", DIRECTIVE)
        .stage_all()
        .commit("Read the rate")
        .is_refused()
        .says("--request");
    request(&agent);
    agent.stage_all().commit("Read the rate").passes();
    agent
        .write("tax.py", "TAX = 20\n")
        .stage_all()
        .commit("Add the tax")
        .passes();
    assert_eq!(review(&agent), 3);
    assert!(agent.read(agent.outside("home/prompt")).contains(REASON));
    push(&agent, "rate").passes();
    assert_eq!(
        pull_request(&lead, "rate", "main").blocking(),
        ["suppression app.py"]
    );
    start(&agent, "typo");
    agent
        .write("README.md", "# Shop\n")
        .stage_all()
        .commit("Fix a typo")
        .passes();
    assert_eq!(review(&agent), 1);
    push(&agent, "typo").passes();

    // Tuesday: one command and one push settle it, with no new review.
    merge(&lead, "typo");
    lead.git(&["fetch", "-q"]).passes();
    lead.gate(&["status"])
        .passes()
        .says("request on origin/rate");
    follow(&lead, &lead.gate_at_terminal(&["waive"], "g\n").passes());
    merge(&lead, "rate");
    assert_eq!(take_calls(&lead), 0);

    // Wednesday: a bot bumps a lock file, which needs nothing, and then a manifest, which CI's job reviews.
    let bot = clone_without_the_gate(&lead, "bot");
    bot.write("uv.lock", "version = 2\n")
        .stage_all()
        .commit("Bump the lock file")
        .passes();
    open_pull_request(&bot, 1);
    merge(&lead, "refs/pull/1/head");
    bot.write("requirements.txt", "flask==3.0.1\n")
        .stage_all()
        .commit("Bump flask")
        .passes();
    open_pull_request(&bot, 2);
    pull_request(&lead, "refs/pull/2/head", "main").is_refused();
    let job = clone_without_the_gate(&lead, "job");
    job.gate(&["review", "pull", "2", "--agent", "mine", "--push", "deps"])
        .passes();
    merge(&lead, "deps");

    // Thursday: an outsider mends old debt, and a maintainer needs one command.
    let outsider = clone_without_the_gate(&lead, "outsider");
    outsider.git(&["switch", "-qc", "mend"]).passes();
    outsider
        .write("pay.py", "def pay(card):\n    card.charge()\n")
        .stage_all()
        .commit("Report a failed charge")
        .passes();
    let mended = outsider.rev("HEAD");
    open_pull_request(&outsider, 3);
    outsider
        .git(&["clone", "-q", "--bare", ".", "../fork.git"])
        .passes();
    lead.gate(&[
        "review",
        "pull",
        "3",
        "--agent",
        "mine",
        "--push",
        "mend",
        "--push-to",
        "../fork.git",
    ])
    .passes();
    outsider
        .git(&["pull", "-q", "../fork.git", "mend"])
        .passes();
    open_pull_request(&outsider, 3);
    merge(&lead, "refs/pull/3/head");
    assert_eq!(take_calls(&lead), 6);

    // Friday: that change is reverted, which brings the old shortcut back.
    start(&agent, "undo");
    agent.git(&["revert", "--no-edit", &mended]).passes();
    push(&agent, "undo")
        .is_refused()
        .says("exact revert")
        .says("1 error");
    agent
        .gate(&[
            "waive",
            "--change",
            "--request",
            "--reason",
            "checkout is down",
        ])
        .passes();
    agent.stage_all().commit("Ask for the revert").passes();
    push(&agent, "undo").passes();
    pull_request(&lead, "undo", "main").is_refused();
    lead.git(&["fetch", "-q"]).passes();
    follow(&lead, &lead.gate_at_terminal(&["waive"], "g\n").passes());
    merge(&lead, "undo");

    // A release branch starts with no review, and its one fix gets one.
    start(&agent, "release/1.0");
    push(&agent, "release/1.0").passes();
    agent
        .write("tax.py", "TAX = 21\n")
        .stage_all()
        .commit("Correct the tax")
        .passes();
    assert_eq!(review(&agent), 3);
    agent.git(&["tag", "v1.0"]).passes();
    push(&agent, "release/1.0").passes();
    push(&agent, "v1.0").passes();

    lead.git(&["fetch", "-q"]).passes();
    let status = lead
        .gate(&["status", "--since", "7d", "--format", "json"])
        .passes()
        .json();
    assert_eq!(status["waiting"], json!([]));
    let history = &status["history"];
    assert_eq!(
        [&history["reviews"], &history["calls"], &history["requests"]],
        [5, 13, 2]
    );
    assert_eq!(
        history["waivers_by_rule"],
        json!({"a whole change": 1, "suppression": 1})
    );
}
