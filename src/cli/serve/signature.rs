//! Proves that a request comes from whoever holds the secret. Every comparison takes constant time.

use axum::http::HeaderMap;
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::cli::bot::forge::Service;

/// How far a signed time may lie from now, in seconds.
const FRESH: u64 = 300;

/// A secret that is sent as it is. Digests are compared, so that not even its length shows.
pub struct Password([u8; 32]);

impl Password {
    pub fn new(secret: &str) -> Self {
        Self(Sha256::digest(secret).into())
    }

    pub fn is(&self, given: &str) -> bool {
        self.0.ct_eq(&Self::new(given).0).into()
    }
}

pub struct Verifier {
    service: Service,
    proof: Proof,
}

enum Proof {
    /// The HMAC of the body, in hexadecimal.
    Body(Hmac<Sha256>),
    /// GitLab's signing token: the HMAC of an id, a time and the body, in Base64.
    Timed(Hmac<Sha256>),
    Token(Password),
}

impl Verifier {
    pub fn new(service: Service, secret: &str) -> Result<Self, String> {
        let keyed = |key: &[u8]| Hmac::new_from_slice(key).expect("HMAC takes a key of any length");
        let proof = match (service, secret.strip_prefix("whsec_")) {
            (Service::Gitlab, Some(key)) => {
                let key = BASE64.decode(key).ok().filter(|it| !it.is_empty());
                Proof::Timed(keyed(
                    &key.ok_or("a webhook secret that starts with whsec_ must go on in Base64")?,
                ))
            }
            (Service::Gitlab, None) => Proof::Token(Password::new(secret)),
            _ => Proof::Body(keyed(secret.as_bytes())),
        };
        Ok(Self { service, proof })
    }

    /// The event's name, if the request is genuine.
    pub fn verify<'a>(
        &self,
        headers: &'a HeaderMap,
        body: &[u8],
        now: Timestamp,
    ) -> Result<&'a str, &'static str> {
        let first = |names: &[&str]| names.iter().find_map(|it| headers.get(*it)?.to_str().ok());
        let given = |names: &[&str]| first(names).ok_or("the request is not signed");
        let (events, signatures, prefix): (&[_], &[_], _) = match self.service {
            Service::Github => (&["x-github-event"], &["x-hub-signature-256"], "sha256="),
            Service::Gitlab => (&["x-gitlab-event"], &["webhook-signature"], "v1,"),
            Service::Gitea => {
                (&["x-forgejo-event", "x-gitea-event"], &["x-forgejo-signature", "x-gitea-signature"], "")
            }
            Service::Discourse => (&["x-discourse-event"], &["x-discourse-event-signature"], "sha256="),
        };
        let is_genuine = match &self.proof {
            Proof::Token(password) => password.is(given(&["x-gitlab-token"])?),
            Proof::Body(key) => {
                let tag = given(signatures)?.strip_prefix(prefix).and_then(|it| hex::decode(it).ok());
                tag.is_some_and(|tag| key.clone().chain_update(body).verify_slice(&tag).is_ok())
            }
            Proof::Timed(key) => {
                let (id, time) = (given(&["webhook-id"])?, given(&["webhook-timestamp"])?);
                if !time.parse().is_ok_and(|it: i64| it.abs_diff(now.as_second()) <= FRESH) {
                    return Err("the signature's time is too far from now");
                }
                let signed = key.clone().chain_update(format!("{id}.{time}.")).chain_update(body);
                let mut tags = given(signatures)?
                    .split(' ')
                    .filter_map(|it| BASE64.decode(it.strip_prefix(prefix)?).ok());
                tags.any(|tag| signed.clone().verify_slice(&tag).is_ok())
            }
        };
        if is_genuine { Ok(first(events).unwrap_or("")) } else { Err("the signature is wrong") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From `openssl dgst -sha256 -hmac key`, of `{}` and of `7.1000.{}`.
    const OF_BODY: &str = "a777724d943eb48dc69bca8a4a6d57a04db3f9ec7e1de4e581e860265bdf3032";
    const OF_TIMED: &str = "arS8NJfQiIq+WWhEwplY6iLXCu0Bio0oIttGQ6QX0sU=";

    fn accepts(service: Service, secret: &str, headers: &[(&'static str, &str)], body: &str) -> bool {
        let headers =
            headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
        Verifier::new(service, secret)
            .unwrap()
            .verify(&headers, body.as_bytes(), Timestamp::from_second(1200).unwrap())
            .is_ok()
    }

    #[test]
    fn a_signature_holds_for_its_body_and_key_alone() {
        let prefixed = format!("sha256={OF_BODY}");
        for (service, header) in [
            (Service::Github, ("x-hub-signature-256", prefixed.as_str())),
            (Service::Discourse, ("x-discourse-event-signature", &prefixed)),
            (Service::Gitea, ("x-gitea-signature", OF_BODY)),
            (Service::Gitea, ("x-forgejo-signature", OF_BODY)),
        ] {
            assert!(accepts(service, "key", &[header], "{}"));
            assert!(
                !accepts(service, "key", &[header], "{} ") && !accepts(service, "other", &[header], "{}")
            );
            assert!(!accepts(service, "key", &[(header.0, &header.1[..header.1.len() - 2])], "{}"));
            assert!(!accepts(service, "key", &[(header.0, "")], "{}") && !accepts(service, "key", &[], "{}"));
        }
    }

    #[test]
    fn gitlabs_signing_token_admits_no_plain_token_and_no_other_time() {
        let signatures = format!("v1,AAAA v1,{OF_TIMED}");
        let at =
            |time| [("webhook-id", "7"), ("webhook-timestamp", time), ("webhook-signature", &signatures)];
        assert!(accepts(Service::Gitlab, "whsec_a2V5", &at("1000"), "{}"));
        assert!(!accepts(Service::Gitlab, "whsec_a2V5", &at("1001"), "{}"));
        assert!(!accepts(Service::Gitlab, "whsec_a2V5", &[("x-gitlab-token", "whsec_a2V5")], "{}"));
        assert!(accepts(Service::Gitlab, "key", &[("x-gitlab-token", "key")], "{}"));
        assert!(!accepts(Service::Gitlab, "key", &[("x-gitlab-token", "ke")], "{}"));
    }
}
