//! One ticket taken apart, and the checks on it. RFC 7515 and RFC 7519 give its form.

use std::fmt::Display;

use base64::prelude::*;
use serde_json::{Map, Value};
use wego_protocol::limits::is_plain_text;

use super::key::{Key, algorithm_called};
use super::rejection::quote;
use super::{Cause, MAX_KEYS, MAX_SUBJECT_CHARS, Privileges, Rejection};

/// What tickets' dates are judged by.
#[derive(Clone, Copy)]
pub(super) struct Date {
    pub(super) unix_seconds: u64,
    pub(super) leeway_seconds: u32,
}

/// Nothing in it is to be believed until its signature is checked.
pub(super) struct Token<'a> {
    header: Map<String, Value>,
    claims: Map<String, Value>,
    signed: &'a str,
    signature: &'a str,
}

impl<'a> Token<'a> {
    pub(super) fn parse(text: &'a str) -> Result<Self, Rejection> {
        let malformed = |why: &str| Err(Cause::Malformed.because(why));
        let (header, claims, signature) = match text.splitn(6, '.').collect::<Vec<_>>()[..] {
            _ if text.get(..7).is_some_and(|start| start.eq_ignore_ascii_case("bearer ")) => {
                return malformed("it starts with \"Bearer\", which is no part of a token");
            }
            [header, claims, signature] => (header, claims, signature),
            [_, _, _, _, _] => return malformed("it is encrypted; send a signed ID token"),
            _ => return malformed("it is no JWT, as some access tokens are not; send an ID token"),
        };
        let signed = &text[..header.len() + 1 + claims.len()];
        let object = |part: &str| -> Option<Map<String, Value>> {
            serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(part).ok()?).ok()
        };
        let (Some(header), Some(claims)) = (object(header), object(claims)) else {
            return malformed("its header or its claims are no JSON object in base64url");
        };
        if let Some(critical) = header.get("crit") {
            return malformed(&format!("its crit is {}, and we know none", quote(critical)));
        }
        if header.get("kid").is_some_and(|id| !id.is_string() && !id.is_null()) {
            return malformed("its kid is no string");
        }
        Ok(Self { header, claims, signed, signature })
    }

    pub(super) fn signature(&self) -> &str {
        self.signature
    }

    fn key_id(&self) -> Option<&str> {
        self.header.get("kid")?.as_str()
    }

    pub(super) fn text(&self, claim: &str) -> Option<&str> {
        self.claims.get(claim)?.as_str()
    }

    /// Says what the ticket has for a claim, and what it should have.
    pub(super) fn unexpected(&self, cause: Cause, claim: &str, wanted: impl Display) -> Rejection {
        let found = self.claims.get(claim).map_or("missing".into(), quote);
        cause.because(format_args!("its {claim} is {found}; expected {wanted}"))
    }

    /// `kid` picks among the keys, and a key decides which algorithms the ticket may name.
    pub(super) fn check_signature<'k>(
        &self,
        keys: impl Iterator<Item = &'k Key>,
    ) -> Result<(), Rejection> {
        let shown = |field: &str| self.header.get(field).map_or("missing".into(), quote);
        let Some(algorithm) = self.header.get("alg").and_then(|it| algorithm_called(it.as_str()?))
        else {
            let why = format!("its alg is {}, which we do not take", shown("alg"));
            return Err(Cause::Algorithm.because(why));
        };
        let mut named = keys.filter(|key| key.answers_to(self.key_id())).peekable();
        if named.peek().is_none() {
            let why = format!("its kid is {}, and there is no such key", shown("kid"));
            return Err(Cause::UnknownKey.because(why));
        }
        let mut fitting = named.filter(|key| key.is_for(algorithm)).take(MAX_KEYS).peekable();
        if fitting.peek().is_none() {
            let why = format!("its kid is {}, and no such key is for {algorithm:?}", shown("kid"));
            return Err(Cause::Algorithm.because(why));
        }
        if !fitting.any(|key| key.verifies(algorithm, self.signed, self.signature)) {
            let why = format!("its kid is {}, and no such key has signed it", shown("kid"));
            return Err(Cause::Signature.because(why));
        }
        Ok(())
    }

    /// It must be meant for one of `audiences`, and be in date.
    pub(super) fn check_claims(&self, audiences: &[String], date: Date) -> Result<(), Rejection> {
        let meant_for = match self.claims.get("aud") {
            Some(Value::Array(several)) => several.as_slice(),
            one => one.map_or(&[][..], std::slice::from_ref),
        };
        if !meant_for.iter().any(|theirs| audiences.iter().any(|ours| theirs == ours)) {
            return Err(self.unexpected(Cause::Audience, "aud", format_args!("{audiences:?}")));
        }
        let (now, leeway) = (date.unix_seconds as f64, f64::from(date.leeway_seconds));
        let seconds = |claim: &str| {
            let given = self.claims.get(claim).and_then(Value::as_f64);
            given.ok_or_else(|| self.unexpected(Cause::Malformed, claim, "seconds since 1970"))
        };
        let age = now - seconds("exp")?;
        if age >= leeway {
            return Err(Cause::Expired.because(format_args!("it expired {} s ago", age as u64)));
        }
        let has_start = self.claims.get("nbf").is_some_and(|start| !start.is_null());
        let wait = if has_start { seconds("nbf")? - now } else { 0.0 };
        if wait > leeway {
            let why = format!("it is good only in {} s; is a clock wrong?", wait as u64);
            return Err(Cause::Early.because(why));
        }
        Ok(())
    }

    pub(super) fn subject(&self) -> Result<&str, Rejection> {
        self.text("sub").filter(|sub| is_plain_text(sub, MAX_SUBJECT_CHARS)).ok_or_else(|| {
            let wanted = format!("a string of 1 to {MAX_SUBJECT_CHARS} plain characters");
            self.unexpected(Cause::Subject, "sub", wanted)
        })
    }

    /// A backend may have had claims of these names for its own ends, so one that does not fit is
    /// left out, and the ticket is still good.
    pub(super) fn privileges(&self) -> Privileges {
        let claim = |name: &str| self.claims.get(name).cloned().unwrap_or_default();
        let rating = serde_json::from_value(claim("rating")).unwrap_or_default();
        Privileges { staff: claim("staff") == true, rating }
    }

    /// His account among those of the host's own backend, where `bot` marks one that may be purged.
    pub(super) fn user_account(&self) -> Result<String, Rejection> {
        match self.claims.get("bot") {
            None | Some(Value::Bool(false)) => Ok(format!("user:{}", self.subject()?)),
            Some(Value::Bool(true)) => Ok(format!("bot:user:{}", self.subject()?)),
            Some(_) => Err(self.unexpected(Cause::Malformed, "bot", "true or false")),
        }
    }
}
