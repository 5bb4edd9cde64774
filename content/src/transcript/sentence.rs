//! An event's line of JSON, in words.

use serde_json::Value;
use wego_protocol::{Deed, PileId, Reason};
use wego_sim::PileKind;

use crate::printable;

/// `{key}` stands for a value. A part between two `|` is left out if its value is missing.
fn template(line: &Value) -> &'static str {
    match line["event"].as_str().unwrap_or_default() {
        "turn" => "{soldier} faces {facing}",
        "step" => "{soldier} steps {facing}| to {cell}",
        "posed" => "{soldier} changes posture to {posture}",
        "sighted" => "{soldier} comes into sight| of team {team}| at {pose}",
        "lost" => "{soldier} goes out of sight| of team {team}",
        "shot" if line["overwatch"] == true => {
            "{soldier} fires the {weapon} from overwatch| at {target}| on {cell}"
        }
        "shot" => "{soldier} fires the {weapon} ({mode})| at {target}| on {cell}",
        "struck" if line["impact"] == "miss" => "{soldier} is missed| by {by}",
        "struck" if line["impact"] == "dodge" => "{soldier} dodges| {by}'s shot",
        "struck" if line["impact"] == "critical" => {
            "{soldier} is hit critically| by {by}| from the {direction}|: {zone}, {damage} damage, health {health}"
        }
        "struck" => {
            "{soldier} is hit| by {by}| from the {direction}|: {zone}, {damage} damage, health {health}"
        }
        "left" => "{soldier} leaves",
        "marked" if line["red"] == true => "{soldier} turns RED",
        "marked" => "{soldier} is no longer RED",
        "died" => "{soldier} dies",
        "threw" => "{soldier} throws a {item}",
        "blast" => "a {item} goes off on {cell}",
        "healed" => "{soldier} heals to {health}",
        "outfitted" | "armed" => "{soldier} changes equipment|, and holds the {weapon}",
        "spent" => "{soldier} uses up the {item}",
        "dropped" => "{soldier} drops the {item} on {cell}",
        "blocked" => "{soldier} finds {cell} taken| by {by}",
        "did" => "{soldier} {deed}",
        "skipped" => "{soldier} drops order {order}: {reason}",
        "refused" => "{soldier} cannot be given \"{text}\": {reason}",
        "stood_down" => "{soldier} ends his standing orders: {reason}",
        "found_obstacle" => "|team {team} |finds a {ground} obstacle on {cell}",
        "found_pile" if line["corpse"] == true => "|team {team} |finds a corpse on {cell}",
        "found_pile" if is_on_the_ground(line) => "|team {team} |finds dropped items on {cell}",
        "found_pile" => "|team {team} |finds a container on {cell}",
        "terrain_changed" | "saw_terrain" => match (line["kind"].as_str(), line["ground"].as_str())
        {
            (Some("door"), Some("free")) => "|team {team} sees that |the door on {cell} is open",
            (Some("door"), _) if line["wear"] == 0 => {
                "|team {team} sees that |the door on {cell} is closed"
            }
            (Some("door"), _) => {
                "|team {team} sees that |the door on {cell} is closed, with {wear} damage"
            }
            (Some("weak_wall"), _) => {
                "|team {team} sees that |the weak wall on {cell} has {wear} damage"
            }
            (_, Some("free")) => "|team {team} sees that |{cell} is breached",
            _ => "|team {team} sees that |the obstacle on {cell} is {ground}, with {wear} damage",
        },
        "hazard" | "found_hazard" if line["smoke"] == true => {
            "|team {team} sees that |smoke hangs over {cell} until {ends} ms"
        }
        "hazard" | "found_hazard" => {
            "|team {team} sees that |a {item} lies on {cell}, to go off at {ends} ms"
        }
        "fuse_burnt" => "the fuse of {by}'s {item} burns down",
        "deployed" => "{soldier} is deployed on {pose}",
        "scored" => "team {team} scores {points}| ({objective})",
        "decided" if line["achieved"] == true => "team {team} achieves its objective ({objective})",
        "decided" => "team {team} fails its objective ({objective})",
        "outcome" if line["winner"].is_null() => "the battle ends with no winner ({ending})",
        "outcome" => "team {winner} wins ({ending})",
        _ => "{soldier} |{event}",
    }
}

fn is_on_the_ground(line: &Value) -> bool {
    let pile = serde_json::from_value::<PileId>(line["pile"].clone());
    pile.is_ok_and(|id| PileKind::of(id, false) == PileKind::Ground)
}

pub(super) fn describe(line: &Value) -> String {
    let fill = |part: &str| {
        let mut pieces = part.split(['{', '}']);
        let mut text = pieces.next()?.to_owned();
        while let (Some(key), Some(after)) = (pieces.next(), pieces.next()) {
            text += &(word(key, line.get(key)?) + after);
        }
        Some(text)
    };
    printable(&template(line).split('|').filter_map(fill).collect::<String>())
}

fn word(key: &str, value: &Value) -> String {
    let spelt_out = match key {
        "reason" => {
            serde_json::from_value::<Reason>(value.clone()).ok().map(|reason| reason.to_string())
        }
        "deed" => serde_json::from_value::<Deed>(value.clone()).ok().map(|deed| deed.to_string()),
        "order" => value.as_u64().map(|index| (index + 1).to_string()),
        "pose" => Some(word("cell", &value["cell"])),
        "cell" => Some(format!("{},{}", value[0], value[1])),
        _ => value.as_str().map(str::to_owned),
    };
    spelt_out.unwrap_or_else(|| value.to_string())
}
