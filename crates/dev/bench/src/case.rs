//! One thing to time: a program, the project that it runs in, and its input.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use testkit::{Scratch, Value};

const SAVED_FOLDER: &str = "../saved";

/// One of the programs in `src/bin`, which are built beside this one.
pub fn example(name: &str) -> PathBuf {
    std::env::current_exe().unwrap().with_file_name(name)
}

/// One of the product's programs, from the build that `scripts/bench` names.
pub fn built(name: &str) -> PathBuf {
    testkit::binary("keryx").with_file_name(name)
}

/// How one build's program is started.
pub struct Launch {
    scratch: Scratch,
    program: PathBuf,
    arguments: Vec<String>,
    stdin: PathBuf,
}

impl Launch {
    pub fn new(scratch: &Scratch, program: PathBuf, arguments: &[&str], stdin: &str) -> Self {
        let file = scratch.base().join(format!("stdin-{}", fastrand::u64(..)));
        fs::write(&file, stdin).unwrap();
        Self {
            scratch: scratch.at("."),
            program,
            arguments: arguments.iter().map(|word| word.to_string()).collect(),
            stdin: file,
        }
    }

    /// Each build needs a relay of its own, or the older one would go direct.
    pub fn of_other_build(scratch: &Scratch, program: PathBuf, stdin: &str) -> Self {
        let sockets = scratch.base().join("other");
        fs::create_dir_all(&sockets).unwrap();
        let scratch = scratch
            .at(".")
            .with_env("XDG_RUNTIME_DIR", sockets.to_str().unwrap());
        Self::new(&scratch, program, &[], stdin)
    }

    /// Runs it once, and returns how many milliseconds that took.
    pub fn run(&self) -> f64 {
        self.time(self.scratch.command(&self.program))
    }

    /// This goes through GNU time, since a child of this process would be charged with its memory.
    pub fn peak_mebibytes(&self, gnu_time: &Path) -> f64 {
        let report = self.stdin.with_extension("memory");
        let mut command = self.scratch.command(gnu_time);
        command
            .args(["-f", "%M", "-o"])
            .arg(&report)
            .arg(&self.program);
        self.time(command);
        let kibibytes: f64 = fs::read_to_string(report).unwrap().trim().parse().unwrap();
        kibibytes / 1024.0
    }

    fn time(&self, mut command: Command) -> f64 {
        command
            .args(&self.arguments)
            .stdin(File::open(&self.stdin).unwrap());
        let started = Instant::now();
        let output = command.output().unwrap();
        let elapsed = started.elapsed();
        assert!(output.status.success(), "{command:?}: {output:?}");
        elapsed.as_secs_f64() * 1000.0
    }
}

pub struct Case {
    pub name: String,
    pub ours: Launch,
    /// The same work, done by the build that `--against` names.
    pub other: Option<Launch>,
    /// The folders of the project that are removed before each run, so that each starts afresh.
    forgotten: Vec<&'static str>,
    /// A folder of the project that is put back, before each run, as it was at the start.
    restored: Option<&'static str>,
}

impl Case {
    pub fn new(name: &str, ours: Launch) -> Self {
        Self {
            name: name.to_owned(),
            ours,
            other: None,
            forgotten: Vec::new(),
            restored: None,
        }
    }

    /// One of our hooks, beside the other build's if there is one.
    pub fn hook(
        name: &str,
        scratch: &Scratch,
        program: &str,
        payload: &Value,
        other_build: Option<&Path>,
    ) -> Self {
        let payload = payload.to_string();
        let mut case = Self::new(name, Launch::new(scratch, built(program), &[], &payload));
        if let Some(folder) = other_build {
            case.other = Some(Launch::of_other_build(
                scratch,
                folder.join(program),
                &payload,
            ));
        }
        case
    }

    /// `keryx`, with arguments split at spaces. The row's name is the command and then `suffix`.
    pub fn keryx(scratch: &Scratch, arguments: &str, suffix: &str) -> Self {
        let words: Vec<&str> = arguments.split(' ').collect();
        let launch = Launch::new(scratch, built("keryx"), &words, "");
        Self::new(&format!("`keryx {arguments}`{suffix}"), launch)
    }

    #[must_use]
    pub fn forgetting(mut self, folder: &'static str) -> Self {
        self.forgotten.push(folder);
        self
    }

    #[must_use]
    pub fn restoring(mut self, folder: &'static str) -> Self {
        self.copy(folder, SAVED_FOLDER);
        self.restored = Some(folder);
        self
    }

    /// Replaces one folder of the project with a copy of another, which need not exist.
    fn copy(&self, from: &str, to: &str) {
        let scratch = &self.ours.scratch;
        fs::create_dir_all(scratch.path(from)).unwrap();
        let _ = fs::remove_dir_all(scratch.path(to));
        scratch
            .finish(scratch.command("cp").args(["-Rp", from, to]), "")
            .success();
    }

    /// This is done before each run, and is not timed.
    pub fn reset(&self) {
        if let Some(folder) = self.restored {
            self.copy(SAVED_FOLDER, folder);
        }
        for folder in &self.forgotten {
            // Before the first run there is no such folder.
            let _ = fs::remove_dir_all(self.ours.scratch.path(folder));
        }
    }
}
