//! The studio's program, as its host and a player use it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use wego_client::protocol::{Ending, Phase, Strength};
use wego_client::{Client, Notice, Options, Request, Seed, Tactics};

fn studio(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_studio"));
    command.current_dir(env!("CARGO_MANIFEST_DIR")).args(arguments.split(' '));
    command
}

fn run(command: &mut Command) -> (bool, String) {
    let output = command.output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
fn its_objective_is_checked_and_balanced_like_a_stock_one() {
    assert!(run(&mut studio("check game")).0);
    let (passed, output) = run(&mut studio("check game --set modes.mill.objectives.0.stays=0"));
    assert!(!passed && output.contains("stays"), "{output}");
    let (passed, output) = run(&mut studio("balance --config game --battles 10"));
    assert!(passed && output.contains("objective"), "{output}");
}

#[test]
fn a_player_is_told_of_it_and_it_ends_his_battle_in_a_replay_that_verifies() {
    let data = tempfile::tempdir().unwrap();
    // Nobody can be hit, so that only the hill decides.
    let mut command = studio(
        "--config game --test-seed 1 --listen 127.0.0.1:0 --set http=127.0.0.1:0 --set round.playback_ms=0 \
         --set soldier.health=10000 --set fire.min_chance=0 --set fire.max_chance=0",
    );
    let mut server =
        Server(command.arg("--data-dir").arg(data.path()).stderr(Stdio::piped()).spawn().unwrap());
    let mut log = BufReader::new(server.0.stderr.take().unwrap()).lines().map_while(Result::ok);
    let address = log.find_map(|line| line.split_once("udp=")?.1.split(' ').next()?.parse().ok());
    std::thread::spawn(|| log.count());

    let mut options = Options::new(address.unwrap(), "Ann");
    options.profile = None;
    let (client, mut tactics) = (Client::connect(options).unwrap(), Tactics::new(Seed::from(1)));
    let (mode, squad, strength) = (String::new(), "scout;scout;heavy".into(), Some(Strength::Easy));
    client
        .send(Request::PlayComputerAs { mode, squad, timer: false, team: None, strength })
        .unwrap();
    let started = Instant::now();
    loop {
        assert!(started.elapsed() < Duration::from_secs(120), "the battle does not end");
        let Some(notice) = client.poll() else {
            std::thread::sleep(Duration::from_millis(5));
            continue;
        };
        match notice {
            Notice::Phase { phase: Phase::PLANNING, round, knowledge, .. } => {
                assert_eq!(knowledge.view().goals[0].kind, "roving-hill");
                let plan = tactics.plan(knowledge);
                client.send(Request::Plan { round, plan, ready: true }).unwrap();
            }
            Notice::Refused { refusal, .. } => panic!("{refusal}"),
            Notice::Ended { outcome, scoreboard, replay, .. } => {
                assert_eq!(outcome.ending, Ending::OBJECTIVE);
                assert!(scoreboard.scores.contains(&(outcome.winner.unwrap(), 4)));
                let file = data.path().join("his.replay");
                std::fs::write(&file, replay).unwrap();
                let (passed, output) = run(studio("replay verify").arg(file));
                return assert!(passed, "{output}");
            }
            _ => {}
        }
    }
}
