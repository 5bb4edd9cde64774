//! `check`, `simulate` and `map`, on files as people write them.

use tempfile::TempDir;

use crate::running::{program, run};

pub(crate) fn folder(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    folder
}

pub(crate) fn run_in(folder: &TempDir, arguments: &str) -> (bool, String) {
    run(program().current_dir(folder.path()).args(arguments.split(' ')))
}

#[track_caller]
fn assert_mistakes((passed, output): (bool, String), expected: &[&str]) {
    let found: Vec<&str> = output.lines().skip(1).collect();
    assert!(
        !passed
            && found.len() == expected.len()
            && found.iter().zip(expected).all(|(line, start)| line.starts_with(start)),
        "{output}"
    );
}

#[test]
fn the_default_configuration_has_no_mistakes() {
    assert!(run(program().arg("check")).0);
    assert!(run(program().args(["check", concat!(env!("CARGO_MANIFEST_DIR"), "/../config")])).0);
}

#[test]
fn check_reports_every_mistake_with_file_line_and_key() {
    let items = include_str!("../../../config/items.toml").to_owned()
        + "[weapons.sling]\ndamage = 'lots'\nmodes.lob = {}\n[weapons.bow]\ndamage = 1\naccuracy = 1\nrange = 1\nfalloff = 1\n"
        + "[weapons.dart]\ndamage = 1\naccuracy = 1\nrange = 1\nfalloff = 1\nmagazine = 1\nammunition = 'pebbles'\ndurability = 1\nmodes = {}\n";
    let line = |offset: usize| items.lines().count() - 16 + offset;
    let squads =
        include_str!("../../../config/squads.toml").replacen("\"carbine\"", "\"laser\"", 1);
    let folder = folder(&[
        ("server.toml", b"listen = 'nowhere'\n[round]\nplaning_ms = 5\nforfeit_ms = -1\nplanning_ms = 0\n[auth]\nkeys = [{ id = 'a', algorithm = 'HS256', secret = 'hunter2' }]"),
        ("rulesets/timeline.toml", b"grid = 'round'\n\n[sight]\nrange = 900"),
        ("items.toml", items.as_bytes()),
        ("squads.toml", squads.as_bytes()),
        ("modes.toml", b"default = 'duel'\n[modes.duel]\nruleset = 'timeline'\nteams = 9\nmaps = ['moon', 'keep']\nsquads = ['standard', 'ghosts']"),
        ("maps/keep.txt", b"11.#2\n11.##\n"),
        ("maps/keep.toml", b"\nsmall.cells = [[0, 1]]\ncolour = 'red'"),
    ]);
    let expected = [
        &format!(
            "items.toml:{}: weapons.sling.damage: expected a whole number from 0 to 65535, found string \"lots\"",
            line(1)
        ),
        &format!("items.toml:{}: weapons.sling.modes.lob: expected one of `snap`", line(2)),
        &format!("items.toml:{}: weapons.bow.magazine: this key is required", line(3)),
        &format!(
            "items.toml:{}: weapons.dart.ammunition: there is no ammunition called \"pebbles\"",
            line(14)
        ),
        &format!("items.toml:{}: weapons.dart.modes: a weapon needs at least one mode", line(16)),
        "maps/keep.toml:3: colour: unknown key",
        "maps/keep.txt:1: spawn-2: the spawn at 4,0 is cut off from the other spawns",
        "maps/keep.txt:2: spawn-1: the spawn at 0,1 is inside an obstacle",
        "modes.toml:4: modes.duel.teams: a mode has 2 to 8 teams",
        "modes.toml:5: modes.duel.maps.0: there is no map called \"moon\"",
        "modes.toml:5: modes.duel.maps.1: \"keep\" has 4 spawn cells for team 1, which needs 6",
        "modes.toml:6: modes.duel.squads.1: there is no squad called \"ghosts\"",
        "rulesets/timeline.toml:1: grid: expected `square` or `hex`, found `round`",
        "rulesets/timeline.toml:4: sight.range: 900 is outside 1 to 128",
        "server.toml:1: listen: invalid socket address",
        "server.toml:3: round.planing_ms: unknown key",
        "server.toml:4: round.forfeit_ms: expected a whole number",
        "server.toml:5: round.planning_ms: 0 is outside",
        "server.toml:7: auth.keys.0.secret: a secret needs at least 32 bytes",
        "squads.toml:12: standard.soldiers.2.items.0: there is no item called \"laser\"",
    ];
    let checked = run_in(&folder, "check --config server.toml");
    assert!(!checked.1.contains("hunter2"));
    assert_eq!(
        run_in(&folder, "--config server.toml"),
        checked,
        "a server refuses to start on the same"
    );
    assert_mistakes(checked, &expected);
}

#[test]
fn a_table_with_a_mistake_is_not_reported_again_as_missing_wherever_it_is_named() {
    let cases = [
        ("items.toml", "damage = 26", "damage = {}"),
        ("items.toml", "rifle-rounds = { cartridges = 120", "rifle-rounds = { cartridges = -1"),
        ("squads.toml", "name = \"Lead\"", "name = true"),
        ("modes.toml", "teams = 2", "teams = 'two'"),
        ("server.toml", "keys = []", "keys = [{ id = 'a', algorithm = 'HS256', secret = [] }]"),
        ("maps/crossing.toml", "at = [15, 5]", "at = [15]"),
        ("npcs.toml", "aggressive = true", "aggressive = 'very'"),
        ("world.toml", "hospital = [50, 16]", "hospital = 50"),
        ("world.toml", "map = \"harbor\"", "map = []"),
    ];
    for (name, sound, flawed) in cases {
        let path = format!("{}/../config/{name}", env!("CARGO_MANIFEST_DIR"));
        let text = std::fs::read_to_string(path).unwrap().replacen(sound, flawed, 1);
        let place =
            format!("./{name}:{}: ", text[..text.find(flawed).unwrap()].matches('\n').count() + 1);
        assert_mistakes(run_in(&folder(&[(name, text.as_bytes())]), "check ."), &[&place]);
    }
}

#[test]
fn flags_beat_variables_and_variables_beat_the_file() {
    let folder = folder(&[
        ("server.toml", b"workers = 300"),
        ("broken.toml", b"a = \nb = 1\nsecret = \"hunter2"),
    ]);
    let check = |variable: &str, flags: &[&str]| {
        run(program()
            .current_dir(folder.path())
            .args(["check", "."])
            .args(flags)
            .env(variable, "400")
            .env("WEGO_PORT", "udp://x"))
    };
    assert_mistakes(check("OTHER", &[]), &["./server.toml:1: workers: 300 is outside"]);
    assert_mistakes(check("WEGO_WORKERS", &[]), &["WEGO_WORKERS: workers: 400 is outside"]);
    assert!(check("WEGO_WORKERS", &["--set", "workers=2"]).0);
    assert_mistakes(
        check("WEGO_SIGHT__RANGE", &["--set", "workers=2", "--set", "round.pause=1"]),
        &["--set: round.pause: unknown key", "WEGO_SIGHT__RANGE: sight.range: 400"],
    );
    assert_mistakes(run_in(&folder, "check missing.toml"), &["missing.toml: cannot be read"]);
    let broken = run_in(&folder, "check broken.toml");
    assert!(!broken.1.contains("hunter2"));
    assert_mistakes(broken, &["broken.toml:1: ", "broken.toml:3: "]);
}

#[test]
fn a_configuration_that_was_asked_for_and_is_not_there_is_a_mistake() {
    let folder = folder(&[
        ("misnamed/wego.toml", b"auth.guests = false"),
        ("nested/my/server.toml", b"auth.guests = false"),
        ("notes/maps/README.md", b"Put maps here."),
        ("settings/Server.TOML", b""),
        ("rules/Rulesets/slow.TOML", b"timeline.round_ms = 9000"),
        ("maps/maps/yard.txt", include_bytes!("../../../config/maps/yard.txt")),
        ("scenario", SCENARIO.as_bytes()),
    ]);
    std::fs::create_dir(folder.path().join("empty")).unwrap();
    let has_none = "this folder has no server.toml";
    let cases = [
        ("empty", has_none),
        ("misnamed", has_none),
        ("nested", has_none),
        ("notes", has_none),
        ("gone", "cannot be read"),
    ];
    for (name, why) in cases {
        for command in
            ["check", "simulate scenario", "key", "--listen=127.0.0.1:0 --http=127.0.0.1:0"]
        {
            let output = run_in(&folder, &format!("{command} --config {name}"));
            assert_mistakes(output, &[&format!("{name}: {why}")]);
        }
    }
    for name in ["settings", "rules", "maps"] {
        assert!(run_in(&folder, &format!("check {name}")).0, "{name}");
    }
}

const SCENARIO: &str = r#"ruleset = "timeline"
seed = 1
map = """
..........
...s.m.#..
"""
[rules.movement]
blocked = "give-up"
[[soldier]]
name = "ann"
team = 1
at = [0, 0]
facing = "E"
orders = ["run 7,0", "crouch", "shoot bob aimed"]
[[soldier]]
name = "bob"
team = 2
at = [9, 0]
"#;

#[test]
fn simulate_closes_a_round_with_the_documented_line_however_the_file_was_saved() {
    let shouted = SCENARIO
        .to_uppercase()
        .replace("\"ANN\"", "\"ann\"")
        .replace("\"BOB\"", "\"bob\"")
        .replace("\"E\"", "\"e\"")
        .replace("7,0", "7, 0");
    let windows = format!("\u{feff}{}", SCENARIO.replace('\n', "\r\n\r\n"));
    let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let folder = folder(&[
        ("a", SCENARIO.as_bytes()),
        ("b", shouted.as_bytes()),
        ("c", windows.as_bytes()),
        ("d", &wide),
    ]);
    let clean = run_in(&folder, "simulate a --json");
    assert!(clean.1.contains("\n{\"round\":1,\"ms\":4731,\"event\":\"end\",\"soldier\":\"ann\",\"at\":[7,0],\"facing\":\"E\",\"posture\":\"crouch\",\"alive\":true}\n"));
    for name in ["b", "c", "d"] {
        assert_eq!(run_in(&folder, &format!("simulate {name} --json")), clean);
    }
    assert!(
        (2..8).any(|seed| run_in(&folder, &format!("simulate a --json --seed {seed}")) != clean)
    );
    assert_eq!(run_in(&folder, "simulate a --json --seed 1"), clean);
    assert!(!run_in(&folder, "simulate a --json --view 2").1.contains("\"soldier\":\"ann\""));
    let for_people = run_in(&folder, "simulate a").1;
    assert!(
        for_people.contains("4731 ms  ann fires the rifle (aimed) at bob on 9,0")
            && for_people.contains("\n.......A.B\n...s.m.#..\n")
    );
}

#[test]
fn simulate_names_a_scenarios_mistakes() {
    let flawed = SCENARIO
        .replace("\"crouch\"", "\"dance\"")
        .replace("bob aimed", "eve aimed")
        .replace("[9, 0]", "[7, 1]")
        .replace("seed", "sead");
    let folder = folder(&[
        ("a", flawed.as_bytes()),
        ("b", SCENARIO.replace(".#..", ".#.").as_bytes()),
        ("c", SCENARIO.as_bytes()),
    ]);
    let expected = [
        "a:2: sead: unknown key",
        "a:14: soldier.0.orders.1: \"dance\" is no order",
        "a:14: soldier.0.orders.2: there is no soldier called \"eve\"",
        "a:15: soldier.1: 7,1 is inside an obstacle",
    ];
    assert_mistakes(run_in(&folder, "simulate a"), &expected);
    assert_mistakes(run_in(&folder, "simulate b"), &["b:5: map: this row has 9 cells"]);
    assert_mistakes(
        run_in(&folder, "simulate c --set timeline.round=1"),
        &["--set: timeline.round: unknown key"],
    );
    assert_eq!(
        run_in(&folder, "simulate c --view 3"),
        (false, "error: the scenario has no team 3\n".into())
    );
}

#[test]
fn simulate_warns_of_a_plan_over_the_search_budget_and_plays_on() {
    let scenario =
        b"map_file = 'long.txt'\n[[soldier]]\nname = 'ann'\nat = [0, 0]\norders = ['run 199,0']";
    let folder = folder(&[("in/a.toml", scenario), ("in/long.txt", &[b'.'; 200])]);
    let (played, output) = run_in(
        &folder,
        "simulate in/a.toml --json --set movement.search_nodes=100 --set timeline.round_ms=99000",
    );
    assert!(
        played
            && output.contains("\"at\":[199,0]")
            && output.contains("warning: round 1: a plan searches 199 nodes"),
        "{output}"
    );
}

#[test]
fn map_draws_a_map_and_lists_its_layers() {
    let tiled = br#"{"orientation":"orthogonal","width":2,"height":1,"layers":[{"name":"Trees","width":2,"height":1,"data":[0,4]}]}"#;
    let folder = folder(&[
        ("a.tmj", tiled),
        ("b.tmj", tiled),
        ("b.toml", b"medium.layers = ['trees']\nspawn = [{ cells = [[0, 0]] }]"),
    ]);
    assert_eq!(
        run_in(&folder, "map a.tmj").1,
        "2 x 1 cells\nlayer \"Trees\": 1 filled cells, drawn as A\n\n.A\n"
    );
    assert_eq!(
        run_in(&folder, "map b.tmj").1,
        "2 x 1 cells\nlayer \"Trees\": 1 filled cells\n\n1m\n"
    );
}

#[test]
fn check_finds_an_exit_to_nowhere_and_a_location_with_no_way_to_a_hospital() {
    let world = include_str!("../../../config/world.toml").to_owned();
    let added = "[locations.pit]\nmap = 'yard'\nexits = [{ to = 'void', cells = [[5, 7]] }]\nnpcs = [{ kind = 'dragon', at = [0, 0] }]";
    let (first, folder) =
        (world.lines().count() + 1, folder(&[("world.toml", (world + added).as_bytes())]));
    let expected = [
        format!("./world.toml:{first}: locations.pit: there is no way from here to a hospital"),
        format!(
            "./world.toml:{}: locations.pit.exits.0.cells.0: 5,7 is inside an obstacle",
            first + 2
        ),
        format!("./world.toml:{}: locations.pit.exits.0.to: this exit leads nowhere", first + 2),
        format!(
            "./world.toml:{}: locations.pit.npcs.0.kind: there is no NPC called \"dragon\"",
            first + 3
        ),
    ];
    assert_mistakes(run_in(&folder, "check ."), &expected.each_ref().map(String::as_str));
}

#[test]
fn a_setting_does_not_make_the_built_in_modes_with_objectives_a_hosts_own() {
    let squads = ["standard", "raiders", "fireteam"]
        .map(|name| format!("{name}.soldiers = [{{ name = 'A', items = [] }}]\n"));
    let folder = folder(&[("squads.toml", squads.concat().as_bytes())]);
    let (passed, output) = run_in(&folder, "check . --set modes.duel.fill_after_ms=5");
    assert!(passed && output.contains("hold"), "{output}");
    assert!(!run_in(&folder, "check . --set modes.hold.fill_after_ms=5").0);
}

#[test]
fn check_finds_an_objective_that_only_some_choices_of_squads_break() {
    let squads = b"courier.soldiers = [{ name = 'Medic', items = ['intel'] }]\nplain.soldiers = [{ name = 'B', items = [] }]";
    let check = |rest: &str| {
        let modes =
            format!("default = 'm'\n[modes.m]\nruleset = 'timeline'\nmaps = ['depot']\n{rest}");
        run_in(&folder(&[("squads.toml", squads), ("modes.toml", modes.as_bytes())]), "check .")
    };
    let (passed, output) = check(
        "teams = 2\nsquads = ['courier', 'plain']\nobjectives = [{ kind = 'carry', item = 'intel', zone = 'warehouse' }]",
    );
    assert!(
        !passed && output.contains("if team 1 has the squad \"plain\" and team 2 has"),
        "{output}"
    );
}

#[test]
fn check_names_a_mistake_in_a_zone_or_in_an_objectives_use_of_one() {
    for (zone, held, mistake) in [
        ("b = { cells = [[2, 0]] }", "'a', 'A'", "zones.1: this zone is named twice"),
        ("b = { cells = [[2, 1]] }", "'b'", "zones.0: the zone \"b\" has no free cell"),
        ("b = { boxes = [[[2, 0], [90, 0]]] }", "'a'", "is off the map"),
        ("deploy_1 = { cells = [[2, 0]] }", "'a'", "is called deploy-N"),
    ] {
        let zones = format!("[zones]\na = {{ cells = [[3, 0]] }}\n{zone}");
        let modes = format!(
            "default = 'm'\nmodes.m = {{ ruleset = 'timeline', teams = 2, maps = ['m'], squads = ['fireteam'], objectives = [{{ kind = 'hold', zones = [{held}] }}] }}"
        );
        let files =
            [("maps/m.txt", "11...22\n11#..22\n"), ("maps/m.toml", &zones), ("modes.toml", &modes)];
        let (passed, output) =
            run_in(&folder(&files.map(|(name, text)| (name, text.as_bytes()))), "check .");
        assert!(!passed && output.contains(mistake), "{output}");
    }
}
