//! Every format tells the same story, and outside text stays text in each.

#[cfg(unix)]
use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::json;

use crate::SHORTCUT;
use crate::support::{NO_REVIEW, Outcome, Sandbox};

const FORMATS: [&str; 4] = ["sarif", "github", "gitlab", "markdown"];

fn render(repo: &Sandbox, format: &str) -> Outcome {
    repo.gate(&["check", "--staged", "--format", format])
}

fn staged(path: &str, text: &str) -> Sandbox {
    let repo = Sandbox::with_policy(&format!("waivers = 'anywhere'\n{NO_REVIEW}"));
    repo.write(path, text).stage_all();
    repo
}

#[test]
fn the_exit_status_and_the_cause_are_in_every_format() {
    let (clean, refused) = (staged("app.py", "run()\n"), staged("app.py", SHORTCUT));
    for format in FORMATS {
        render(&clean, format).passes();
        render(&refused, format)
            .is_refused()
            .says("swallowed-error");
        let undecided = clean
            .gate(&["check", "--range", "nowhere..HEAD", "--format", format])
            .is_undecided();
        assert!(
            undecided.stdout.contains("nowhere"),
            "{format}: {}",
            undecided.stdout
        );
    }
    assert_eq!(render(&clean, "gitlab").json(), json!([]));
    assert_eq!(
        render(&clean, "sarif").json()["runs"][0]["results"],
        json!([])
    );
}

#[test]
fn places_match_the_json_report() {
    let repo = staged("dir/é #1.py", "first = 1\nname = '😀'  # noqa\n");
    let found = repo.check(&["--staged"]).json()["findings"][0].clone();
    assert_eq!((&found["line"], &found["column"]), (&json!(2), &json!(13)));

    let run = render(&repo, "sarif").json()["runs"][0].clone();
    let place = &run["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "dir/%C3%A9%20%231.py");
    assert_eq!(
        (
            &place["region"]["startLine"],
            &place["region"]["startColumn"]
        ),
        (&found["line"], &found["column"])
    );
    assert!(
        run["tool"]["driver"]["rules"]
            .as_array()
            .unwrap()
            .iter()
            .any(|rule| rule["id"] == found["rule"])
    );

    let item = render(&repo, "gitlab").json()[0].clone();
    assert_eq!(
        item["location"],
        json!({"path": "dir/é #1.py", "lines": {"begin": 2}})
    );
    assert_eq!(item["fingerprint"], found["fingerprint"]);
    render(&repo, "github").says("::error file=dir/é #1.py,line=2,col=13,");
}

#[test]
fn equal_findings_stay_apart_in_gitlab() {
    let items = render(&staged("app.py", &SHORTCUT.repeat(2)), "gitlab").json();
    assert!(
        items[1].is_object() && items[0]["fingerprint"] != items[1]["fingerprint"],
        "{items}"
    );
}

#[cfg(unix)]
#[test]
fn a_name_a_line_or_a_reason_stays_text() {
    const HOSTILE: &str =
        "a,b: 100%0A ##[group] \x1b[2J [x](https://example.invalid) <img src=x> `|` @name www.a.b";
    let repo = staged(
        &format!("x\n::warning::{HOSTILE}.py"),
        &format!("import a  # noqa {HOSTILE}\n{SHORTCUT}"),
    );
    let fingerprint = repo.check(&["--staged"]).fingerprint("swallowed-error");
    repo.gate(&[
        "waive",
        &fingerprint,
        "--yes",
        "--reason",
        &HOSTILE.replace('\x1b', ""),
    ])
    .passes();
    for format in FORMATS {
        let outcome = render(&repo, format)
            .is_refused()
            .never_says("\x1b")
            .never_says("##[");
        assert!(outcome.stdout.to_lowercase().contains("waived"), "{format}");
    }

    let log = render(&repo, "github")
        .says("file=x%0A")
        .says("a%2Cb%3A 100%250A")
        .stdout;
    let commands: Vec<&str> = log
        .lines()
        .filter_map(|line| line.trim_start().strip_prefix("::")?.split(' ').next())
        .collect();
    assert_eq!(commands, ["error", "notice"]);

    let page = render(&repo, "markdown")
        .never_says("://")
        .never_says("@name")
        .never_says("www.")
        .stdout;
    for event in Parser::new_ext(&page, Options::all()) {
        let is_markup = matches!(
            &event,
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) | Event::Html(_) | Event::Code(_)
        );
        assert!(
            !is_markup && !matches!(&event, Event::InlineHtml(tag) if &**tag != "<br>"),
            "{event:?} in {page}"
        );
    }
}

#[test]
fn the_step_summary_lists_all_that_annotations_cannot_and_stays_in_its_limit() {
    let repo = staged(
        "app.py",
        &(0..6000)
            .map(|line| format!("a{line} = 1  # noqa\n"))
            .collect::<String>(),
    );
    let job = repo
        .write("../summary", "earlier\n")
        .with_env("GITHUB_STEP_SUMMARY", repo.outside("summary"));
    render(&job, "github").is_refused();
    let summary = repo.read("../summary");
    assert!(
        summary.starts_with("earlier\n")
            && summary.contains("app.py:100 ")
            && summary.contains("more;")
    );
    assert!(summary.len() < 1 << 20);
}

#[test]
fn markdown_shows_review_rounds_and_proofs() {
    let repo =
        Sandbox::with_policy("[[proof]]\nname = 'smoke'\npaths = ['*.py']\ncommand = 'true'\n");
    repo.write("app.py", "run()\n")
        .stage_all()
        .gate(&["proof", "run", "smoke", "--", "true"])
        .passes();
    render(repo.approve(&["--staged"]), "markdown")
        .passes()
        .says("Rounds")
        .says("| smoke |");
}
