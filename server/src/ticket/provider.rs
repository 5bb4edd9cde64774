//! `auth.providers`: identity providers, each with its own keys and its own accounts.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;
use wego_content::ConfigFiles;

use super::token::{Date, Token};
use super::{Cause, Fault, Holder, Jwks, KeySet, Rejection, read_text};
use crate::http::Download;

pub(crate) const MAX_PROVIDER_ID: usize = 32;

#[derive(Clone, Deserialize)]
pub(super) struct WrittenProvider {
    id: String,
    issuer: Texts,
    audience: Texts,
    jwks_url: Option<String>,
    jwks_file: Option<PathBuf>,
    ca_file: Option<PathBuf>,
    name_claim: Option<String>,
    #[serde(default)]
    user_accounts: bool,
}

#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = "expected a text in quotes, or a list of them")]
enum Texts {
    One(String),
    Several(Vec<String>),
}

#[derive(Clone)]
pub(crate) enum KeySource {
    Web(Download),
    File(PathBuf),
}

pub(crate) struct Provider {
    pub(crate) id: String,
    pub(crate) source: KeySource,
    pub(crate) keys: Arc<KeySet>,
    issuers: Vec<String>,
    audiences: Vec<String>,
    name_claim: String,
    /// Whether its subjects are those of the host's own backend.
    user_accounts: bool,
}

impl Provider {
    pub(super) fn goes_by(&self, issuer: Option<&str>) -> bool {
        self.issuers.iter().any(|own| Some(own.as_str()) == issuer)
    }

    pub(super) fn verify(&self, token: &Token<'_>, date: Date) -> Result<Holder, Rejection> {
        let holder = self.check_signature(token, date).and_then(|()| {
            token.check_claims(&self.audiences, date)?;
            let account = if self.user_accounts {
                token.user_account()?
            } else {
                // An id has no colon, so no subject can pass for another provider's.
                format!("idp:{}:{}", self.id, token.subject()?)
            };
            Ok(Holder {
                account,
                name: token.text(&self.name_claim).map(str::to_owned),
                privileges: Default::default(),
            })
        });
        holder.map_err(|Rejection { cause, why }| cause.because(format_args!("{}: {why}", self.id)))
    }

    fn check_signature(&self, token: &Token<'_>, date: Date) -> Result<(), Rejection> {
        let known = self.keys.keys();
        let Err(rejection) = token.check_signature(known.iter().flat_map(|set| &set.keys)) else {
            return Ok(());
        };
        // No new key would make such a ticket good, so it neither causes a fetch nor waits for one.
        token.check_claims(&self.audiences, date)?;
        // Some providers change a key and keep its id, or give it none.
        if matches!(rejection.cause, Cause::UnknownKey | Cause::Signature)
            && self.keys.seek(token.signature(), known.as_ref())
        {
            let why = format!("{} yet, so the client is to try again", rejection.why);
            return Err(Cause::KeyAwaited.because(why));
        }
        Err(rejection)
    }
}

impl KeySource {
    /// The URL or the path.
    pub(crate) fn place(&self) -> String {
        match self {
            Self::Web(download) => download.url().to_string(),
            Self::File(path) => path.display().to_string(),
        }
    }
}

impl Texts {
    fn load(&self, field: &'static str) -> Result<Vec<String>, Fault> {
        let texts = match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::Several(texts) => texts,
        };
        let texts: Vec<_> = texts.iter().map(|text| text.trim().to_owned()).collect();
        if texts.is_empty() || texts.iter().any(String::is_empty) {
            return Err((field, "this must not be empty".into()));
        }
        Ok(texts)
    }
}

fn bare(issuer: &str) -> &str {
    issuer.trim_start_matches("https://").trim_end_matches('/')
}

impl WrittenProvider {
    /// A file is read now, and a URL only once the server runs.
    pub(super) fn load(
        &self,
        files: &ConfigFiles,
        own_issuer: Option<&str>,
        earlier: &[Provider],
    ) -> Result<Provider, Fault> {
        let id = self.id.trim().to_ascii_lowercase();
        let is_plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        if !is_plain || !(1..=MAX_PROVIDER_ID).contains(&id.len()) {
            return Err(("id", format!("an id is 1 to {MAX_PROVIDER_ID} of a-z, 0-9, - and _")));
        }
        let (issuers, audiences) = (self.issuer.load("issuer")?, self.audience.load("audience")?);
        if issuers.iter().any(|issuer| issuer.contains('{')) {
            return Err((
                "issuer",
                "this is a template; give each tenant a provider of its own".into(),
            ));
        }
        // A subject is unique only within its issuer, and a provider has one set of accounts.
        if issuers.iter().any(|issuer| bare(issuer) != bare(&issuers[0])) {
            let why =
                "these may differ only by https:// or a last slash; give others a provider each";
            return Err(("issuer", why.into()));
        }
        if issuers.iter().any(|issuer| Some(issuer.as_str()) == own_issuer) {
            return Err((
                "issuer",
                "this is auth.issuer too, whose keys would never be tried".into(),
            ));
        }
        for other in earlier {
            let (field, why) = if other.id == id {
                ("id", "has this id too")
            } else if issuers.iter().any(|issuer| other.goes_by(Some(issuer))) {
                ("issuer", "has this issuer too; give it a list of audiences")
            } else if self.user_accounts && other.user_accounts {
                ("user_accounts", "has them too, and one's players could log in as the other's")
            } else {
                continue;
            };
            return Err((field, format!("the provider {} {why}", other.id)));
        }
        let (source, keys) = (self.source(files)?, Arc::new(KeySet::default()));
        if let KeySource::File(path) = &source {
            keys.fall_back_on(Arc::new(Jwks::open(path).map_err(|why| ("jwks_file", why))?));
        }
        let name_claim = self.name_claim.as_deref().unwrap_or("name").trim().to_owned();
        let user_accounts = self.user_accounts;
        Ok(Provider { id, source, keys, issuers, audiences, name_claim, user_accounts })
    }

    fn source(&self, files: &ConfigFiles) -> Result<KeySource, Fault> {
        match (&self.jwks_url, &self.jwks_file, &self.ca_file) {
            (Some(url), None, authorities) => {
                let download = Download::new(url.trim()).map_err(|why| ("jwks_url", why.into()))?;
                let Some(path) = authorities else { return Ok(KeySource::Web(download)) };
                let trusting = read_text(files, path).and_then(|pem| Ok(download.trusting(&pem)?));
                trusting.map(KeySource::Web).map_err(|why| ("ca_file", why))
            }
            (None, Some(path), None) => Ok(KeySource::File(files.resolve(path))),
            (None, Some(_), Some(_)) => Err(("ca_file", "this is only for a jwks_url".into())),
            _ => Err(("jwks_url", "give either a jwks_url or a jwks_file".into())),
        }
    }
}
