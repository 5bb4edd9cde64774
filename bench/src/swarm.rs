//! A swarm of bots against a server that is being measured.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use serde_json::Value;

use crate::process::{Process, Server};

pub struct Swarm {
    pub process: Process,
    report: PathBuf,
}

pub struct Report(Value);

impl Swarm {
    pub fn start(program: &Path, server: &Server, flags: &[&str]) -> anyhow::Result<Self> {
        let target = format!("--server=127.0.0.1:{}", server.port);
        Self::start_at(program, server, &[flags, &[&target]].concat())
    }

    /// The flags say where it connects.
    pub fn start_at(program: &Path, server: &Server, flags: &[&str]) -> anyhow::Result<Self> {
        let (mut command, report) =
            (Command::new(program), tempfile::NamedTempFile::new_in(&server.folder)?.keep()?.1);
        command.arg("--json").arg(&report);
        let child = command.args(flags).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        Ok(Self { process: Process(child), report })
    }

    /// Waits for its end.
    pub fn report(mut self) -> anyhow::Result<Report> {
        self.process.0.wait()?;
        let report: Value = serde_json::from_slice(&std::fs::read(&self.report)?)?;
        let is_sound = report["errors"] == 0 && report["desyncs"] == 0;
        ensure!(is_sound, "the swarm failed: {}", report["failures"]);
        Ok(Report(report))
    }
}

impl Report {
    /// By its JSON pointer.
    pub fn number(&self, pointer: &str) -> anyhow::Result<f64> {
        let value = self.0.pointer(pointer).and_then(Value::as_f64);
        value.with_context(|| format!("the report lacks {pointer}"))
    }
}
