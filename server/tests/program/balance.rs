//! `wego-server balance`, and what it says of the shipped game.

use serde_json::Value;

use crate::running::{program, run};

fn report(flags: &str) -> Value {
    let file = tempfile::NamedTempFile::new().unwrap();
    let (passed, output) =
        run(program().arg("balance").args(flags.split(' ')).arg("--json").arg(file.path()));
    assert!(passed, "{output}");
    serde_json::from_reader(file).unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn the_report_follows_from_the_seed_whatever_the_threads_and_adds_up() {
    let one = report("--battles 20 --seed 5 --threads 1");
    assert_eq!(one, report("--battles 20 --seed 5 --threads 3"));
    assert_ne!(one["runs"], report("--battles 20 --seed 6")["runs"]);
    let sum = |list: &Value, key: &str| -> f64 {
        list.as_array().unwrap().iter().map(|each| number(each.get(key).unwrap_or(each))).sum()
    };
    assert_eq!(
        (number(&one["battles"]), sum(&one["wins_by_spawn"], "") + number(&one["draws"])),
        (20.0, 20.0)
    );
    let run = &one["runs"][0];
    assert!((sum(&run["damage"], "share") - 1.0).abs() < 0.01);
    let deaths: f64 =
        run["maps"].as_array().unwrap().iter().map(|map| sum(&map["deaths"], "count")).sum();
    assert_eq!(deaths, sum(&run["damage"], "kills"));
    let spawn = &run["spawns"][0];
    assert!(
        number(&spawn["interval"][0]) < number(&spawn["rate"])
            && number(&spawn["rate"]) < number(&spawn["interval"][1])
    );
}

#[test]
fn squads_weapons_and_settings_are_compared() {
    let rates = |flags: &str| -> Vec<f64> {
        let report = report(&format!("--battles 16 {flags}"));
        report["runs"][0]["contenders"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| number(&it["rate"]))
            .collect()
    };
    assert!(rates("--mode hold --squads patrol,prowler")[0] > 0.9);
    assert!(rates("--weapons rifle,knife")[0] > 0.7);
    let varied = report("--battles 4 --vary arena.round_cap=1,2");
    assert_eq!([0, 1].map(|run| number(&varied["runs"][run]["rounds"]["max"])), [1.0, 2.0]);
}

#[test]
fn a_threshold_sets_the_exit_code_and_a_mistake_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let exit = |flags: &str| {
        let output =
            program().current_dir(&folder).arg("balance").args(flags.split(' ')).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
    };
    let lopsided = "--mode hold --squads patrol,prowler --battles 8 --html page.html --max-gap";
    assert_eq!([" 100", " 20"].map(|gap| exit(&(lopsided.to_owned() + gap)).0), [0, 3]);
    assert!(std::fs::read_to_string(folder.path().join("page.html")).unwrap().contains("<svg"));
    for (flags, cause) in [
        ("--mode chess", "chess"),
        ("--map moon", "moon"),
        ("--squads fireteam,ghosts", "ghosts"),
        ("--weapons rifle,vest", "vest"),
        ("--vary sight.rnage=3,4", "rnage"),
    ] {
        let (code, output) = exit(flags);
        assert!(code == 1 && output.contains(cause), "{flags}: {output}");
    }
}

#[test]
#[ignore = "plays 16,000 battles"]
fn each_spawn_of_a_symmetric_map_wins_47_to_53_percent() {
    let standard = ["duel", "hex-duel"]
        .into_iter()
        .flat_map(|mode| ["crossing", "yard", "old-town"].map(|map| (mode, map)));
    for (mode, map) in standard.chain([("hold", "depot"), ("extract", "bank")]) {
        let report = report(&format!("--mode {mode} --map {map} --battles 2000"));
        let wins = report["wins_by_spawn"].as_array().unwrap();
        println!("{mode} on {map}: {}", report["wins_by_spawn"]);
        assert!(
            wins.iter().all(|wins| (940.0..=1060.0).contains(&number(wins))),
            "{mode} on {map}"
        );
    }
}

#[test]
#[ignore = "plays 1,600 battles"]
fn each_strength_beats_the_one_below_it_in_70_percent() {
    for mode in ["duel", "hex-duel"] {
        for strengths in ["hard,normal", "normal,easy"] {
            let report = report(&format!("--mode {mode} --strengths {strengths} --battles 400"));
            let rate = number(&report["runs"][0]["contenders"][0]["rate"]);
            assert!(rate >= 0.7, "{strengths} in {mode}: {rate}");
        }
    }
}
