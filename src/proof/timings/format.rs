//! The kinds of file that are read, and how to make each so that it holds raw samples.

use crate::error::fault;

pub const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Hyperfine,
    Go,
    Pytest,
    Criterion,
    Google,
    Vitest,
    Jmh,
    BenchmarkDotNet,
    Pyperf,
    Mitata,
    Table,
}

impl Format {
    pub fn name(self) -> &'static str {
        match self {
            Self::Hyperfine => "hyperfine",
            Self::Go => "go test -bench",
            Self::Pytest => "pytest-benchmark",
            Self::Criterion => "criterion",
            Self::Google => "Google Benchmark",
            Self::Vitest => "vitest",
            Self::Jmh => "JMH",
            Self::BenchmarkDotNet => "BenchmarkDotNet",
            Self::Pyperf => "pyperf",
            Self::Mitata => "mitata",
            Self::Table => "plain list",
        }
    }

    /// The error for a file of this format that holds only summaries.
    pub fn lacks_samples(self) -> anyhow::Error {
        let next_step = match self {
            Self::Hyperfine => {
                "run hyperfine with `--export-json FILE`, which keeps the time of every run"
            }
            Self::Go => "save the output of `go test -run '^$' -bench . -count 10`",
            Self::Pytest => {
                "run pytest with `--benchmark-json FILE`, or add `--benchmark-save-data` to `--benchmark-save`"
            }
            Self::Criterion => "give the `sample.json` of a run, or the folder `target/criterion`",
            Self::Google => {
                "run with `--benchmark_repetitions=10 --benchmark_out=FILE`, and without `--benchmark_report_aggregates_only`"
            }
            Self::Vitest => {
                "with vitest 5 or later, set `test.benchmark.retainSamples: true` and run `vitest bench --run --reporter=json --outputFile=FILE`"
            }
            Self::Jmh => "run JMH with `-rf json -rff FILE`",
            Self::BenchmarkDotNet => {
                "run with `--exporters fulljson`, and give the `-report-full.json` file"
            }
            Self::Pyperf => "run pyperf with `-o FILE.json`, uncompressed",
            Self::Mitata => "save what `run({ format: 'json' })` prints, and leave `samples` on",
            Self::Table => {
                "give one timing a line, a CSV with a row a run, or a tool's raw output, such as that of hyperfine's `--export-json`"
            }
        };
        fault(
            format!("it holds no raw samples (read as: {})", self.name()),
            next_step,
        )
    }
}
