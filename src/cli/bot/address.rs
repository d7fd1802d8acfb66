//! Which hosts the bot may call, and which of them get the token.

use url::{Host, Url};

use super::config::Site;
use super::forge::Service;

/// Where github.com redirects an attachment to, today and formerly.
const GITHUB_STORAGE: [&str; 2] =
    ["*.githubusercontent.com", "github-production-repository-file-5c1aeb.s3.amazonaws.com"];

pub struct Addresses {
    /// The pages that people see. It and `api` end with a slash.
    pub web: Url,
    pub api: Url,
    storage: Vec<String>,
}

impl Addresses {
    pub fn new(service: Service, url: &str, site: &Site) -> Result<Self, String> {
        // An address can hold a password, so a wrong one is not repeated.
        let mut web = Url::parse(url)
            .ok()
            .filter(|it| {
                ["http", "https"].contains(&it.scheme()) && it.query().is_none() && it.fragment().is_none()
            })
            .ok_or("the service's url must be an address such as https://git.example.org")?;
        if !web.username().is_empty() || web.password().is_some() {
            return Err("the service's url must hold no user or password; use LOGDOC_TOKEN".into());
        } else if web.scheme() == "http" && !is_loopback(&web) && !site.allow_http {
            return Err(format!(
                "{web} would get the token unencrypted; use https, or set allow_http in [forge]"
            ));
        }
        web.set_path(&format!("{}/", web.path().trim_end_matches('/')));
        let (host, mut storage) = (web.host_str().unwrap_or(""), site.storage_hosts.clone());
        let api = match service {
            Service::Github if host == "github.com" || host.ends_with(".ghe.com") => {
                storage.extend(GITHUB_STORAGE.map(String::from));
                format!("https://api.{host}/")
            }
            Service::Github => "api/v3/".into(),
            Service::Gitlab => "api/v4/".into(),
            Service::Gitea => "api/v1/".into(),
            Service::Discourse => "./".into(),
        };
        Ok(Self { api: web.join(&api).map_err(|error| error.to_string())?, web, storage })
    }

    pub fn is_the_service(&self, url: &Url) -> bool {
        [&self.web, &self.api].iter().any(|it| it.origin() == url.origin())
    }

    /// A host is given alone, with a port, or as `*.` and a domain.
    pub fn is_storage(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or("");
        let host = url.port().map_or(host.into(), |port| format!("{host}:{port}"));
        self.storage.iter().map(|it| it.to_lowercase()).any(|it| match it.strip_prefix("*.") {
            Some(domain) => host.ends_with(&format!(".{domain}")),
            None => it == host,
        })
    }

    /// Whether it is encrypted, where the service is.
    pub fn is_as_safe(&self, url: &Url) -> bool {
        url.scheme() == "https" || url.scheme() == self.web.scheme()
    }
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        name => name == Some(Host::Domain("localhost")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(service: Service, url: &str) -> Result<Addresses, String> {
        Addresses::new(service, url, &Site::default())
    }

    #[test]
    fn the_api_follows_from_the_site() {
        for (service, url, api) in [
            (Service::Github, "https://github.com", "https://api.github.com/"),
            (Service::Github, "https://git.example.org/", "https://git.example.org/api/v3/"),
            (Service::Gitlab, "https://example.org/gitlab", "https://example.org/gitlab/api/v4/"),
            (Service::Discourse, "http://[::1]:3000/forum", "http://[::1]:3000/forum/"),
        ] {
            assert_eq!(of(service, url).unwrap().api.as_str(), api);
        }
    }

    #[test]
    fn a_token_is_not_sent_in_the_clear_or_taken_from_an_address() {
        for url in
            ["http://git.example.org", "https://bot:hunter2@git.example.org", "git.example.org", "file:///x"]
        {
            assert!(!of(Service::Gitea, url).err().unwrap().contains("hunter2"));
        }
    }

    #[test]
    fn a_host_that_only_looks_alike_is_foreign() {
        let github = of(Service::Github, "https://github.com").unwrap();
        let kinds = |url: &str| {
            (github.is_the_service(&url.parse().unwrap()), github.is_storage(&url.parse().unwrap()))
        };
        assert_eq!(kinds("https://api.github.com/x"), (true, false));
        assert_eq!(kinds("https://objects.githubusercontent.com/x"), (false, true));
        for url in [
            "https://github.com.example.org/",
            "https://github.com@example.org/",
            "https://github.com:8443/",
            "http://github.com/",
            "https://notgithubusercontent.com/",
        ] {
            assert_eq!(kinds(url), (false, false), "{url}");
        }
    }
}
