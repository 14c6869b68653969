//! Plain lists and CSV, as people save them.

use serde_json::json;

use crate::support::{Outcome, Sandbox};
use crate::{only_record, proof};

fn import(sandbox: &Sandbox, content: impl AsRef<[u8]>, flags: &str) -> Outcome {
    proof(
        sandbox.write("../t.csv", content),
        &format!("import t --baseline ../t.csv --candidate ../t.csv {flags}"),
    )
}

#[test]
fn every_spelling_gives_the_same_samples() {
    let sandbox = Sandbox::repo();
    let utf16: Vec<u8> = "\u{feff}\"time_ms\"\r\n\"1200.5\"\r\n\"980\"\r\n\"1100.25\"\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let texts = [
        "1200.5\n980\n1100.25",
        "\u{feff}1200.5\r\n980\r\n\r\n1100.25\r\n",
        "1200.5\r980\r1100.25\r",
        "1200.5, 980, 1100.25\n",
        "1200.5 980 1100.25\n",
        "[1200.5, 980, 1100.25]",
        r#"{"tool": "mine", "times_s": [1.2005, 0.98, 1.10025]}"#,
        "1200,5\n980\n1100,25\n",
        "Results of 3 runs, in all\n# on a laptop\n1.2005 s\n980ms\n1100250 µs\n",
        "```csv\nrun,time\n,s\n1,1.2005\n2,0.98\n3,1.10025\n```\n",
        "// saved by hand\n[\n  1200.5,\n  980,\n  1100.25,\n]\n",
        "seconds\n1.2005\n0.98\n1.10025\n",
        "1,1200.5\n2,980\n3,1100.25\n",
        "run,time_ms,memory_kb\n1,1200.5,7\n2,980,7\n3,1100.25,7\n",
        "Checkout timings,2026\n,\nrun,Time (ms)\n1,\"1,200.5\"\n2,980\n3,\"1,100.25\"\nMean,1093.58\n",
        "sep=;\nMessung;;\nLauf;Zeit [s];\n1;1,2005;\n2;0,98;\n3;1,10025;\n;;\n",
        "run\tvalue\tunit\n1\t1.200,5\tms\n2\t0,98\ts\n3\t1 100,25\tms\n",
        "| run | ms |\n|---|---|\n| 1 | 1200.5 |\n| 2 | 980 |\n| 3 | 1100.25 |\n",
    ];
    for content in texts.iter().map(|text| text.as_bytes()).chain([&utf16[..]]) {
        let shown = String::from_utf8_lossy(content);
        let outcome = import(&sandbox, content, "");
        assert_eq!(outcome.code, 0, "{shown}\n{}", outcome.text());
        let benchmarks = only_record(&sandbox).1["benchmarks"].clone();
        assert_eq!(
            (&benchmarks[0]["baseline_ms"], &benchmarks[1]),
            (&json!([1200.5, 980, 1100.25]), &json!(null)),
            "{shown}"
        );
    }
}

#[test]
fn one_table_may_hold_both_sides_and_several_workloads() {
    let sandbox = Sandbox::repo();
    let wide = "workload;baseline_ms;candidate_ms\nwarm;100;102\ncold;100;144\nwarm;100;102\ncold;100;144\nwarm;100;102\n";
    let long = format!(
        "side,workload,ms\n{}",
        "old,warm,100\nnew,warm,102\nold,cold,100\nnew,cold,144\n".repeat(2)
    );
    for table in [wide, &long] {
        import(&sandbox, table, "--max-ratio 1.15")
            .is_refused()
            .says("warm: ratio 1.02")
            .says("`cold`: the ratio 1.44");
    }
}

#[test]
fn what_is_ambiguous_is_said_and_can_be_settled() {
    let sandbox = Sandbox::repo();
    import(&sandbox, "1,114\n1,131\n987\n", "")
        .is_undecided()
        .says("line 1: `1,114` is ambiguous")
        .says("--decimal");
    import(&sandbox, "1,114\n1,131\n987\n", "--decimal point")
        .passes()
        .says("1114 ms");
    import(&sandbox, "1,114\n1,131\n0,987\n", "--unit s")
        .passes()
        .says("1114 ms");
    import(&sandbox, "10.5,13\n11.5,14\n", "")
        .is_undecided()
        .says("which column");
    import(&sandbox, "1.5 s\n1500\n", "")
        .is_undecided()
        .says("--unit");
    import(&sandbox, "10\n1O\n11\n", "")
        .is_undecided()
        .says("line 2: `1O`");
    import(&sandbox, "ops/s\n100\n101\n", "").is_undecided();
    import(&sandbox, "", "")
        .is_undecided()
        .says("no raw samples");
}

#[test]
fn impossible_timings_are_refused_at_their_line() {
    let sandbox = Sandbox::repo();
    for (cell, cause) in [
        ("0", "zero"),
        ("-3", "negative"),
        ("NaN", "not finite"),
        ("inf", "not finite"),
        ("", "missing"),
        ("#N/A", "missing"),
    ] {
        import(&sandbox, format!("run,ms\n1,10\n2,{cell}\n3,11\n"), "")
            .is_refused()
            .says(&format!("line 3: the timing is {cause}"));
    }
    import(&sandbox, "NaN\n10\n11\n", "")
        .is_refused()
        .says("line 1");
    import(&sandbox, "baseline,candidate\n10,\n11,\n", "")
        .is_refused()
        .says("missing");
    import(&sandbox, "ms,exit_code\n10,0\n1,3\n", "")
        .is_refused()
        .says("failed-proof");
    assert!(sandbox.records("proofs").is_empty());
}

#[test]
fn nothing_is_left_out_in_silence() {
    let table = "name,time_ms,end_to_end\nsum,10,1\nsum,11,1\nsort,20,1\nsort,21,1\nTotal,62,4\n";
    import(&Sandbox::repo(), table, "")
        .passes()
        .says("sum: ratio")
        .never_says("Total")
        .says("`end_to_end` is not read");
}

#[test]
fn a_damaged_table_is_refused_and_never_read_in_part() {
    let sandbox = Sandbox::repo();
    for (table, cause) in [
        (
            "name,seconds\nsort,\nsort,1.5\nsort,1.6\n",
            "line 2: the timing is missing",
        ),
        (
            "name,ms\nsum,1.5\nsum,n/a\nsum,1.6\n",
            "line 3: the timing is missing",
        ),
        ("run,time_ms\n1,\n2,\n3,\n", "line 2: the timing is missing"),
        (
            "name,ms\nsum,n/a\nsum,1.5\nsum,1.6\n",
            "line 2: the timing is missing",
        ),
    ] {
        import(&sandbox, table, "").is_refused().says(cause);
    }
}

#[test]
fn one_file_on_both_sides_is_split_or_said_to_compare_nothing() {
    let sandbox = Sandbox::repo();
    let table = format!(
        "setup_ms,baseline,candidate\n-,-,ms\n{}",
        "5,100,200\n".repeat(3)
    );
    let go = "BenchmarkSum/old-2 10 100 ns/op\nBenchmarkSum/new-2 10 200 ns/op\n".repeat(3);
    import(&sandbox, table, "--max-ratio 1.5")
        .is_refused()
        .says("ratio 2.00")
        .says("`setup` names no side");
    import(&sandbox, go, "--max-ratio 1.5")
        .is_refused()
        .says("ratio 2.00");
    import(&sandbox, "100\n101\n", "")
        .passes()
        .says("compares nothing");
}

fn compare(sandbox: &Sandbox, old: &str, new: &str) -> Outcome {
    sandbox.write("../old", old).write("../new", new);
    proof(
        sandbox,
        "import t --baseline ../old --candidate ../new --max-ratio 1.5",
    )
}

#[test]
fn what_may_be_no_time_is_named_and_never_read_as_one() {
    let sandbox = Sandbox::repo();
    for (content, name) in [
        ("1000 ops/s\n1001 ops/s\n", "ops/s"),
        ("1000fps\n1001fps\n", "1000fps"),
        ("1000 widgets\n1001 widgets\n", "widgets"),
        ("req/s: 1000\nreq/s: 1001\n", "req/s"),
        ("# ops/s\n1000\n1001\n", "ops/s"),
        ("frames per second\n1000\n1001\n", "frames per second"),
        ("fps\n1000\n1001\n", "fps"),
        ("pages\n1000\n1001\n", "pages"),
        ("run,rows/ms\n1,1000\n2,1001\n", "rows/ms"),
        ("run,time (blinks)\n1,1000\n2,1001\n", "blinks"),
        ("run,time_ticks\n1,1000\n2,1001\n", "ticks"),
        ("value,unit\n1000,req/s\n1001,req/s\n", "req/s"),
        (
            "Throughput\nbaseline,candidate\n1000,250\n1001,251\n",
            "Throughput",
        ),
        (r#"{"ops_per_sec": [1000, 1001]}"#, "ops_per_sec"),
        (r#"{"unit": "ops/s", "samples": [1000, 1001]}"#, "ops/s"),
        (r#"{"pages": [1000, 1001]}"#, "pages"),
        (r#"{"a_ms": [1, 2], "slow": {"b_ms": [9, 9]}}"#, "slow"),
    ] {
        let outcome = import(&sandbox, content, "");
        assert_eq!(outcome.code, 2, "{content}\n{}", outcome.text());
        outcome.says(name);
    }
    import(&sandbox, "pages\n1000\n1001\n", "--unit us")
        .passes()
        .says("1.00");
    import(&sandbox, "fps\n1000\n1001\n", "--unit us").is_undecided();
    import(
        &sandbox,
        "name,time_ms,ops/s\nspeed,10,100\nspeed,11,91\n",
        "",
    )
    .passes();
}

#[test]
fn a_batch_is_divided_by_its_count_or_not_compared() {
    let sandbox = Sandbox::repo();
    let table =
        |headings: &str, row: &str| format!("{headings}\n{}", format!("{row}\n").repeat(10));
    let criterion = "group,function,value,throughput_num,throughput_type,sample_measured_value,unit,iteration_count";
    for (headings, old, new, code, said) in [
        (
            criterion,
            "a,b,,,,900.0,ns,4000",
            "a,b,,,,900.0,ns,1000",
            1,
            "ratio 4.00",
        ),
        (
            "total_ms,iterations",
            "900,4000",
            "900,1000",
            1,
            "ratio 4.00",
        ),
        ("ms/op,iterations", "900,4000", "900,1000", 0, "ratio 1.00"),
        (
            "time_ms,iterations",
            "900,4000",
            "900,1000",
            2,
            "`iterations`",
        ),
        ("time_ms,chunks", "900,4000", "900,1000", 2, "`chunks`"),
        (
            "time_ms,threads",
            "900,4",
            "910,4",
            0,
            "`threads` is not read",
        ),
    ] {
        compare(&sandbox, &table(headings, old), &table(headings, new))
            .exits(code)
            .says(said);
    }
    compare(
        &sandbox,
        r#"{"loops": 40, "ms": [9, 9]}"#,
        r#"{"loops": 10, "ms": [9, 9]}"#,
    )
    .is_undecided()
    .says("`loops`");
}

#[test]
fn a_failed_run_counts_wherever_it_stands() {
    let sandbox = Sandbox::repo();
    for (content, cause) in [
        (
            "name,time_ms\ncheckout,timeout\ncheckout,5\ncheckout,6\n",
            "line 2",
        ),
        (
            "name,time_ms\nother,oops\ncheckout,5\ncheckout,6\n",
            "line 2",
        ),
        ("checkout,oops\ncheckout,5ms\ncheckout,6ms\n", "line 1"),
        ("time_ms\ntimeout\n5\n6\n", "line 2"),
        ("timeout\n5ms\n6ms\n", "line 1"),
        (
            "checkout,900\nname,time_ms\ncheckout,5\ncheckout,6\n",
            "line 1",
        ),
        ("time_ms,status\n5,ok\n1,failed\n6,ok\n", "line 3"),
        ("time_ms,success\n5,true\n1,false\n6,true\n", "line 3"),
    ] {
        let outcome = import(&sandbox, content, "");
        assert_ne!(outcome.code, 0, "{content}\n{}", outcome.text());
        outcome.says(cause);
    }
    import(&sandbox, "run,ms,note\n1,5,\n2,900,max\n3,6,\n", "")
        .passes()
        .says("3 runs");
}
