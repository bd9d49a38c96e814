//! Runs cases in turn, and prints a row for each.

use std::path::PathBuf;

use testkit::{Scratch, StandIn, Value, input_tokens};

use crate::case::{Case, Launch};

const WARM_UPS: usize = 3;
const FEWEST_RUNS: usize = 10;
const MOST_RUNS: usize = 300;
const MILLISECONDS_A_CASE: f64 = 2000.0;

/// What every group needs.
pub struct Bench {
    pub tools: PathBuf,
    pub real_rules: String,
    pub other_build: Option<PathBuf>,
}

impl Bench {
    pub fn hook(&self, name: &str, scratch: &Scratch, program: &str, payload: &Value) -> Case {
        Case::hook(name, scratch, program, payload, self.other_build.as_deref())
    }

    /// Times the cases and prints their rows. Returns this build's median for each, in order.
    pub fn time(&self, jev: &StandIn, cases: &[Case]) -> Vec<f64> {
        let mut timings: Vec<Timing> = cases.iter().map(Timing::warm_up).collect();

        // Each case's runs are spread evenly over the rounds, so a busy moment costs all alike.
        for round in 1..=MOST_RUNS {
            for timing in &mut timings {
                if timing.ours.len() < round * timing.runs / MOST_RUNS {
                    timing.run_once();
                    jev.take_requests();
                }
            }
        }

        let mut medians = Vec::new();
        for timing in &timings {
            let case = timing.case;
            let median = percentile(&timing.ours, 50);
            self.print_row(jev, &case.name, case, &case.ours, &timing.ours);
            if let Some(other) = &case.other {
                self.print_row(jev, "The other build", case, other, &timing.other);
                let difference = median - percentile(&timing.other, 50);
                println!("| *ours less the other build* | {difference:+.2} | | | | |");
            }
            medians.push(median);
        }
        medians
    }

    /// One more run gives the memory, the requests and the tokens.
    fn print_row(&self, jev: &StandIn, name: &str, case: &Case, launch: &Launch, times: &[f64]) {
        case.reset();
        let peak = launch.peak_mebibytes(&self.tools.join("time/usr/bin/time"));
        let bodies = jev.bodies();
        jev.take_requests();

        let requests = bodies.len();
        let tokens = tokens_in(&bodies);

        let median = percentile(times, 50);
        let p99 = percentile(times, 99);
        println!("| {name} | {median:.2} | {p99:.2} | {peak:.1} | {requests} | {tokens} |");
    }
}

/// One case's times so far, in milliseconds.
struct Timing<'a> {
    case: &'a Case,
    runs: usize,
    ours: Vec<f64>,
    other: Vec<f64>,
}

impl<'a> Timing<'a> {
    /// The last warm-up decides how many runs the case has time for.
    fn warm_up(case: &'a Case) -> Self {
        let mut trial = Self::new(case, 0);
        for _ in 0..=WARM_UPS {
            trial.run_once();
        }
        let affordable = (MILLISECONDS_A_CASE / trial.ours[WARM_UPS]) as usize;
        Self::new(case, affordable.clamp(FEWEST_RUNS, MOST_RUNS))
    }

    fn new(case: &'a Case, runs: usize) -> Self {
        Self {
            case,
            runs,
            ours: Vec::new(),
            other: Vec::new(),
        }
    }

    /// The two builds take turns at going first, since the second finds the caches warmer.
    fn run_once(&mut self) {
        if self.ours.len().is_multiple_of(2) {
            self.run_ours();
            self.run_other();
        } else {
            self.run_other();
            self.run_ours();
        }
    }

    fn run_ours(&mut self) {
        self.case.reset();
        self.ours.push(self.case.ours.run());
    }

    fn run_other(&mut self) {
        if let Some(other) = &self.case.other {
            self.case.reset();
            self.other.push(other.run());
        }
    }
}

pub fn tokens_in(bodies: &[Value]) -> usize {
    bodies.iter().map(input_tokens).sum()
}

pub fn percentile(times: &[f64], percent: usize) -> f64 {
    let mut sorted = times.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() * percent).div_ceil(100) - 1]
}

pub fn print_header() {
    println!("| Case | Median ms | p99 ms | Peak MiB | Requests | Tokens |");
    println!("|---|--:|--:|--:|--:|--:|");
}

pub fn print_title(title: &str) {
    println!("| **{title}** | | | | | |");
}

pub fn print_ratio(name: &str, value: f64) {
    println!("| *{name}* | {value:.2}x | | | | |");
}
