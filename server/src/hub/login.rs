//! Who a player is.

use std::sync::Arc;

use metrics::counter;
use wego_content::hash::sha256;
use wego_protocol::limits::{MAX_NAME_CHARS, is_player_name};
use wego_protocol::net::{Allowance, Moment, PeerId, Rate};
use wego_protocol::{ClientExtras, ClientMessage, Credential, DecodeError, Farewell};

use super::lobby::Client;
use crate::metrics as names;
use crate::settings::Config;
use crate::ticket::{Cause, Rejection};

/// Log lines for each cause, so that a flood of one kind of bad ticket hides nothing else.
const LOGGED: Rate = Rate { per_second: 1, burst: 10 };

/// For the holder of a good ticket, if neither it nor his client has a name. The lobby numbers them.
const NAMELESS: &str = "Player";

/// A login whose credential is good.
pub(super) struct Login {
    pub(super) peer: PeerId,
    pub(super) account: Arc<str>,
    pub(super) name: String,
    pub(super) client: Client,
    /// Whether the client is coming back by itself, rather than being started.
    pub(super) resume: bool,
    pub(super) extras: ClientExtras,
}

/// Reads logins, and tells the host why tickets fail.
#[derive(Default)]
pub(super) struct Logins {
    logged: [Allowance; Cause::ALL.len()],
}

impl Logins {
    /// Reads a session's first message. `date` is in seconds since 1970.
    pub(super) fn read(
        &mut self,
        now: Moment,
        peer: PeerId,
        bytes: &[u8],
        config: &Config,
        date: u64,
    ) -> Result<Login, Farewell> {
        let decoded = ClientMessage::decode_with_extras(bytes);
        let (name, credential, instance, resume, extras) = match decoded {
            Ok((ClientMessage::Login { name, credential, instance, resume }, extras)) => {
                (name, credential, instance, resume, extras)
            }
            Err(DecodeError::TooLarge) => {
                let why = format!("the login has {} bytes, which is too many", bytes.len());
                self.report(now, &Cause::Malformed.because(why));
                return Err(Farewell::BAD_LOGIN);
            }
            _ => return Err(Farewell::BAD_LOGIN),
        };
        let (account, name, ticket) = match credential {
            Credential::Guest(_) if !config.settings.auth.guests => {
                return Err(Farewell::NO_GUESTS);
            }
            Credential::Guest(secret) => {
                let kind = if secret.starts_with(&Credential::BOT_MARK) { "bot" } else { "guest" };
                (format!("{kind}:{}", hex::encode(&sha256(&secret)[..16])), name, None)
            }
            Credential::Ticket(ticket) => match config.keyring.verify(&ticket, date) {
                Ok(holder) => {
                    let fit = holder.name.into_iter().chain([name]).find_map(fit_to_show);
                    (
                        holder.account,
                        fit.unwrap_or_else(|| NAMELESS.to_owned()),
                        Some(Box::new(holder.privileges)),
                    )
                }
                Err(rejection) => {
                    self.report(now, &rejection);
                    // A client tries again by itself only after the first.
                    let is_passing = rejection.cause == Cause::KeyAwaited;
                    return Err(if is_passing { Farewell::BUSY } else { Farewell::BAD_TICKET });
                }
            },
        };
        if !is_player_name(&name) {
            return Err(Farewell::BAD_LOGIN);
        }
        let (account, name) = (account.into(), name.trim().to_owned());
        let client = Client { instance, edition: extras.edition, ticket };
        Ok(Login { peer, account, name, client, resume, extras })
    }

    fn report(&mut self, now: Moment, Rejection { cause, why }: &Rejection) {
        counter!(names::BAD_TICKETS, "reason" => cause.label()).increment(1);
        if self.logged[*cause as usize].take(LOGGED, now, 1) {
            tracing::info!(reason = cause.label(), %why, "a ticket was refused");
        }
    }
}

/// A provider's names are not made for us, and a player cannot always change his.
fn fit_to_show(claimed: String) -> Option<String> {
    Some(claimed.trim().chars().take(MAX_NAME_CHARS).collect::<String>())
        .filter(|name| is_player_name(name))
}
