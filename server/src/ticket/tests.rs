//! Keys and tickets in the shapes that providers give them. `tests/program/logins` has those that
//! openssl makes, and the fetching.

use base64::prelude::*;
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING as P256, EcdsaKeyPair, KeyPair};
use serde_json::{Value, json};

use super::*;
use crate::settings::{Config, Overrides};

const NOW: u64 = 1_800_000_000;
const SECRET: &str = "a secret that is long enough to be used";
const OWN: &str = "keys = [{ id = 'own', algorithm = 'HS256', secret_file = 'secret' }]";

fn base64(bytes: impl AsRef<[u8]>) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(bytes)
}

/// A null takes its key out.
fn changed(mut value: Value, changes: Value) -> Value {
    changes.as_object().unwrap().iter().for_each(|(key, new)| value[key] = new.clone());
    value.as_object_mut().unwrap().retain(|_, it| !it.is_null());
    value
}

fn claims(changes: Value) -> Value {
    changed(
        json!({ "iss": "https://a/", "aud": "game", "sub": "auth0|1", "exp": NOW + 9 }),
        changes,
    )
}

fn with_secret(secret: &[u8], header: Value, claims: Value) -> String {
    let text = format!("{}.{}", base64(header.to_string()), base64(claims.to_string()));
    let key = ring::hmac::Key::new(ring::hmac::HMAC_SHA256, secret);
    format!("{text}.{}", base64(ring::hmac::sign(&key, text.as_bytes())))
}

fn own_ticket(header: Value, changes: Value) -> String {
    let claims = changed(claims(json!({ "aud": "wego", "iss": null })), changes);
    with_secret(SECRET.as_bytes(), changed(json!({ "alg": "HS256" }), header), claims)
}

struct Signer(&'static str, EcdsaKeyPair);

impl Signer {
    fn new(id: &'static str) -> Self {
        let random = SystemRandom::new();
        let private = EcdsaKeyPair::generate_pkcs8(&P256, &random).unwrap();
        Self(id, EcdsaKeyPair::from_pkcs8(&P256, private.as_ref(), &random).unwrap())
    }

    fn jwk(&self, changes: Value) -> Value {
        let (x, y) = self.1.public_key().as_ref()[1..].split_at(32);
        let key =
            json!({ "kty": "EC", "crv": "P-256", "kid": self.0, "x": base64(x), "y": base64(y) });
        changed(key, changes)
    }

    fn set(&self) -> String {
        json!({ "keys": [self.jwk(json!({}))] }).to_string()
    }

    fn sign(&self, changes: Value) -> String {
        let header = json!({ "alg": "ES256", "kid": self.0 });
        let text =
            format!("{}.{}", base64(header.to_string()), base64(claims(changes).to_string()));
        format!("{text}.{}", base64(self.1.sign(&SystemRandom::new(), text.as_bytes()).unwrap()))
    }
}

fn provider(id: &str, more: &str) -> String {
    format!("{{ id = '{id}', issuer = 'https://{id}/', audience = 'game', {more} }}")
}

fn load(auth: &str, files: &[(&str, &str)]) -> Result<Keyring, String> {
    let (folder, settings) = (tempfile::tempdir().unwrap(), format!("[auth]\n{auth}"));
    for (name, text) in [("server.toml", &*settings), ("secret", SECRET)].iter().chain(files) {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let config = Config::load(Some(folder.path()), &Overrides::default());
    config.map(|config| config.keyring).map_err(|problems| problems.to_string())
}

/// His account, or the cause of the rejection.
fn judge(keyring: &Keyring, ticket: &str) -> String {
    keyring.verify(ticket, NOW).map_or_else(|no| no.cause.label().into(), |holder| holder.account)
}

#[test]
fn a_provider_speaks_only_for_its_own_issuer_and_accounts() {
    let (a, b) = (Signer::new("k"), Signer::new("k"));
    let second =
        "{ id = 'B', issuer = ['https://b', 'b'], audience = ['ios', 'game'], jwks_file = 'b' }";
    let auth = format!("{OWN}\nproviders = [{}, {second}]", provider("a", "jwks_file = 'a'"));
    let keyring = load(&auth, &[("a", &a.set()), ("b", &b.set())]).unwrap();
    let long = "x".repeat(255);
    let cases = [
        (a.sign(json!({})), "idp:a:auth0|1"),
        (a.sign(json!({ "aud": ["https://a/userinfo", "game"], "bot": true })), "idp:a:auth0|1"),
        (a.sign(json!({ "sub": long })), &format!("idp:a:{long}")),
        (b.sign(json!({ "iss": "https://b" })), "idp:b:auth0|1"),
        (b.sign(json!({ "iss": "b", "aud": "ios" })), "idp:b:auth0|1"),
        (own_ticket(json!({}), json!({})), "user:auth0|1"),
        (own_ticket(json!({}), json!({ "iss": "mine", "sub": "idp:a:1" })), "user:idp:a:1"),
        (b.sign(json!({})), "key_awaited"),
        (
            own_ticket(json!({ "kid": "k" }), json!({ "iss": "https://a/", "aud": "game" })),
            "algorithm",
        ),
        (a.sign(json!({ "iss": "https://a" })), "issuer"),
        (a.sign(json!({ "iss": null })), "unknown_key"),
        (a.sign(json!({ "aud": "wego" })), "audience"),
        (a.sign(json!({ "aud": null, "client_id": "game" })), "audience"),
        (a.sign(json!({ "exp": NOW - 60 })), "expired"),
        (a.sign(json!({ "exp": "tomorrow" })), "malformed"),
        (a.sign(json!({ "nbf": NOW + 61 })), "early"),
        (a.sign(json!({ "sub": long.clone() + "x" })), "subject"),
        (a.sign(json!({ "sub": 7 })), "subject"),
        (format!("Bearer {}", a.sign(json!({}))), "malformed"),
        ("a.b.c.d.e".into(), "malformed"),
        (own_ticket(json!({ "crit": ["zip"], "zip": 1 }), json!({})), "malformed"),
        (own_ticket(json!({ "crit": [] }), json!({})), "malformed"),
        (own_ticket(json!({ "alg": "none" }), json!({})), "algorithm"),
    ];
    for (index, (ticket, expected)) in cases.iter().enumerate() {
        assert_eq!(judge(&keyring, ticket), *expected, "case {index}");
    }
}

#[test]
fn accounts_stay_when_a_key_moves_to_a_provider() {
    let signer = Signer::new("k");
    let moved = provider("a", "jwks_file = 'a', user_accounts = true, name_claim = 'nickname'");
    let keyring = load(&format!("guests = false\nproviders = [{moved}]"), &[("a", &signer.set())]);
    let ticket = signer.sign(json!({ "name": "ann@example.com", "nickname": "Ann" }));
    let expected = Holder {
        account: "user:auth0|1".into(),
        name: Some("Ann".into()),
        privileges: Default::default(),
    };
    assert_eq!(keyring.unwrap().verify(&ticket, NOW).unwrap(), expected);
}

#[test]
fn the_hosts_own_issuer_is_checked_and_minted_once_it_is_set() {
    let keyring = load(&format!("{OWN}\nissuer = 'mine'"), &[]).unwrap();
    let from = |issuer: Value| judge(&keyring, &own_ticket(json!({}), json!({ "iss": issuer })));
    assert_eq!(
        [json!("mine"), json!("Mine"), json!(null)].map(from),
        ["user:auth0|1", "issuer", "issuer"]
    );
    assert_eq!(judge(&keyring, &keyring.mint("ann", None, NOW, None).unwrap()), "user:ann");
}

#[test]
fn a_rejection_quotes_little_of_a_ticket_and_steers_no_terminal() {
    let keyring = load(OWN, &[]).unwrap();
    let kid = format!("\n\u{1b}[2J\u{9b}\u{202e}{}", "x".repeat(3000));
    let why = keyring.verify(&own_ticket(json!({ "kid": kid }), json!({})), NOW).unwrap_err().why;
    assert!(why.len() < 300 && why.bytes().all(|byte| (b' '..=b'~').contains(&byte)), "{why}");
}

#[test]
fn a_ticket_with_a_new_key_waits_for_a_fetch_that_began_after_it_came() {
    let signers = ["old", "new", "stranger", "new"].map(Signer::new);
    let auth = format!("providers = [{}]", provider("a", "jwks_url = 'https://localhost/keys'"));
    let keyring = load(&auth, &[]).unwrap();
    let keys = &keyring.providers()[0].keys;
    let [old, new, stranger, same_id] = signers.each_ref().map(|signer| signer.sign(json!({})));
    let of = |ticket: &String| judge(&keyring, ticket);
    let publish = |index: usize| Jwks::read(signers[index].set().as_bytes());
    let is_wanted = || keys.rest(Default::default(), true);
    assert_eq!(of(&signers[0].sign(json!({ "exp": 1 }))), "expired");
    assert!(!is_wanted() && of(&old) == "key_awaited" && is_wanted());

    let during = || {
        assert_eq!(of(&new), "key_awaited");
        publish(0)
    };
    keys.renew(during).unwrap();
    assert_eq!([&old, &new, &stranger].map(of), ["idp:a:auth0|1", "key_awaited", "key_awaited"]);
    assert!(keys.renew(|| Err("it is down")).is_err());
    assert_eq!([&old, &new, &stranger].map(of), ["idp:a:auth0|1", "key_awaited", "key_awaited"]);
    keys.renew(|| publish(1)).unwrap();
    // What was found for one ticket does not count against another with its kid.
    assert_eq!(of(&signers[2].sign(json!({}))), "key_awaited");
    assert_eq!([&old, &new, &stranger].map(of), ["unknown_key", "idp:a:auth0|1", "unknown_key"]);

    assert_eq!(of(&same_id), "key_awaited");
    keys.renew(|| publish(3)).unwrap();
    assert_eq!([&same_id, &new].map(of), ["idp:a:auth0|1", "signature"]);
}

/// How many keys can verify, and why others cannot.
fn read(keys: &[Value]) -> Result<(usize, String), String> {
    let set = Jwks::read(json!({ "keys": keys }).to_string().as_bytes())?;
    Ok((set.count(), set.left_out))
}

#[test]
fn a_set_gives_the_keys_that_can_verify_and_says_why_others_cannot() {
    let (signer, modulus) = (Signer::new("k"), [0xfb; 256]);
    let rsa =
        |changes| changed(json!({ "kty": "RSA", "n": base64(modulus), "e": "AQAB" }), changes);
    let good = [
        rsa(json!({ "use": "sig", "alg": "RS256", "x5c": ["MIIC"], "x5t": "a" })),
        rsa(json!({ "use": "sig", "issuer": "https://login.microsoftonline.com/{tenantid}/v2.0" })),
        rsa(json!({ "alg": "PS512", "key_ops": ["verify"] })),
        rsa(json!({ "n": BASE64_STANDARD.encode([&[0][..], &modulus].concat()) })),
        json!({ "kty": "OKP", "crv": "Ed25519", "alg": "Ed25519", "x": base64([9; 32]) }),
        rsa(json!({ "use": "enc", "alg": "RSA-OAEP" })),
        rsa(json!({ "key_ops": ["wrapKey"] })),
    ];
    assert_eq!(read(&good), Ok((5, String::new())));
    let bad = [
        (rsa(json!({ "n": base64(&modulus[..128]) })), "has 1024 bits"),
        (rsa(json!({ "n": base64([0xfb; 1025]) })), "has 8200 bits"),
        (rsa(json!({ "e": "AQ" })), "exponent"),
        (rsa(json!({ "e": base64([1; 20]) })), "exponent"),
        (rsa(json!({ "n": null })), "has no n"),
        (rsa(json!({ "alg": "HS256" })), "an RSA key, which is for RS256 and not HS256"),
        (rsa(json!({ "alg": "RSA1_5" })), "the alg \"RSA1_5\""),
        (signer.jwk(json!({ "alg": "ES384" })), "a P-256 key, which is for ES256 and not ES384"),
        (signer.jwk(json!({ "y": base64([1; 32]) })), "no point on its curve"),
        (signer.jwk(json!({ "crv": "P-521" })), "the curve \"P-521\""),
        (json!({ "kty": "oct", "k": base64(SECRET) }), "a shared secret"),
        (json!(7), "the kty null"),
    ];
    for (key, why) in bad {
        let (count, left_out) = read(&[key.clone(), signer.jwk(json!({}))]).unwrap();
        assert!(count == 1 && left_out.contains(why), "{left_out}");
        assert!(read(&[key]).unwrap_err().contains(why));
    }
    assert!(read(&vec![good[0].clone(); 256]).is_ok());
    assert!(read(&vec![good[0].clone(); 257]).unwrap_err().contains("at most 256 keys"));
    let refusal = |bytes: &mut dyn std::io::Read| Jwks::read(bytes).err().unwrap();
    assert!(refusal(&mut std::io::repeat(b' ')).contains("at most 1 MB"));
    assert!(refusal(&mut "[".repeat(100_000).as_bytes()).contains("no JSON"));
    assert!(refusal(&mut &br#"{"jwks_uri":"https://a/k"}"#[..]).contains("at \"https://a/k\""));
    assert!(Jwks::read(format!("\u{feff}{}\r\n", signer.set()).as_bytes()).is_ok());
}

#[test]
fn a_mistake_in_a_provider_is_named_with_its_key() {
    let (set, good) = (Signer::new("k").set(), provider("a", "jwks_file = 'set'"));
    let url = |url: &str| provider("a", &format!("jwks_url = '{url}'"));
    let sharing = |id| provider(id, "jwks_file = 'set', user_accounts = true");
    let nine: Vec<_> = (0..9).map(|n| provider(&format!("p{n}"), "jwks_file = 'set'")).collect();
    let cases = [
        (url("http://example.com/keys"), "0.jwks_url: anyone on the way"),
        (url("http://localhost.example.com/keys"), "0.jwks_url: anyone on the way"),
        (url("https://ann:pw@example.com/keys"), "0.jwks_url: a URL must have no user"),
        (url("https://example.com:99999/keys"), "0.jwks_url: "),
        (url("example.com"), "0.jwks_url: expected https"),
        (provider("a", "name_claim = ''"), "0.jwks_url: give either"),
        (provider("a", "jwks_file = 'secret'"), "secret: this is no JSON"),
        (provider("a", "jwks_url = 'https://a/k', ca_file = 'set'"), "0.ca_file: this file has no"),
        (provider("a:b", "jwks_file = 'set'"), "0.id: an id is"),
        (good.replace("'game'", "[]"), "0.audience: this must not be empty"),
        (good.replace("'game'", "7"), "0.audience: expected a text in quotes"),
        (
            good.replace("'https://a/'", "['https://a/1', 'https://a/2']"),
            "0.issuer: these may differ",
        ),
        (good.replace("https://a/", "https://{tenantid}/"), "0.issuer: this is a template"),
        (format!("{good}, {}", good.replace("'a'", "'A'")), "1.id: the provider a has this id"),
        (format!("{good}, {}", good.replace("'a'", "'b'")), "1.issuer: the provider a has"),
        (format!("{}, {}", sharing("a"), sharing("b")), "1.user_accounts: the provider a has"),
        (nine.join(", "), "8.id: there can be at most 8 providers"),
    ];
    for (providers, expected) in cases {
        let said = load(&format!("providers = [{providers}]"), &[("set", &set)]).err().unwrap();
        assert!(said.starts_with("1 mistake\n") && said.contains(expected), "{said}");
    }
}

#[test]
fn a_sec1_key_signs_if_it_belongs_to_the_public_key() {
    let pem = |label: &str, der: &[u8]| pem::encode(&pem::Pem::new(label, der));
    let [(public, private), (_, another)] = [(); 2].map(|()| {
        let pkcs8 = EcdsaKeyPair::generate_pkcs8(&P256, &SystemRandom::new()).unwrap();
        // ring's PKCS #8 ends with the SEC1 key, and that with the point.
        let (sec1, point) = (&pkcs8.as_ref()[29..], &pkcs8.as_ref()[73..]);
        let head = hex::decode("3059301306072a8648ce3d020106082a8648ce3d030107034200").unwrap();
        (pem("PUBLIC KEY", &[&head, point].concat()), pem("EC PRIVATE KEY", sec1))
    });
    let with = |algorithm: &str, public: &str, private: &str| {
        let files = "public_key_file = 'public', private_key_file = 'private'";
        let auth = format!("keys = [{{ id = 'k', algorithm = '{algorithm}', {files} }}]");
        load(&auth, &[("public", public), ("private", private)])
    };
    let untidy = format!("\u{feff}{}", public.replace("\r\n", " \r\n\r\n"));
    let keyring = with("es256", &untidy, &private).unwrap();
    assert_eq!(judge(&keyring, &keyring.mint("ann", None, NOW, None).unwrap()), "user:ann");
    let refusals = [
        (with("ES256", &public, &another), "private_key_file: this key does not belong"),
        (with("ES256", &private, &private), "public_key_file: this is a private key"),
        (with("ES384", &public, &private), "a P-256 key, which is for ES256 and not ES384"),
        (with("RS256", &public, &private), "a P-256 key, which is for ES256 and not RS256"),
        (with("ES256", &public[..60], &private), "public_key_file: this is no PEM key"),
    ];
    for (loaded, expected) in refusals {
        let said = loaded.err().unwrap();
        assert!(said.contains(expected), "{said}");
    }
}
