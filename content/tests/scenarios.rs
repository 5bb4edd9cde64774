//! Each file in `scenarios/` is a test of a rule, and states what `simulate --json` must print.
//!
//! - `#= 4731 end ann at=[7,0]`: a line with this time (or `*`), event, soldier and values.
//! - `#3 * struck bob`: exactly so many such lines; `#0` for none.
//! - `#> --view 2`: what follows is about a new run, with `--view`, `--seed` or `--set`.
//!
//! A line that names an event, key or word which the run could never print fails, since a misspelt
//! `#0` would hold whatever happened.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use libtest_mimic::{Arguments, Failed, Trial};
use serde::de::value::MapDeserializer;
use serde::de::{self, Deserialize, Expected, Unexpected};
use serde_json::Value;
use wego_content::Document;
use wego_content::scenario::{Options, Scenario};
use wego_content::transcript::{Format, SeenMove, Summary, UNPRINTED_EVENTS};
use wego_protocol::{Deed, Ending, EventKind, Fixture, Reason, Team};
use wego_sim::Happening;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/scenarios");

fn main() {
    let trial = |entry: std::fs::DirEntry| {
        let path = entry.path();
        let name = path.file_stem().unwrap().to_string_lossy().into_owned();
        Trial::test(name, move || check(&path, &std::fs::read_to_string(&path)?))
    };
    let mut trials: Vec<Trial> =
        Path::new(FOLDER).read_dir().unwrap().flatten().map(trial).collect();
    trials.push(Trial::test("a_misspelt_expectation_fails", a_misspelt_expectation_fails));
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn a_misspelt_expectation_fails() -> Result<(), Failed> {
    let path = Path::new(FOLDER).join("run_crouch_and_aimed_shot_end_at_4731.toml");
    check(&path, "#0 * healed ann health=5\n#0 * * ann deed=swapped\n#0 * threw item=grenade")?;
    let cases = [
        ("#0 * heald", "no event `heald`"),
        ("#0 * finished", "no event `finished`"),
        ("#> --view 1\n#0 * spent", "no event `spent`"),
        ("#0 * shot traget=ann", "no key `traget`"),
        ("#0 * died cell=[1,1]", "no key `cell`"),
        ("#0 * * ann colour=*", "no key `colour`"),
        ("#> --view 1\n#0 * shot target=ann", "no key `target`"),
        ("#0 * shot anne", "no soldier `anne`"),
        ("#0 * shot weapon=rifel", "`weapon` is never `rifel`"),
        ("#0 * shot mode=amied", "`mode` is never `amied`"),
        ("#0 * did deed=swaped", "`deed` is never `swaped`"),
        ("#0 * skipped reason=no_rout", "`reason` is never `no_rout`"),
        ("#0 * outcome ending=quite", "`ending` is never `quite`"),
        ("#0 shot", "`ms` is never `shot`"),
        ("#O * shot", "no sign `#O`"),
    ];
    for (expectation, cause) in cases {
        let failure = check(&path, expectation).err().ok_or(format!("`{expectation}` passes"))?;
        assert!(failure.message().is_some_and(|text| text.contains(cause)), "{failure:?}");
    }
    Ok(())
}

fn check(path: &Path, expectations: &str) -> Result<(), Failed> {
    let mut run = Run::new(path, "")?;
    let soldiers: BTreeSet<String> =
        run.lines.iter().filter_map(|line| Some(line["soldier"].as_str()?.to_owned())).collect();
    let mut checked = 0;
    for line in expectations.lines() {
        let Some((sign, pattern)) = line.strip_prefix('#').and_then(|rest| rest.split_once(' '))
        else {
            continue;
        };
        let counts = match (sign, sign.parse::<usize>()) {
            ("", _) => continue,
            (">", _) => {
                run = Run::new(path, pattern)?;
                continue;
            }
            ("=", _) => 1..=usize::MAX,
            (_, Ok(count)) => count..=count,
            _ => return Err(format!("`{line}`: there is no sign `#{sign}`").into()),
        };
        let mut unnamed = ["ms", "event", "soldier"].into_iter();
        let wanted = pattern
            .split_whitespace()
            .map(|word| word.split_once('=').or_else(|| Some((unnamed.next()?, word))))
            .collect::<Option<Vec<_>>>()
            .ok_or(format!("`{line}`: all words after the third need a `key=`"))?;
        run.check_names(&wanted, &soldiers).map_err(|cause| format!("`{line}`: {cause}"))?;
        let matches = |line: &&Value| {
            let holds = |key: &str, value: &str| line[key].to_string().trim_matches('"') == value;
            wanted.iter().all(|(key, value)| *value == "*" || holds(key, value))
        };
        if !counts.contains(&run.lines.iter().filter(matches).count()) {
            let output: Vec<String> = run.lines.iter().map(Value::to_string).collect();
            return Err(format!("`{line}` does not hold for:\n{}", output.join("\n")).into());
        }
        checked += 1;
    }
    if checked == 0 { Err("the file expects nothing".into()) } else { Ok(()) }
}

/// A scenario, played with some flags.
struct Run {
    scenario: Scenario,
    view: Option<Team>,
    lines: Vec<Value>,
}

impl Run {
    fn new(path: &Path, flags: &str) -> Result<Self, Failed> {
        let (mut options, mut view, mut output) = (Options::default(), None, Vec::new());
        for flag in flags.split_whitespace().collect::<Vec<_>>().chunks(2) {
            match *flag {
                ["--view", team] => view = Some(Team(team.parse()?)),
                ["--seed", seed] => options.seed = Some(seed.parse()?),
                ["--set", setting] => {
                    let (key, value) = setting.split_once('=').ok_or("--set needs KEY=VALUE")?;
                    options.overrides.push(Document::setting("--set", key, value));
                }
                _ => return Err(format!("`{}` is no flag with its value", flag.join(" ")).into()),
            }
        }
        let scenario = Scenario::open(path, options)?;
        scenario.play(view, Format::Json, &mut output, drop)?;
        let lines = str::from_utf8(&output)?.lines().map(serde_json::from_str);
        Ok(Self { scenario, view, lines: lines.collect::<Result<_, _>>()? })
    }

    /// Fails if no line of such a run could ever have these keys and values.
    fn check_names(
        &self,
        wanted: &[(&str, &str)],
        soldiers: &BTreeSet<String>,
    ) -> Result<(), String> {
        let mut events = self.events();
        if let Some((_, name)) = wanted.iter().find(|(key, value)| *key == "event" && *value != "*")
        {
            events.retain(|event| event.name == *name);
            if events.is_empty() {
                return Err(format!("this run has no event `{name}`"));
            }
        }
        for &(key, value) in wanted {
            let is_word = value != "*" && serde_json::from_str::<Value>(value).is_err();
            let is_name =
                soldiers.contains(value) || self.scenario.setup().rules.kind(value).is_some();
            let possible = match key {
                "event" => true,
                "ms" | "round" => !is_word,
                "soldier" if is_word && !soldiers.contains(value) => {
                    return Err(format!("there is no soldier `{value}`"));
                }
                "soldier" => true,
                _ if !events.iter().any(|event| event.has_key(key)) => {
                    return Err(format!("the event has no key `{key}` in this run"));
                }
                _ => !is_word || events.iter().any(|event| event.takes_word(key, value, is_name)),
            };
            if !possible {
                return Err(format!("`{key}` is never `{value}`"));
            }
        }
        Ok(())
    }

    /// Every kind of event that such a run can print.
    fn events(&self) -> Vec<EventType> {
        let types: &[Probe] = match self.view {
            None => &[probe::<Happening>, probe::<Summary>],
            Some(_) => &[probe::<EventKind>, probe::<SeenMove>, probe::<Summary>],
        };
        let variants = |probe: &Probe| match probe(&[("event", "")]) {
            Err(Refusal::NoSuchVariant(names)) => {
                names.iter().map(|name| EventType { name, probe: *probe }).collect::<Vec<_>>()
            }
            other => panic!("events are not tagged by `event`: {other:?}"),
        };
        let all = types.iter().flat_map(variants);
        let mut printed: Vec<_> =
            all.filter(|event| !UNPRINTED_EVENTS.contains(&event.name)).collect();
        // A fixture's keys are printed among those of its event.
        let of_fixtures = printed.iter().filter(|event| event.has_key("fixture"));
        let fixtures: Vec<_> =
            of_fixtures.map(|it| EventType { probe: probe::<Fixture>, ..*it }).collect();
        printed.extend(fixtures);
        printed
    }
}

/// Offers keys and words to a type's `Deserialize`. How it refuses them shows what it knows.
type Probe = fn(&[(&str, &str)]) -> Result<(), Refusal>;

fn probe<T: for<'de> Deserialize<'de>>(entries: &[(&str, &str)]) -> Result<(), Refusal> {
    T::deserialize(MapDeserializer::new(entries.iter().copied())).map(drop)
}

struct EventType {
    name: &'static str,
    probe: Probe,
}

impl EventType {
    /// serde skips a key that it does not know, and refuses one that it knows if it comes twice.
    fn has_key(&self, key: &str) -> bool {
        let twice = (self.probe)(&[("event", self.name), (key, ""), (key, "")]);
        !matches!(twice, Ok(()) | Err(Refusal::MissingKey))
    }

    /// `is_name`: the word names a soldier or an item, which a transcript puts in place of a number.
    fn takes_word(&self, key: &str, word: &str, is_name: bool) -> bool {
        // A code reads any name that it does not know as `unknown`, so it cannot be probed.
        let is_possible_code = match key {
            "deed" => Deed::ALL.iter().any(|code| code.label() == word),
            "ending" => Ending::ALL.iter().any(|code| code.label() == word),
            "reason" => Reason::ALL.iter().any(|code| code.label() == word),
            _ => true,
        };
        self.has_key(key)
            && is_possible_code
            && match (self.probe)(&[("event", self.name), (key, word)]) {
                Ok(()) | Err(Refusal::MissingKey) => true,
                Err(Refusal::WrongType) => is_name,
                Err(_) => false,
            }
    }
}

#[derive(Debug)]
enum Refusal {
    NoSuchVariant(&'static [&'static str]),
    MissingKey,
    WrongType,
    Other,
}

impl de::Error for Refusal {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self::Other
    }

    fn unknown_variant(_: &str, names: &'static [&'static str]) -> Self {
        Self::NoSuchVariant(names)
    }

    fn missing_field(_: &'static str) -> Self {
        Self::MissingKey
    }

    fn invalid_type(_: Unexpected<'_>, _: &dyn Expected) -> Self {
        Self::WrongType
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:?}")
    }
}

impl std::error::Error for Refusal {}
