//! `admin` and `health`: commands that talk to a running server.

use std::io::Write;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, ensure};
use clap::{Args, Subcommand};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use wego_content::{Problem, Source, json, printable};
use wego_protocol::net::Entropy;

use super::target::Target;
use crate::clock::unix_seconds;
use crate::http::fetch;
use crate::hub::MatchOrder;

const TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Args)]
pub(super) struct Arguments {
    /// Where the API is [default: as the running server says, or admin.listen]
    #[arg(long, global = true, value_name = "http://HOST:PORT")]
    url: Option<String>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Shows the build, the sessions and battles, and whether it is draining
    Status,
    /// Lists arenas, locations, queues and private rooms, one a line
    Rooms,
    /// Lists those who are connected or have a place, one a line
    Players,
    /// Shows an account, with its character's items and its ratings
    Account {
        account: String,
    },
    /// Starts a match
    Match {
        /// Its players, each as ACCOUNT or ACCOUNT=SQUAD
        #[arg(required_unless_present = "file")]
        players: Vec<String>,
        #[arg(long, default_value = "")]
        mode: String,
        #[command(flatten)]
        arrangement: Arrangement,
        /// The request as JSON, for teams and squads of your own
        #[arg(long, conflicts_with_all = ["players", "mode", "map", "spawns", "unrated"])]
        file: Option<PathBuf>,
        #[command(flatten)]
        key: Key,
    },
    /// Shows a match, running or finished
    Battle(WhichMatch),
    /// Calls a match off, with no winner and no change of ratings
    Cancel(WhichMatch),
    /// Shows an account's matches by mail, and its entries that wait for one
    Matches {
        account: String,
    },
    /// Lists finished battles, one a line, oldest first
    Results(Cursor),
    /// Lists an account's finished battles, one a line, newest first
    History {
        account: String,
    },
    /// Lists a rated mode's players, one a line, best first
    Leaderboard {
        mode: String,
    },
    /// Lists the turns and endings of matches by mail, one a line, oldest first
    Notices(Cursor),
    /// Lists players' reports with the chat around them, one a line, oldest first
    Reports(Cursor),
    /// Shows one finished battle
    Result {
        battle: String,
    },
    /// Saves a battle's replay
    Replay {
        battle: String,
        file: PathBuf,
    },
    /// Ends a player's session, and takes him out of his room
    Kick {
        account: String,
    },
    /// Kicks an account, and refuses its logins
    Ban(Sanction),
    Unban {
        account: String,
    },
    /// Refuses an account's chat
    Mute(Sanction),
    Unmute {
        account: String,
    },
    /// Sends a line to every player
    Announce {
        text: String,
        #[command(flatten)]
        key: Key,
    },
    /// Gives a new item to an account's character
    Grant {
        account: String,
        kind: String,
        #[arg(long)]
        bound: bool,
        /// Your own reference to the item
        #[arg(long)]
        reference: Option<String>,
        #[command(flatten)]
        key: Key,
    },
    /// Makes an item stay with its owner through death
    Bind {
        account: String,
        item: u64,
        /// Unbind it instead
        #[arg(long)]
        undo: bool,
        #[arg(long)]
        reference: Option<String>,
    },
    /// Deletes an account, and what names it
    Delete {
        account: String,
    },
    /// Deletes the accounts of bots or idle guests who are not playing now
    Purge {
        #[arg(long, required_unless_present = "guests_idle_days")]
        bots: bool,
        #[arg(long, value_name = "DAYS")]
        guests_idle_days: Option<u32>,
    },
    /// Reads the configuration again, as SIGHUP does
    Reload,
    /// Lets no battle start, and turns /readyz red
    Drain {
        /// Serve as usual again
        #[arg(long)]
        undo: bool,
    },
}

#[derive(Args)]
struct Key {
    /// Your name for this change. Sent again under the same name, it is made once [default: random]
    #[arg(long)]
    key: Option<String>,
}

#[derive(Args)]
struct Cursor {
    /// The cursor of the last one that you have
    #[arg(long, default_value_t = 0)]
    after: u64,
}

#[derive(Args)]
struct Arrangement {
    /// One of the mode's [default: drawn]
    #[arg(long)]
    map: Option<String>,
    /// Each team's spawn on the map, such as 2,1 [default: drawn]
    #[arg(long, value_delimiter = ',')]
    spawns: Option<Vec<u32>>,
    /// Change no ratings, even in a rated mode
    #[arg(long)]
    unrated: bool,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
struct WhichMatch {
    /// Its id
    battle: Option<String>,
    /// The key that it was started with
    #[arg(long)]
    key: Option<String>,
}

#[derive(Args)]
struct Sanction {
    account: String,
    /// Such as 7d [default: for ever]
    #[arg(long = "for", value_name = "TIME", value_parser = humantime::parse_duration)]
    length: Option<Duration>,
    #[arg(long, default_value = "")]
    reason: String,
}

impl Key {
    fn in_path(self) -> String {
        escape(&self.key.unwrap_or_else(|| hex::encode(Entropy::system().bytes::<16>())))
    }
}

impl WhichMatch {
    fn path(self) -> String {
        match self.key {
            Some(key) => format!("matches/{}", escape(&key)),
            None => format!("battles/{}", escape(&self.battle.unwrap_or_default())),
        }
    }
}

impl Sanction {
    fn body(&self) -> Value {
        let until = self.length.map(|length| unix_seconds().saturating_add(length.as_secs()));
        json!({ "until": until, "reason": self.reason })
    }
}

fn escape(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

/// One line of JSON. Replies have players' text, and `serde_json` escapes only some of the
/// characters that steer a terminal or reorder a line.
fn print(reply: &Value, out: &mut impl Write) -> anyhow::Result<()> {
    let mut line = String::new();
    for c in reply.to_string().chars() {
        if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            line += &format!("\\u{:04x}", u32::from(c));
        } else {
            line.push(c);
        }
    }
    Ok(writeln!(out, "{line}")?)
}

/// A wildcard address is reached over loopback.
fn url_of(mut address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    format!("http://{address}")
}

/// Fails unless the reply is a success.
fn request(method: &str, url: &str, token: Option<&str>, body: String) -> anyhow::Result<Vec<u8>> {
    let bearer = token.map(|token| format!("Bearer {token}"));
    let headers: Vec<_> = bearer.iter().map(|bearer| ("authorization", &**bearer)).collect();
    let (status, bytes) = fetch(method, url, &headers, body.as_bytes(), TIMEOUT)?;
    let why = || {
        let parsed: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        printable(parsed["error"].as_str().unwrap_or(String::from_utf8_lossy(&bytes).trim()))
    };
    ensure!(status.is_success(), "{status}: {}", why());
    Ok(bytes)
}

pub(super) fn health(target: &Target<'_>, ready: bool, out: &mut impl Write) -> anyhow::Result<()> {
    let url = format!("{}/{}", url_of(target.http()?), if ready { "readyz" } else { "healthz" });
    Ok(out.write_all(&request("GET", &url, None, String::new())?)?)
}

struct Api<'a> {
    url: String,
    token: &'a str,
}

impl Api<'_> {
    fn bytes(&self, method: &str, path: &str, body: &Value) -> anyhow::Result<Vec<u8>> {
        let body = if body.is_null() { String::new() } else { body.to_string() };
        request(
            method,
            &format!("{}/v1/{path}", self.url.trim_end_matches('/')),
            Some(self.token),
            body,
        )
    }

    fn json(&self, method: &str, path: &str, body: &Value) -> anyhow::Result<Value> {
        serde_json::from_slice(&self.bytes(method, path, body)?).context("the reply is not JSON")
    }

    /// Prints the list called `what` of every page.
    fn list(
        &self,
        path: &str,
        what: &str,
        mut after: Value,
        out: &mut impl Write,
    ) -> anyhow::Result<()> {
        while !after.is_null() {
            let cursor = after.as_str().map_or_else(|| after.to_string(), escape);
            let mut page =
                self.json("GET", &format!("{path}?limit=1000&after={cursor}"), &Value::Null)?;
            let entries = page[what].as_array().context("the reply has no list")?;
            entries.iter().try_for_each(|entry| print(entry, out))?;
            after = if entries.is_empty() { Value::Null } else { page["next"].take() };
        }
        Ok(())
    }

    /// The server sees no lines. It names the key of what it refuses, which is looked up in the file.
    fn match_from(&self, file: &Source, key: Key) -> anyhow::Result<Value> {
        json::read::<MatchOrder>(file)?;
        let reply = self.json("PUT", &format!("matches/{}", key.in_path()), &json::read(file)?);
        reply.map_err(|error| {
            let located = |refusal: &str| {
                let (key, why) = refusal.strip_prefix("400 Bad Request: ")?.split_once(": ")?;
                let line = json::line_of(file, key)?;
                Some(Problem { key: key.replace(".?", ""), ..file.problem(line, why) })
            };
            located(&error.to_string()).map_or(error, Into::into)
        })
    }

    fn purge(&self, which: &Value, out: &mut impl Write) -> anyhow::Result<()> {
        let (mut deleted, mut more) = (0, true);
        while more {
            let reply = self.json("POST", "purge", which)?;
            (deleted, more) =
                (deleted + reply["deleted"].as_u64().unwrap_or(0), reply["more"] == true);
        }
        Ok(writeln!(out, "{}", json!({ "deleted": deleted }))?)
    }
}

impl Arguments {
    pub(super) fn run(self, target: &Target<'_>, out: &mut impl Write) -> anyhow::Result<()> {
        let (address, token) = target.admin(self.url.is_some())?;
        let api = Api { url: self.url.unwrap_or_else(|| url_of(address)), token: &token };
        let of = |account: &str, rest: &str| format!("accounts/{}{rest}", escape(account));
        let (method, path, body) = match self.command {
            Command::Rooms => return api.list("rooms", "rooms", "".into(), out),
            Command::Players => return api.list("players", "players", "".into(), out),
            Command::Results(from) => {
                return api.list("results", "results", from.after.into(), out);
            }
            Command::Notices(from) => {
                return api.list("notices", "notices", from.after.into(), out);
            }
            Command::Reports(from) => {
                return api.list("reports", "reports", from.after.into(), out);
            }
            Command::History { account } => {
                return api.list(&of(&account, "/results"), "results", "".into(), out);
            }
            Command::Leaderboard { mode } => {
                return api.list(
                    &format!("leaderboards/{}", escape(&mode)),
                    "ranks",
                    "".into(),
                    out,
                );
            }
            Command::Purge { bots, guests_idle_days } => {
                return api
                    .purge(&json!({ "bots": bots, "guests_idle_days": guests_idle_days }), out);
            }
            Command::Replay { battle, file } => {
                let replay =
                    api.bytes("GET", &format!("replays/{}", escape(&battle)), &Value::Null)?;
                return std::fs::write(&file, replay)
                    .with_context(|| format!("cannot write {}", file.display()));
            }
            Command::Status => ("GET", "status".into(), Value::Null),
            Command::Account { account } => ("GET", of(&account, ""), Value::Null),
            Command::Match { file: Some(file), key, .. } => {
                return print(&api.match_from(&Source::read(&file)?, key)?, out);
            }
            Command::Match { players, mode, arrangement, key, .. } => {
                ("PUT", format!("matches/{}", key.in_path()), order(&players, &mode, arrangement))
            }
            Command::Battle(which) => ("GET", which.path(), Value::Null),
            Command::Cancel(which) => ("DELETE", which.path(), Value::Null),
            Command::Matches { account } => ("GET", of(&account, "/matches"), Value::Null),
            Command::Result { battle } => {
                ("GET", format!("results/{}", escape(&battle)), Value::Null)
            }
            Command::Kick { account } => ("POST", of(&account, "/kick"), Value::Null),
            Command::Ban(ban) => ("PUT", of(&ban.account, "/ban"), ban.body()),
            Command::Unban { account } => ("DELETE", of(&account, "/ban"), Value::Null),
            Command::Mute(mute) => ("PUT", of(&mute.account, "/mute"), mute.body()),
            Command::Unmute { account } => ("DELETE", of(&account, "/mute"), Value::Null),
            Command::Announce { text, key } => {
                ("PUT", format!("announcements/{}", key.in_path()), json!({ "text": text }))
            }
            Command::Grant { account, kind, bound, reference, key } => (
                "PUT",
                of(&account, &format!("/grants/{}", key.in_path())),
                json!({ "kind": kind, "bound": bound, "reference": reference }),
            ),
            Command::Bind { account, item, undo, reference } => (
                "PUT",
                of(&account, &format!("/items/{item}")),
                json!({ "bound": !undo, "reference": reference }),
            ),
            Command::Delete { account } => ("DELETE", of(&account, ""), Value::Null),
            Command::Reload => ("POST", "reload".into(), Value::Null),
            Command::Drain { undo } => {
                (if undo { "DELETE" } else { "PUT" }, "drain".into(), Value::Null)
            }
        };
        print(&api.json(method, &path, &body)?, out)
    }
}

fn order(
    players: &[String],
    mode: &str,
    Arrangement { map, spawns, unrated }: Arrangement,
) -> Value {
    let player = |text: &String| {
        let (account, squad) = text.rsplit_once('=').unwrap_or((text, ""));
        json!({ "account": account, "squad": squad })
    };
    let order = [
        ("mode", json!(mode)),
        ("players", players.iter().map(player).collect()),
        ("map", json!(map)),
        ("spawns", json!(spawns)),
        ("rated", json!(unrated.then_some(false))),
    ];
    // An older server refuses a key that it does not know, even if it is null.
    order.into_iter().filter(|(_, value)| !value.is_null()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printed_text_cannot_steer_a_terminal_and_reads_back_the_same() {
        let (reply, mut out) = (json!("é\u{1b}\u{7f}\u{9b}\u{202e}"), Vec::new());
        print(&reply, &mut out).unwrap();
        assert_eq!(out, "\"é\\u001b\\u007f\\u009b\\u202e\"\n".as_bytes());
        assert_eq!(serde_json::from_slice::<Value>(&out).unwrap(), reply);
    }
}
