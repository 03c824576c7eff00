//! Runs the binary in a scratch folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{SMALL, project};

/// The folder holds `small.toml`. Unless a test says otherwise, no OpenCL library can be found.
pub struct Shell {
    folder: TempDir,
    environment: BTreeMap<&'static str, PathBuf>,
}

#[derive(Debug)]
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Shell {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let environment = [
            ("TERRANE_OPENCL_LIBRARY", folder.path().join("absent.so")),
            ("TERRANE_CACHE_DIR", folder.path().join("cache")),
        ];
        fs::write(folder.path().join("small.toml"), SMALL).unwrap();
        Self { folder, environment: environment.into() }
    }

    #[cfg(all(feature = "opencl", target_os = "linux"))]
    pub fn with(mut self, variable: &'static str, value: impl Into<PathBuf>) -> Self {
        self.environment.insert(variable, value.into());
        self
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_terrane"));
        command.args(line.split_whitespace()).current_dir(&self.folder).envs(&self.environment);
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, line: &str) -> Finished {
        Finished::of(&mut self.command(line))
    }

    /// Runs a command that must succeed, with `--json`.
    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        let finished = self.run(&format!("{line} --json"));
        assert_eq!(finished.code, Some(0), "{line}: {finished:?}");
        finished.json()
    }

    /// Runs a command that must exit with `code` and say `message`.
    #[track_caller]
    pub fn fails(&self, line: &str, code: i32, message: &str) -> Finished {
        let finished = self.run(line);
        assert!(finished.code == Some(code) && finished.stderr.contains(message), "{line}: {finished:?}");
        finished
    }

    /// Runs a script from `tests/readers`, which must succeed, and returns the last JSON object that it prints.
    #[track_caller]
    pub fn reader(&self, line: &str) -> Value {
        let mut words = line.split_whitespace();
        let script = project("tests/readers").join(words.next().unwrap());
        let program = if script.extension().unwrap() == "py" { "python3" } else { "node" };
        let output = Command::new(program)
            .arg(script)
            .args(words)
            .current_dir(&self.folder)
            .envs(&self.environment)
            .env("TERRANE", env!("CARGO_BIN_EXE_terrane"))
            .output()
            .unwrap();
        let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        assert!(output.status.success(), "{line}: {stdout}{stderr}");
        serde_json::from_str(stdout.lines().rfind(|line| line.starts_with('{')).expect(&stdout)).unwrap()
    }

    /// Generates with `arguments` into `folder`, and returns the digest.
    #[track_caller]
    pub fn digest_of(&self, folder: &str, arguments: &str) -> Value {
        self.json(&format!("generate --out {folder} {arguments}"));
        self.digest(folder)
    }

    #[track_caller]
    pub fn digest(&self, folder: &str) -> Value {
        self.json(&format!("verify {folder}"))["digest"].clone()
    }
}

impl Finished {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code(), stdout, stderr }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}
