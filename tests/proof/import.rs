//! `proof import` on the files of real benchmark tools.

use crate::support::{Outcome, Sandbox, fixture};
use crate::{only_record, project, proof, rules};

fn import(sandbox: &Sandbox, baseline: &str, candidate: &str, limit: &str) -> Outcome {
    let [baseline, candidate] =
        [baseline, candidate].map(|name| fixture("timings").join(name).display().to_string());
    sandbox.gate(&[
        "proof",
        "import",
        "sum",
        "--baseline",
        &baseline,
        "--candidate",
        &candidate,
        "--max-ratio",
        limit,
        "--format",
        "json",
    ])
}

fn edited(sandbox: &Sandbox, name: &str, edit: impl Fn(String) -> String) -> String {
    let path = sandbox.outside(&format!("edited-{name}"));
    sandbox.write(&path, edit(sandbox.read(fixture("timings").join(name))));
    path.display().to_string()
}

#[test]
fn each_tool_gives_the_ratio_of_its_raw_samples_in_milliseconds() {
    let sandbox = Sandbox::repo();
    for (baseline, candidate, ratios, runs, median) in [
        (
            "hyperfine-baseline.json",
            "hyperfine-candidate.json",
            "1.27",
            20,
            16.0,
        ),
        (
            "hyperfine-pair.json",
            "hyperfine-pair.json",
            "1.27",
            20,
            16.0,
        ),
        (
            "hyperfine-pair.json#candidate",
            "hyperfine-pair.json#baseline",
            "0.79",
            20,
            21.0,
        ),
        (
            "go-baseline.txt",
            "go-candidate.txt",
            "1.30 1.05",
            10,
            0.019,
        ),
        (
            "pytest-benchmark-baseline.json",
            "pytest-benchmark-candidate.json",
            "1.30 1.03",
            30,
            2.7,
        ),
        ("criterion", "criterion", "1.30 1.06", 30, 0.019),
        (
            "criterion#baseline",
            "criterion#candidate",
            "1.30 1.06",
            30,
            0.019,
        ),
        (
            "criterion/same/baseline",
            "criterion/same/candidate/sample.json",
            "1.06",
            30,
            0.019,
        ),
        (
            "google-benchmark-baseline.json",
            "google-benchmark-candidate.json",
            "1.30 1.01",
            10,
            0.02,
        ),
        (
            "vitest5-baseline.json",
            "vitest5-candidate.json",
            "1.28 0.99",
            40,
            1.3,
        ),
    ] {
        let result = import(&sandbox, baseline, candidate, "1.5").passes().json();
        let benchmarks = result["proofs"][0]["benchmarks"].as_array().unwrap();
        let found: Vec<String> = benchmarks
            .iter()
            .map(|one| format!("{:.2}", one["ratio"].as_f64().unwrap()))
            .collect();
        assert_eq!(found.join(" "), ratios, "{baseline}");
        assert_eq!(benchmarks[0]["baseline"]["runs"], runs, "{baseline}");
        assert!(
            (benchmarks[0]["baseline"]["median_ms"].as_f64().unwrap() / median - 1.0).abs() < 0.1,
            "{baseline}: {result}"
        );
        assert_eq!(
            proof(&sandbox, "verify --format json").passes().json()["proofs"][0]["benchmarks"],
            result["proofs"][0]["benchmarks"]
        );
    }
}

#[test]
fn a_fourfold_slowdown_is_refused_in_every_tool_s_own_unit() {
    let sandbox = Sandbox::repo();
    for (file, tool, slower, milliseconds) in [
        (
            "jmh-*.json",
            "JMH",
            "thrpt shop.Cart.total items=10",
            0.1..0.11,
        ),
        (
            "jmh-*.json",
            "JMH",
            "avgt shop.Cart.total items=10",
            0.1..0.11,
        ),
        (
            "benchmarkdotnet-*.json",
            "BenchmarkDotNet",
            "Shop.Cart.Total(Items: 10)",
            0.1..0.11,
        ),
        (
            "go-json-*.jsonl",
            "go test",
            "BenchmarkChanged-2",
            0.02..0.04,
        ),
        ("pyperf-*.json", "pyperf", "changed", 2.0..3.0),
        ("mitata-*.json", "mitata", "changed", 5.0..100.0),
    ] {
        let [old, new] = ["baseline", "candidate"].map(|side| file.replace('*', side));
        let result = import(&sandbox, &old, &new, "1.5")
            .is_refused()
            .says("over-limit")
            .json();
        let benchmarks = result["proofs"][0]["benchmarks"].as_array().unwrap();
        let found = benchmarks.iter().find(|one| one["name"] == slower).unwrap();
        assert!(
            milliseconds.contains(&found["baseline"]["median_ms"].as_f64().unwrap()),
            "{found}"
        );
        assert!(found["ratio"].as_f64().unwrap() > 2.5, "{found}");
        assert!(
            benchmarks.len() > 1 && found["baseline"]["runs"].as_u64().unwrap() >= 10,
            "{result}"
        );
        assert!(
            only_record(&sandbox).1["tool"]
                .as_str()
                .unwrap()
                .starts_with(tool)
        );
    }
}

#[test]
fn histograms_and_batches_give_the_time_of_one_operation() {
    let sandbox = Sandbox::repo();
    let older = edited(&sandbox, "benchmarkdotnet-candidate.json", |text| {
        text.replace("OriginalValues", "Other")
    });
    for (file, index, median) in [("jmh-baseline.json", 2, 0.1015), (&older, 0, 0.406)] {
        let result = import(&sandbox, file, file, "2").passes().json();
        let found = result["proofs"][0]["benchmarks"][index]["baseline"]["median_ms"]
            .as_f64()
            .unwrap();
        assert!((found - median).abs() < 1e-9, "{found}");
    }
}

#[test]
fn a_benchmark_that_failed_or_is_not_understood_is_named() {
    let sandbox = Sandbox::repo();
    for (file, from, to, code, cause) in [
        ("jmh-baseline.json", "us/op", "B/op", 2, "`B/op`"),
        (
            "jmh-baseline.json",
            "rawDataHistogram",
            "other",
            2,
            "shop.Cart.same",
        ),
        (
            "pyperf-baseline.json",
            "\"second\"",
            "\"byte\"",
            2,
            "`byte`",
        ),
        (
            "mitata-baseline.json",
            "\"samples\"",
            "\"other\"",
            2,
            "`changed`",
        ),
        (
            "mitata-baseline.json",
            "{\"stats\"",
            "{\"error\":{},\"stats\"",
            1,
            "`changed` failed",
        ),
        (
            "benchmarkdotnet-baseline.json",
            "\"Statistics\"",
            "\"Statistics\": null, \"Other\"",
            1,
            "Total(Items: 10)` failed",
        ),
        (
            "go-json-baseline.jsonl",
            "\"pass\"",
            "\"fail\"",
            1,
            "the run failed",
        ),
        (
            "go-json-baseline.jsonl",
            "19499 ns/op",
            "19499 ns/row",
            2,
            "BenchmarkChanged-2",
        ),
        (
            "go-baseline.txt",
            "PASS",
            "BenchmarkCut-2 \t 100",
            2,
            "BenchmarkCut-2",
        ),
    ] {
        let path = edited(&sandbox, file, |text| text.replace(from, to));
        import(&sandbox, &path, &path, "2").exits(code).says(cause);
    }
}

#[test]
fn each_pair_must_be_within_the_limit() {
    let outcome = import(
        &Sandbox::repo(),
        "go-baseline.txt",
        "go-candidate.txt",
        "1.2",
    )
    .is_refused();
    assert_eq!(rules(&outcome), ["over-limit"]);
    outcome.says("benchmark `BenchmarkChanged-2`");
}

#[test]
fn a_slowdown_blurred_by_load_does_not_pass() {
    assert_eq!(
        rules(
            &import(
                &Sandbox::repo(),
                "criterion-noisy",
                "criterion-noisy",
                "1.2"
            )
            .is_refused()
        ),
        ["inconclusive"]
    );
}

#[test]
fn summaries_are_not_read() {
    let sandbox = Sandbox::repo();
    let flattering = edited(&sandbox, "hyperfine-candidate.json", |text| {
        text.replace("\"median\": 0.02", "\"median\": 0.001")
            .replace("\"mean\": 0.02", "\"mean\": 0.001")
    });
    import(&sandbox, "hyperfine-baseline.json", &flattering, "1.15")
        .is_refused()
        .says("over-limit");
}

#[test]
fn a_file_without_samples_names_the_option_that_keeps_them() {
    let sandbox = Sandbox::repo();
    let saved = edited(&sandbox, "pytest-benchmark-baseline.json", |text| {
        text.replace("\"data\"", "\"other\"")
    });
    let aggregates = edited(&sandbox, "google-benchmark-baseline.json", |text| {
        text.replace("\"iteration\"", "\"aggregate\"")
    });
    for (file, option) in [
        ("hyperfine-pair.csv", "--export-json"),
        ("vitest4-baseline.json", "retainSamples"),
        ("vitest5-no-samples.json", "retainSamples"),
        ("criterion/same/baseline/estimates.json", "sample.json"),
        (&saved, "--benchmark-json"),
        (&aggregates, "--benchmark_repetitions"),
    ] {
        import(&sandbox, file, file, "2")
            .is_undecided()
            .says("no raw samples")
            .says(option)
            .says(file);
    }
    assert!(sandbox.records("proofs").is_empty());
}

#[test]
fn a_failure_is_never_a_fast_run() {
    let sandbox = Sandbox::repo();
    import(
        &sandbox,
        "hyperfine-baseline.json",
        "hyperfine-failing.json",
        "2",
    )
    .is_refused()
    .says("failed-proof")
    .says("status 3");
    let failing = edited(&sandbox, "go-candidate.txt", |text| {
        text.replace("PASS", "--- FAIL: BenchmarkOther\nFAIL")
    });
    import(&sandbox, "go-baseline.txt", &failing, "2")
        .is_refused()
        .says("failed-proof");
    assert!(sandbox.records("proofs").is_empty());
}

#[test]
fn a_benchmark_missing_from_the_candidate_is_refused_now_and_at_the_gate() {
    let sandbox = project("");
    let renamed = edited(&sandbox, "go-candidate.txt", |text| {
        text.replace("BenchmarkChanged", "BenchmarkOther")
    });
    import(&sandbox, "go-baseline.txt", &renamed, "1.5")
        .is_refused()
        .says("BenchmarkChanged-2`: it is missing")
        .says("`BenchmarkOther-2` is only in the candidate");
    assert_eq!(rules(&sandbox.check(&["--staged"])), ["missing-benchmark"]);
}

#[test]
fn mixed_workloads_are_refused() {
    let sandbox = Sandbox::repo();
    import(&sandbox, "hyperfine-baseline.json", "go-candidate.txt", "2")
        .is_refused()
        .says("mixed workloads");
    import(
        &sandbox,
        "criterion/changed/baseline",
        "criterion/same/candidate",
        "2",
    )
    .is_refused()
    .says("mixed workloads");
    for (from, to) in [("-2 ", "-8 "), ("AMD EPYC", "Apple M4")] {
        let other = edited(&sandbox, "go-candidate.txt", |text| text.replace(from, to));
        import(&sandbox, "go-baseline.txt", &other, "2")
            .is_refused()
            .says("mixed workloads");
    }
}

#[test]
fn one_sample_a_side_is_inconclusive() {
    let sandbox = Sandbox::repo();
    let once = edited(&sandbox, "go-baseline.txt", |text| {
        text.lines().take(5).collect::<Vec<_>>().join("\n")
    });
    import(&sandbox, &once, &once, "2")
        .is_refused()
        .says("inconclusive")
        .says("-count");
}

#[test]
fn imported_files_need_not_be_committed_but_may_be() {
    for add in ["src", "."] {
        let sandbox = project("");
        sandbox
            .write("src/cart/a.txt", "two\n")
            .write("old.txt", "10\n11\n10\n")
            .write("new.txt", "10\n10\n11\n");
        proof(
            &sandbox,
            "import sum --baseline \"$PWD/old.txt\" --candidate new.txt --max-ratio 1.5",
        )
        .passes();
        assert!(!only_record(&sandbox).1.to_string().contains("old.txt"));
        sandbox.git(&["add", add]).passes();
        sandbox.commit("faster").passes();
    }
}
