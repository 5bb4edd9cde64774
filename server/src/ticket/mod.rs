//! Tickets: JWTs that say who a player is, from the host's own backend or an identity provider.

mod jwks;
mod key;
mod key_set;
mod own_keys;
mod pem_file;
mod privileges;
mod provider;
mod rejection;
#[cfg(test)]
mod tests;
mod token;

pub(crate) use jwks::Jwks;
pub(crate) use key_set::KeySet;
pub(crate) use privileges::Privileges;
pub(crate) use provider::{KeySource, MAX_PROVIDER_ID, Provider};
pub(crate) use rejection::{Cause, Rejection};

use std::path::Path;

use jsonwebtoken::Header;
use serde::Deserialize;
use serde_json::json;
use wego_content::{ConfigFiles, Document, Problems, Source};

use self::own_keys::{OwnKey, WrittenKey};
use self::provider::WrittenProvider;
use self::token::{Date, Token};
use crate::disk::{self, Need};

/// As in OpenID Connect.
pub(crate) const MAX_SUBJECT_CHARS: usize = 255;
const MAX_KEYS: usize = 16;
const MAX_PROVIDERS: usize = 8;

/// The field at fault, and what is wrong with it.
type Fault = (&'static str, String);

#[derive(Clone, Deserialize)]
pub(crate) struct Auth {
    pub(crate) guests: bool,
    audience: String,
    issuer: String,
    pub(crate) leeway_seconds: u32,
    pub(crate) refresh_ms: u32,
    keys: Vec<WrittenKey>,
    providers: Vec<WrittenProvider>,
}

/// Everyone whose tickets are good.
pub(crate) struct Keyring {
    audience: String,
    /// What the tickets of `keys` must have as `iss`, if anything.
    issuer: Option<String>,
    leeway_seconds: u32,
    keys: Vec<OwnKey>,
    providers: Vec<Provider>,
}

/// Whom a good ticket is for.
#[derive(Debug, PartialEq)]
pub(crate) struct Holder {
    pub(crate) account: String,
    /// As the ticket has it, which may be unfit to show.
    pub(crate) name: Option<String>,
    pub(crate) privileges: Privileges,
}

impl Keyring {
    pub(crate) fn load(
        auth: &Auth,
        files: &ConfigFiles,
        document: &Document,
        problems: &mut Problems,
    ) -> Self {
        let issuer = Some(auth.issuer.trim().to_owned()).filter(|issuer| !issuer.is_empty());
        let keys = load_list("keys", &auth.keys, MAX_KEYS, document, problems, |key, earlier| {
            key.load(files, earlier)
        });
        let load = |provider: &WrittenProvider, earlier: &[Provider]| {
            provider.load(files, issuer.as_deref(), earlier)
        };
        let providers =
            load_list("providers", &auth.providers, MAX_PROVIDERS, document, problems, load);
        let has_none = auth.keys.is_empty() && auth.providers.is_empty();
        let is_sure = ["auth.keys", "auth.providers"].iter().all(|it| document.was_fully_read(it));
        if !auth.guests && has_none && is_sure {
            let why = "with guests off and no auth.keys or auth.providers, nobody could log in";
            problems.add(document.problem("auth.guests", why));
        }
        let (audience, leeway_seconds) = (auth.audience.clone(), auth.leeway_seconds);
        Self { audience, issuer, leeway_seconds, keys, providers }
    }

    pub(crate) fn providers(&self) -> &[Provider] {
        &self.providers
    }

    /// A ticket's `iss` picks the provider, and only that one's keys are tried. Any other ticket
    /// must be from the host's own backend.
    pub(crate) fn verify(&self, ticket: &str, unix_seconds: u64) -> Result<Holder, Rejection> {
        let token = Token::parse(ticket.trim())?;
        let date = Date { unix_seconds, leeway_seconds: self.leeway_seconds };
        let issuer = token.text("iss");
        if let Some(provider) = self.providers.iter().find(|provider| provider.goes_by(issuer)) {
            return provider.verify(&token, date);
        }
        if let Err(rejection) = token.check_signature(self.keys.iter().map(|own| &own.key)) {
            // If none of our own keys fits it, it was most likely meant for a provider.
            let is_foreign = self.keys.is_empty()
                || issuer.is_some()
                    && issuer != self.issuer.as_deref()
                    && rejection.cause != Cause::Signature;
            return Err(if is_foreign && !self.providers.is_empty() {
                token.unexpected(Cause::Issuer, "iss", "the issuer of one of auth.providers")
            } else {
                rejection
            });
        }
        if let Some(own) = self.issuer.as_deref().filter(|own| Some(*own) != issuer) {
            return Err(token.unexpected(Cause::Issuer, "iss", format_args!("{own:?}")));
        }
        token.check_claims(std::slice::from_ref(&self.audience), date)?;
        Ok(Holder {
            account: token.user_account()?,
            name: token.text("name").map(str::to_owned),
            privileges: token.privileges(),
        })
    }

    /// Signs with the key called `key`, or else with the first that can sign.
    pub(crate) fn mint(
        &self,
        sub: &str,
        name: Option<&str>,
        expires: u64,
        key: Option<&str>,
    ) -> anyhow::Result<String> {
        let mut candidates = self.keys.iter().filter(|own| key.is_none_or(|id| own.is_called(id)));
        let Some((own, signing)) = candidates.find_map(|own| Some((own, own.signing.as_ref()?)))
        else {
            anyhow::bail!(
                "no such key can sign: auth.keys needs one with a secret, a secret_file or a private_key_file"
            );
        };
        let header = Header { kid: own.key.id.clone(), ..Header::new(own.algorithm) };
        let mut claims = json!({ "sub": sub, "exp": expires, "aud": self.audience });
        for (claim, text) in [("name", name), ("iss", self.issuer.as_deref())] {
            text.into_iter().for_each(|text| claims[claim] = text.into());
        }
        Ok(jsonwebtoken::encode(&header, &claims, signing)?)
    }
}

/// A file that the settings name, without the space around its text.
fn read_text(files: &ConfigFiles, path: &Path) -> Result<String, String> {
    let path = files.resolve(path);
    disk::check(&path, Need::Read).map_err(|error| error.to_string())?;
    Ok(Source::read(&path).map_err(|problem| problem.to_string())?.text.trim().to_owned())
}

/// Loads each entry of a list in `auth`. `load` also gets the good ones before it.
fn load_list<Written, T>(
    list: &str,
    entries: &[Written],
    most: usize,
    document: &Document,
    problems: &mut Problems,
    load: impl Fn(&Written, &[T]) -> Result<T, Fault>,
) -> Vec<T> {
    let mut loaded = Vec::new();
    for (index, written) in entries.iter().enumerate().take(most + 1) {
        if !document.was_fully_read(&format!("auth.{list}.{index}")) {
            continue;
        }
        let entry = if index < most {
            load(written, &loaded)
        } else {
            Err(("id", format!("there can be at most {most} {list}")))
        };
        let placed = entry.map_err(|(field, message)| {
            document.problem(&format!("auth.{list}.{index}.{field}"), message)
        });
        loaded.extend(problems.note(placed));
    }
    loaded
}
