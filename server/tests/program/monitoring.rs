//! The dashboards and alerts, against a real Prometheus.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value;
use wego_bots::Swarm;

use crate::running::{Server, bots, free_address, request, run, wait_for};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// Each dashboard's.
fn panels() -> Vec<Vec<Value>> {
    let read = |file: std::io::Result<std::fs::DirEntry>| {
        let dashboard: Value =
            serde_json::from_slice(&std::fs::read(file.unwrap().path()).unwrap()).unwrap();
        dashboard["panels"].as_array().unwrap().clone()
    };
    root().join("dashboards/grafana").read_dir().unwrap().map(read).collect()
}

#[test]
fn no_panels_overlap() {
    for panels in panels() {
        let mut taken = std::collections::BTreeSet::new();
        for panel in panels {
            let [x, y, w, h] =
                ["x", "y", "w", "h"].map(|key| panel["gridPos"][key].as_u64().unwrap());
            let mut cells = (x..x + w).flat_map(|column| (y..y + h).map(move |row| (column, row)));
            assert!(x + w <= 24 && cells.all(|cell| taken.insert(cell)), "{}", panel["title"]);
        }
    }
}

#[test]
fn every_alert_has_a_test_and_a_runbook_entry_and_uses_metrics_that_exist() {
    let [alerts, tests, runbook] =
        ["dashboards/alerts.yaml", "dashboards/alerts.test.yaml", "docs/runbook.md"]
            .map(|name| std::fs::read_to_string(root().join(name)).unwrap());
    let names: Vec<_> =
        alerts.lines().filter_map(|line| line.trim().strip_prefix("- alert: ")).collect();
    assert_eq!(names.len(), runbook.matches("\n## ").count());
    for name in names {
        assert!(
            tests.contains(&format!("alertname: {name}"))
                && runbook.contains(&format!("## {name}")),
            "{name}"
        );
    }
    let server = Server::start(&[]);
    let page = server.get("/metrics");
    for metric in metrics_of_alerts().iter().filter(|metric| !metric.starts_with("wego_play_")) {
        assert!(page.contains(&format!("\n{metric}")) || !cfg!(target_os = "linux"), "{metric}");
    }
}

fn metrics_of_alerts() -> Vec<String> {
    let alerts = std::fs::read_to_string(root().join("dashboards/alerts.yaml")).unwrap();
    let words = alerts.split(|c: char| !c.is_ascii_lowercase() && c != '_');
    words.filter(|word| word.starts_with("wego_")).map(str::to_owned).collect()
}

/// It is ended when dropped.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

fn promtool(arguments: &[&str]) -> (bool, String) {
    run(Command::new("promtool").current_dir(root()).args(arguments))
}

#[test]
#[ignore = "needs Prometheus, and a debug build of wego-play"]
fn prometheus_scrapes_two_servers_and_a_gateway_under_swarms_and_every_panel_has_data() {
    for check in [
        ["check", "config", "deploy/prometheus.yaml"],
        ["test", "rules", "dashboards/alerts.test.yaml"],
    ] {
        let (passed, lines) = promtool(&check);
        assert!(passed, "{lines}");
    }
    let servers = [Server::start(&["arena.round_cap=15"]), Server::start(&["net.sessions=38"])];
    let (folder, address) = (tempfile::tempdir().unwrap(), free_address());
    let (page, probes) = (free_address(), free_address());
    let mut play = Command::new(Path::new(env!("CARGO_TARGET_TMPDIR")).join("../debug/wego-play"));
    let flags = [("server", servers[0].udp), ("listen", page), ("http", probes)];
    let _gateway =
        Process(play.args(flags.map(|(flag, at)| format!("--{flag}={at}"))).spawn().unwrap());
    let targets =
        [servers[0].http, servers[1].http, free_address(), probes].map(|target| target.to_string());
    let config = format!(
        "{{global: {{scrape_interval: 1s}}, scrape_configs: [{{job_name: wego, static_configs: [{{targets: {targets:?}}}]}}]}}"
    );
    std::fs::write(folder.path().join("prometheus.yml"), config).unwrap();
    let mut command = Command::new("prometheus");
    command.current_dir(&folder).args([
        "--config.file=prometheus.yml",
        "--storage.tsdb.path=data",
        &format!("--web.listen-address={address}"),
    ]);
    let _prometheus = Process(command.stderr(Stdio::null()).spawn().unwrap());
    let query = |expression: &str| {
        promtool(&["query", "instant", &format!("http://{address}"), expression]).1
    };
    wait_for("the first scrape", || query("sum(up)").contains("=> 3").then_some(()));

    // Each kind of refusal needs a cause: a full server, and a mode that does not exist.
    let others = [
        (1, 40, true, ""),
        (0, 1, false, "chess"),
        (0, 2, false, "hold"),
        (0, 2, false, "assault"),
    ];
    let swarms =
        [(0, 40, false, "")].into_iter().chain(others).map(|(index, players, world, mode)| {
            let mut swarm = Swarm::new(servers[index].udp, players, Duration::from_secs(15));
            (swarm.world, swarm.mode, swarm.loss) = (world, mode.into(), 0.05);
            if players == 2 {
                swarm.think = Duration::from_millis(20);
            }
            std::thread::spawn(move || wego_bots::run(&swarm).unwrap())
        });
    let swarms = Vec::from_iter(swarms);
    let (server, metrics) =
        (format!("--server={}", servers[0].udp), format!("--metrics={}", targets[2]));
    let (code, summary) = bots(&[&server, &metrics, "--script=smoke", "--duration=15s"]);
    assert_eq!(code, 0, "{summary}");
    let (code, summary) =
        bots(&[&format!("--gateway=ws://{page}"), "--players=2", "--duration=3s"]);
    assert_eq!(code, 0, "{summary}");
    assert!(swarms.into_iter().all(|swarm| swarm.join().unwrap().desyncs == 0));
    for panel in panels().concat() {
        for target in panel["targets"].as_array().unwrap() {
            let expression = target["expr"].as_str().unwrap().replace("$__rate_interval", "10m");
            let has_data = |instance: &str| {
                query(&expression.replace("$instance", instance))
                    .lines()
                    .any(|line| line.contains("=> ") && !line.contains("NaN"))
            };
            assert!(has_data(".+") && targets.iter().any(|one| has_data(one)), "{expression}");
            assert!(!has_data("elsewhere"), "{expression} ignores the choice of instance");
        }
    }
    for moved in [
        "hits_total{weapon='rifle'}",
        "hits_total{weapon='grenade'}",
        "deaths_total",
        "reds_total",
        "datagrams_missed_total",
        "cpu_seconds_total",
    ] {
        assert!(query(&format!("sum(wego_{moved}) > 0")).contains("=> "), "{moved}");
    }
    for metric in metrics_of_alerts().iter().filter(|metric| metric.starts_with("wego_play_")) {
        assert!(query(metric).contains("=> "), "{metric}");
    }
    for page in [servers[0].http, probes].map(|address| request(address, "GET", "/metrics", "")) {
        let mut lint = Command::new("promtool");
        let mut lint = lint.args(["check", "metrics"]).stdin(Stdio::piped()).spawn().unwrap();
        let body = page.split_once("\r\n\r\n").unwrap().1;
        lint.stdin.take().unwrap().write_all(body.as_bytes()).unwrap();
        assert!(lint.wait().unwrap().success());
    }
}
