//! The one place that opens a connection. It follows no redirect by itself, and gives the token to the service alone.

use std::io::Read;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;
use ureq::http::{HeaderMap, HeaderValue, Method, Request, Response, header};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};
use url::Url;

use super::address::{Addresses, is_loopback};
use super::failure::{Failure, Result, Trouble};
use super::forge::Service;
use super::refusal::refusal;
use super::secret::Secret;

const PATIENCE: Duration = Duration::from_secs(30);
const PATIENCE_WITH_A_BODY: Duration = Duration::from_secs(180);
const LARGEST_JSON: u64 = 128 << 20;
const MOST_REDIRECTS: usize = 4;

pub struct Client {
    pub addresses: Addresses,
    service: Service,
    agent: Agent,
    token: Option<Secret>,
    /// The account that a Discourse key acts as.
    user: Option<String>,
}

/// Something to download.
#[derive(Clone, Debug, PartialEq)]
pub struct File {
    pub name: String,
    pub url: Url,
    pub chosen: Chosen,
}

/// Who chose a file's address, and so how far it is trusted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Chosen {
    /// A job's log, which may be kept on any host that the API names.
    ByTheApi,
    /// An upload whose path confines it to the thread's own project.
    WithinTheProject,
    /// An upload that may be another project's, so that the token must not open it.
    ByAnAuthor,
}

impl Client {
    pub fn new(service: Service, addresses: Addresses, token: Option<Secret>, user: Option<String>) -> Self {
        let mut config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .user_agent(concat!("logdoc/", env!("CARGO_PKG_VERSION")))
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .timeout_resolve(Some(PATIENCE))
            .timeout_connect(Some(PATIENCE))
            .timeout_per_read(Some(PATIENCE))
            .timeout_per_write(Some(PATIENCE))
            .timeout_global(Some(PATIENCE_WITH_A_BODY))
            // Servers close an idle connection after as little as five seconds, and a write must not race that.
            .max_idle_age(Duration::from_secs(2));
        if is_loopback(&addresses.web) {
            config = config.proxy(None);
        }
        Self { addresses, service, agent: config.build().new_agent(), token, user }
    }

    /// The address of `path`, which is relative to the API.
    pub fn url(&self, path: &str) -> Result<Url> {
        self.addresses.api.join(path).map_err(|error| Failure::lasting(format!("{path}: {error}")))
    }

    pub fn get(&self, path: &str) -> Result<Value> {
        Ok(self.call(Method::GET, path, None)?.0)
    }

    pub fn send(&self, method: Method, path: &str, body: &Value) -> Result<Value> {
        Ok(self.call(method, path, Some(body))?.0)
    }

    /// A list's items, page after page while `wants_more` of them. They are the body, or its member `within`.
    pub fn list(
        &self,
        path: &str,
        within: &str,
        mut wants_more: impl FnMut(&[Value]) -> bool,
    ) -> Result<Vec<Value>> {
        let size = if self.service == Service::Gitea { "limit=50" } else { "per_page=100" };
        let (joint, mut items) = (if path.contains('?') { '&' } else { '?' }, Vec::new());
        // Only the fact that there is a next page is taken from the service: its address may name another host.
        for page in 1.. {
            let (mut body, headers) =
                self.call(Method::GET, &format!("{path}{joint}{size}&page={page}"), None)?;
            let before = items.len();
            match body.pointer_mut(within).map(Value::take) {
                Some(Value::Array(found)) => items.extend(found),
                Some(Value::Null) => {}
                _ => return Err(Failure::passing(format!("GET {path} gave no list"))),
            }
            let text = |name: &str| headers.get(name).and_then(|it| it.to_str().ok()).unwrap_or("");
            let has_next = text("link").contains("rel=\"next\"")
                || !text("x-next-page").is_empty()
                || text("x-total-count").parse().is_ok_and(|total: usize| items.len() < total);
            if !has_next || items.len() == before || !wants_more(&items) {
                break;
            }
        }
        Ok(items)
    }

    /// The file's content, or nothing where it is gone, forbidden, or kept on a host that may not be called.
    pub fn download(&self, file: &File) -> Result<Option<impl Read + use<>>> {
        let (mut url, mut with_token) = (file.url.clone(), file.chosen != Chosen::ByAnAuthor);
        for hop in 0..=MOST_REDIRECTS {
            let is_the_service = self.addresses.is_the_service(&url);
            let is_storage = file.chosen == Chosen::ByTheApi || self.addresses.is_storage(&url);
            if !(is_the_service || hop > 0 && is_storage && self.addresses.is_as_safe(&url)) {
                break;
            }
            with_token &= is_the_service;
            let response = match self.request(Method::GET, &url, None, with_token, "*/*") {
                Ok(response) => response,
                Err(Failure { trouble: Trouble::Denied | Trouble::Lasting, .. })
                    if file.chosen != Chosen::ByTheApi =>
                {
                    break;
                }
                Err(Failure { trouble: Trouble::Lasting, .. }) => break,
                Err(failure) => return Err(failure),
            };
            if !response.status().is_redirection() {
                // A page to sign in on is no log.
                let is_page = response.body().mime_type() == Some("text/html");
                return Ok((!is_page).then(|| response.into_body().into_reader()));
            }
            let location =
                response.headers().get(header::LOCATION).and_then(|it| url.join(it.to_str().ok()?).ok());
            let Some(location) = location else { break };
            url = location;
        }
        Ok(None)
    }

    fn call(&self, method: Method, path: &str, body: Option<&Value>) -> Result<(Value, HeaderMap)> {
        let url = self.url(path)?;
        let what = format!("{method} {}", url.path());
        let accept =
            if self.service == Service::Github { "application/vnd.github+json" } else { "application/json" };
        let (head, mut body) = self.request(method, &url, body, true, accept)?.into_parts();
        if head.status.is_redirection() {
            return Err(Failure::lasting(format!(
                "{what} is redirected: it has moved, or the service's url is wrong"
            )));
        }
        let bytes = body.with_config().limit(LARGEST_JSON).read_to_vec();
        let bytes = bytes.map_err(|error| Failure::passing(format!("{what}: {error}")))?;
        let value = serde_json::from_slice(if bytes.is_empty() { b"null" } else { &bytes });
        Ok((
            value
                .map_err(|_| Failure::passing(format!("{what} gave no JSON; is the service's url right?")))?,
            head.headers,
        ))
    }

    fn request(
        &self,
        method: Method,
        url: &Url,
        body: Option<&Value>,
        with_token: bool,
        accept: &str,
    ) -> Result<Response<Body>> {
        // The query of a storage link is a credential.
        let what = format!("{method} {}{}", url.origin().ascii_serialization(), url.path());
        let denied = |message| Failure { trouble: Trouble::Denied, message };
        let token = self.token.as_ref().filter(|_| with_token && self.addresses.is_the_service(url));
        let token = token.map(Secret::reveal).transpose().map_err(denied)?;
        let mut request = Request::builder().method(method).uri(url.as_str()).header(header::ACCEPT, accept);
        if let Some(token) = &token {
            let (name, scheme) = match self.service {
                Service::Github => ("authorization", "Bearer "),
                Service::Gitea => ("authorization", "token "),
                Service::Gitlab => ("private-token", ""),
                Service::Discourse => ("api-key", ""),
            };
            let mut value = HeaderValue::try_from(format!("{scheme}{token}"))
                .map_err(|_| denied("the token holds a character that no token has".into()))?;
            value.set_sensitive(true);
            request = request.header(name, value);
            if let (Service::Discourse, Some(user)) = (self.service, &self.user) {
                request = request.header("api-username", user);
            }
        }
        let sent = match body {
            Some(body) => request
                .header(header::CONTENT_TYPE, "application/json")
                .body(body.to_string())
                .map(|it| self.agent.run(it)),
            None => request.body(()).map(|it| self.agent.run(it)),
        };
        let mut response = sent
            .map_err(|error| Failure::lasting(format!("{what}: {error}")))?
            .map_err(|error| Failure::passing(format!("{what}: {error}")))?;
        if response.status().as_u16() < 400 {
            return Ok(response);
        }
        let mut said = Vec::new();
        let _an_error_needs_no_body = response.body_mut().as_reader().take(16_384).read_to_end(&mut said);
        let said = String::from_utf8_lossy(&said);
        let said = token.map_or(said.to_string(), |token| said.replace(&token, "[token]"));
        Err(refusal(&what, response.status(), response.headers(), &said, Timestamp::now()))
    }
}
