//! The programs that are measured, and what Linux says that they use.

use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};

/// It is ended when dropped.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// A command that runs on the server's core.
pub fn pinned(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new("taskset");
    command.arg("-c").arg(std::env::var("SERVER_CORE").unwrap_or("0".into())).arg(program);
    command
}

/// One that was built with this program.
pub fn sibling(name: &str) -> anyhow::Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name(name))
}

pub fn free_port() -> anyhow::Result<u16> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?.port())
}

pub fn wait_for_port(port: u16) -> anyhow::Result<()> {
    let started = Instant::now();
    while std::net::TcpStream::connect(("127.0.0.1", port)).is_err() {
        ensure!(started.elapsed() < Duration::from_secs(20), "a server did not start");
        std::thread::sleep(Duration::from_millis(2));
    }
    Ok(())
}

impl Process {
    /// User and system time, over all of its threads.
    pub fn cpu_seconds(&self) -> anyhow::Result<f64> {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.0.id()))?;
        let fields = stat.rsplit_once(')').context("no name in stat")?.1.split_whitespace();
        Ok(fields.skip(11).take(2).map(str::parse::<f64>).sum::<Result<f64, _>>()? / 100.0)
    }

    /// What it has handed to the system to write, and what that has made the disk write.
    pub fn written_bytes(&self) -> anyhow::Result<[f64; 2]> {
        let io = std::fs::read_to_string(format!("/proc/{}/io", self.0.id()))?;
        let value = |name| io.lines().find_map(|line| line.strip_prefix(name)?.parse().ok());
        let both = value("wchar: ").zip(value("write_bytes: "));
        both.map(<[f64; 2]>::from).context("the kernel does not count what it writes")
    }

    pub fn resident_kb(&self) -> anyhow::Result<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.0.id()))?;
        let line =
            status.lines().find_map(|line| line.strip_prefix("VmRSS:")).context("it has ended")?;
        Ok(line.trim_end_matches("kB").trim().parse()?)
    }
}

/// A wego server, with its store on the disk that the build is on.
pub struct Server {
    pub process: Process,
    /// `bench/run` deletes it at its end, since files are slow to make where many were just deleted.
    pub folder: PathBuf,
    /// For players over UDP, and for metrics over TCP.
    pub port: u16,
}

impl Server {
    pub fn start(settings: &[&str]) -> anyhow::Result<Self> {
        let flags: Vec<_> = settings.iter().map(|setting| format!("--set={setting}")).collect();
        Self::start_as(&sibling("wego-server")?, &flags)
    }

    pub fn start_as(program: &Path, flags: &[String]) -> anyhow::Result<Self> {
        Self::start_by(pinned(program), flags)
    }

    pub fn start_by(command: Command, flags: &[String]) -> anyhow::Result<Self> {
        Self::start_in(tempfile::tempdir_in(sibling("runs")?)?.keep(), command, flags)
    }

    pub fn start_in(
        folder: PathBuf,
        mut command: Command,
        flags: &[String],
    ) -> anyhow::Result<Self> {
        let port = free_port()?;
        command
            .args(["listen", "http"].map(|flag| format!("--{flag}=127.0.0.1:{port}")))
            .arg("--data-dir")
            .arg(&folder);
        command.args(flags);
        let process = Process(command.stderr(Stdio::null()).spawn()?);
        wait_for_port(port)?;
        Ok(Self { process, folder, port })
    }

    pub fn metrics<const N: usize>(&self, names: [&str; N]) -> anyhow::Result<[f64; N]> {
        metrics(self.port, names)
    }
}

/// Each series by its whole name, with any labels.
pub fn metrics<const N: usize>(port: u16, names: [&str; N]) -> anyhow::Result<[f64; N]> {
    let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
    let page = agent
        .get(format!("http://127.0.0.1:{port}/metrics"))
        .call()?
        .body_mut()
        .read_to_string()?;
    let value = |name: &str| {
        page.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.parse().ok())
    };
    ensure!(names.iter().all(|name| value(name).is_some()), "one of {names:?} is missing");
    Ok(names.map(|name| value(name).unwrap_or(f64::NAN)))
}
