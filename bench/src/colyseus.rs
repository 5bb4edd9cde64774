//! The standard load on a Colyseus server that only relays.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, ensure};

use crate::load::{Cost, measure};
use crate::process::{Process, free_port, pinned, wait_for_port};

const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/colyseus");
/// For the compiler and the collector to settle once everyone is in.
const WARM_UP: Duration = Duration::from_secs(20);
/// Its rounds are all alike, so a short window does.
const WINDOW: Duration = Duration::from_secs(60);

pub fn standard(players: u32, (plan_bytes, result_bytes): (f64, f64)) -> anyhow::Result<Cost> {
    let (folder, port) = (tempfile::tempdir()?, free_port()?);
    let certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=bench -addext subjectAltName=IP:127.0.0.1";
    ensure!(
        Command::new("openssl")
            .args(certificate.split(' '))
            .current_dir(&folder)
            .output()?
            .status
            .success(),
        "openssl failed"
    );
    let start = |mut node: Command| {
        node.current_dir(SCRIPTS)
            .env("NODE_ENV", "production")
            .env("NODE_EXTRA_CA_CERTS", folder.path().join("cert.pem"));
        let mut process = Process(node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?);
        let lines = BufReader::new(process.0.stdout.take().context("no output")?).lines();
        anyhow::Ok((process, lines))
    };
    let (mut node, mut load) = (pinned("node"), Command::new("node"));
    node.arg("server.js")
        .arg(folder.path())
        .args([port.into(), result_bytes].map(|number: f64| number.to_string()));
    load.arg("players.js")
        .args([port.into(), players.into(), plan_bytes].map(|number: f64| number.to_string()));
    let (mut server, mut counts) = start(node)?;
    wait_for_port(port)?;
    let (idle_kb, mut asking) = (server.resident_kb()?, server.0.stdin.take().context("no input")?);
    let (_players, mut all_in) = start(load)?;
    all_in.next().context("Colyseus's players did not get in")??;
    std::thread::sleep(WARM_UP);
    measure(&server, (players, idle_kb), WINDOW, || {
        writeln!(asking)?;
        Ok(counts.next().context("Colyseus has ended")??.parse()?)
    })
}
