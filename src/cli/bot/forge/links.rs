//! Finds the links in a post that lead to an upload on the service itself.

use percent_encoding::percent_decode_str;
use url::Url;

use crate::cli::bot::address::Addresses;

/// A link's text, and its path below the site's root, in segments that are still encoded.
pub struct Link {
    pub text: String,
    pub path: Vec<String>,
}

impl Link {
    pub fn segments(&self) -> Vec<&str> {
        self.path.iter().map(String::as_str).collect()
    }
}

/// The links that stay on the site. None has a query, or a segment that a server could read as two.
pub fn on_site(post: &str, addresses: &Addresses) -> Vec<Link> {
    let is_end = |c: char| c.is_whitespace() || "()<>\"'`".contains(c);
    let (web, mut links, mut at) = (&addresses.web, Vec::new(), 0);
    for piece in post.split_inclusive(is_end) {
        let (before, word) = (&post[..at], piece.trim_end_matches(is_end));
        at += piece.len();
        let label = before.strip_suffix("](").and_then(|it| it.rsplit_once('[')).map(|(_, label)| label);
        let url = match word.strip_prefix("upload://") {
            Some(name) => web.join(&format!("uploads/short-url/{name}")).ok(),
            None if word.starts_with("http") => Url::parse(word.trim_end_matches(['.', ',', ';'])).ok(),
            // A path alone may be any file that a log names.
            None if label.is_some() => {
                web.join(word.strip_prefix(web.path()).unwrap_or(word.trim_start_matches('/'))).ok()
            }
            None => None,
        };
        let url = url.filter(|it| it.origin() == web.origin());
        let Some(path) = url.as_ref().and_then(|it| it.path().strip_prefix(web.path())) else { continue };
        if !before.strip_suffix(&format!("[{}](", label.unwrap_or(""))).is_some_and(|it| it.ends_with('!'))
            && path.split('/').all(|it| !decoded(it).contains(['/', '\\']))
        {
            links.push(Link {
                text: label.unwrap_or("").into(),
                path: path.split('/').map(String::from).collect(),
            });
        }
    }
    links
}

pub fn decoded(segment: &str) -> String {
    percent_decode_str(segment).decode_utf8_lossy().into()
}

pub fn is_made_of(segment: &str, allowed: impl Fn(char) -> bool) -> bool {
    !segment.is_empty() && segment.chars().all(allowed)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::bot::config::Site;
    use crate::cli::bot::forge::Service;

    fn paths(post: &str) -> Vec<String> {
        let addresses = Addresses::new(Service::Gitea, "https://example.org/git", &Site::default()).unwrap();
        on_site(post, &addresses).iter().map(|it| it.path.join("/")).collect()
    }

    #[test]
    fn each_way_to_write_a_link_is_found() {
        assert_eq!(
            paths("See https://example.org/git/a/b.log. And <https://example.org/git/c?x=1>"),
            ["a/b.log", "c"]
        );
        assert_eq!(
            paths("[x](/uploads/1/x.log), [y](/git/attachments/2) [z](attachments/3)"),
            ["uploads/1/x.log", "attachments/2", "attachments/3"]
        );
        assert_eq!(paths("[a.log|attachment](upload://Ab1.log)"), ["uploads/short-url/Ab1.log"]);
    }

    #[test]
    fn no_other_address_is() {
        for post in [
            "[x](https://example.org.example.net/git/uploads/1)",
            "https://example.org@example.net/git/uploads/1",
            "[x](https://example.org:8443/git/uploads/1)",
            "[x](/uploads/../../api/x)",
            "[x](/uploads/1/..%2f..%2fapi)",
            "[x](upload://../../../x)",
            "![a picture](/uploads/1/x)",
            "File /uploads/1/x.log",
        ] {
            assert_eq!(paths(post), [""; 0], "{post}");
        }
    }
}
