//! GitHub, and Gitea and Forgejo, which copy its events and paths.

use std::sync::OnceLock;

use jiff::Timestamp;
use serde_json::{Value, json};
use ureq::http::Method;

use super::event::{Event, OTHER_EVENT, Parsed};
use super::fields::Fields;
use super::links::{decoded, is_made_of, on_site};
use super::model::path;
use super::{
    Commit, Conversation, Forge, LONGEST_LIST, LONGEST_THREAD, Listing, Place, Post, Sort, discussions, whole,
};
use crate::cli::bot::client::{Chosen, Client, File};
use crate::cli::bot::failure::{Failure, Result, Trouble};

const FAILED: [&str; 2] = ["failure", "timed_out"];

pub struct Github {
    client: Client,
    is_gitea: bool,
    /// Empty when there is no token.
    account: OnceLock<String>,
}

pub fn event(name: &str, payload: &Value) -> Result<Parsed> {
    let (project, action) = (payload.text("/repository/full_name"), payload.text("/action"));
    let (field, sort, is_reply) = match (name, action) {
        ("issues", "opened" | "edited" | "reopened" | "") => ("/issue", Sort::Issue, false),
        ("issue_comment", "created" | "edited" | "deleted" | "") => ("/issue", Sort::Issue, true),
        ("discussion", "created" | "edited" | "reopened" | "") => ("/discussion", Sort::Discussion, false),
        ("discussion_comment", "created" | "edited" | "deleted" | "") => {
            ("/discussion", Sort::Discussion, true)
        }
        // A run that passes can end a failure, so each one counts. Of its jobs, only a failure is news.
        ("workflow_run", "completed") => {
            return Event::of_commit(project, payload.object("/workflow_run")?.text("/head_sha"), None);
        }
        ("workflow_job", "completed")
            if FAILED.contains(&payload.object("/workflow_job")?.text("/conclusion")) =>
        {
            return Event::of_commit(project, payload.text("/workflow_job/head_sha"), None);
        }
        _ => return Ok(OTHER_EVENT),
    };
    let thread = payload.object(field)?;
    if thread.has("/pull_request") || payload.is("/is_pull") {
        return Ok(Err("a pull request is no bug report"));
    }
    let place = Place::new(project, sort, thread.number("/number").unwrap_or_default());
    let reply = is_reply.then(|| payload.object("/comment")).transpose()?;
    Event::of_thread(conversation(place, thread, vec![post(thread)]), reply.map(post), action == "deleted")
}

fn conversation(place: Place, issue: &Value, posts: Vec<Post>) -> Conversation {
    Conversation {
        place,
        handle: Value::Null,
        url: issue.text("/html_url").into(),
        title: issue.text("/title").into(),
        is_open: !["closed", "locked"].contains(&issue.text("/state"))
            && !issue.is("/locked")
            && !issue.is("/is_locked"),
        off_limits: None,
        labels: issue.names("/labels", "/name"),
        posts,
    }
}

fn post(it: &Value) -> Post {
    // What Gitea imports from elsewhere all belongs to one account.
    let name = [it.text("/original_author"), it.text("/user/login")].into_iter().find(|it| !it.is_empty());
    Post {
        id: it.id("/id"),
        author: format!("@{}", name.unwrap_or("")),
        name: name.unwrap_or("").into(),
        is_bot: it.text("/user/type") == "Bot",
        created: it.time("/created_at"),
        text: it.text("/body").into(),
        ..Post::default()
    }
}

/// A link may be to another repository's file, so it is fetched as a stranger would.
pub fn linked_files(client: &Client, text: &str) -> Vec<File> {
    let files = on_site(text, &client.addresses).into_iter().filter_map(|link| {
        let is_uuid = |it| is_made_of(it, |c| c.is_ascii_hexdigit() || c == '-');
        let (path, name) = match link.segments()[..] {
            ["user-attachments", "files", id, name] | [_, _, "files", id, name]
                if is_made_of(id, |c| c.is_ascii_digit()) =>
            {
                (link.path.join("/"), decoded(name))
            }
            [.., "attachments", uuid] if is_uuid(uuid) => (
                format!("attachments/{uuid}"),
                if link.text.is_empty() { uuid.into() } else { link.text.clone() },
            ),
            _ => return None,
        };
        Some(File {
            name,
            url: client.addresses.web.join(&format!("./{path}")).ok()?,
            chosen: Chosen::ByAnAuthor,
        })
    });
    files.collect()
}

impl Github {
    pub fn new(client: Client, is_gitea: bool, user: Option<String>) -> Self {
        Self { client, is_gitea, account: user.map_or_else(OnceLock::new, OnceLock::from) }
    }

    fn is_own(&self, comment: &Value) -> Result<bool> {
        if self.account.get().is_none() {
            let login = match self.client.get("user") {
                Ok(user) => user.text("/login").into(),
                // A workflow's or an app's token has no user, but GraphQL tells its name.
                Err(Failure { trouble: Trouble::Denied, .. }) if !self.is_gitea => {
                    discussions::viewer(&self.client)?
                }
                Err(failure) => return Err(failure),
            };
            self.account.get_or_init(|| login);
        }
        Ok(self.account.get().is_some_and(|account| is_by(comment, account)))
    }

    fn full_post(&self, it: &Value) -> Result<Post> {
        let mut post = post(it);
        post.is_own = post.is_marked() && self.is_own(it)?;
        let assets = it.items("/assets").iter().filter_map(|asset| {
            let url = self
                .client
                .addresses
                .web
                .join(&format!("attachments/{}", path(asset.text("/uuid")).ok()?))
                .ok()?;
            Some(File { name: asset.text("/name").into(), url, chosen: Chosen::WithinTheProject })
        });
        post.attachments = assets.chain(linked_files(&self.client, &post.text)).collect();
        Ok(post)
    }

    fn runs(&self, project: &str, query: &str, most: usize) -> Result<Vec<Value>> {
        match self
            .client
            .list(&format!("repos/{project}/actions/runs?{query}"), "/workflow_runs", |it| it.len() < most)
        {
            // Actions are off, or this Forgejo does not list them.
            Err(Failure { trouble: Trouble::Lasting, .. }) => Ok(Vec::new()),
            runs => runs,
        }
    }
}

/// REST ends an app's name with `[bot]`, and GraphQL does not always.
fn is_by(comment: &Value, account: &str) -> bool {
    let login = comment.text("/user/login");
    [Some(login), login.strip_suffix("[bot]")]
        .into_iter()
        .flatten()
        .any(|it| it.eq_ignore_ascii_case(account))
}

fn issue_path(place: &Place) -> String {
    format!("repos/{}/issues/{}", place.project, place.number)
}

impl Forge for Github {
    fn client(&self) -> &Client {
        &self.client
    }

    fn read(&self, place: &Place) -> Result<Conversation> {
        if place.sort == Sort::Discussion {
            return discussions::read(&self.client, place);
        }
        let issue = self.client.get(&issue_path(place))?;
        let comments = self
            .client
            .list(&format!("{}/comments", issue_path(place)), "", |it| it.len() <= LONGEST_THREAD)?;
        let posts = [&issue]
            .into_iter()
            .chain(&whole(comments)?)
            .map(|it| self.full_post(it))
            .collect::<Result<_>>()?;
        Ok(conversation(place.clone(), &issue, posts))
    }

    fn comment(&self, conversation: &Conversation, text: &str) -> Result<()> {
        if conversation.place.sort == Sort::Discussion {
            return discussions::comment(&self.client, conversation, text);
        }
        let path = format!("{}/comments", issue_path(&conversation.place));
        self.client.send(Method::POST, &path, &json!({ "body": text })).map(drop)
    }

    fn edit(&self, conversation: &Conversation, id: &str, text: &str) -> Result<()> {
        if conversation.place.sort == Sort::Discussion {
            return discussions::edit(&self.client, id, text);
        }
        let path = format!("repos/{}/issues/comments/{id}", conversation.place.project);
        self.client.send(Method::PATCH, &path, &json!({ "body": text })).map(drop)
    }

    fn label(&self, conversation: &Conversation, labels: &[&str]) -> Result<()> {
        if conversation.place.sort == Sort::Discussion {
            return discussions::label(&self.client, conversation, labels);
        }
        let path = format!("{}/labels", issue_path(&conversation.place));
        self.client.send(Method::POST, &path, &json!({ "labels": labels })).map(drop)
    }

    fn threads(&self, project: &str, listing: Listing) -> Result<Vec<(Place, Timestamp)>> {
        let (since, order, most) = match listing {
            Listing::ChangedSince(time) => (format!("&since={time:.0}"), "updated", usize::MAX),
            Listing::Newest(most) => (String::new(), "created", most),
        };
        let kind = if self.is_gitea { "type=issues".into() } else { format!("sort={order}&direction=desc") };
        let is_issue = |it: &&Value| !it.has("/pull_request");
        let path = format!("repos/{project}/issues?state=all&{kind}{since}");
        let issues = self.client.list(&path, "", |it| it.iter().filter(is_issue).count() < most)?;
        let placed = |it: &Value| {
            Ok((Place::new(project, Sort::Issue, it.number("/number")?), it.time("/updated_at")))
        };
        let mut threads = issues.iter().filter(is_issue).map(placed).collect::<Result<Vec<_>>>()?;
        // GraphQL needs a token.
        if !self.is_gitea && !self.account.get().is_some_and(String::is_empty) {
            threads.extend(discussions::threads(&self.client, project, listing)?);
            // Issues and discussions are numbered together.
            threads.sort_by_key(|(place, _)| std::cmp::Reverse(place.number));
        }
        Ok(threads)
    }

    fn own_comments(&self, place: &Place, since: Timestamp) -> Result<Vec<Timestamp>> {
        let path = format!("repos/{}/issues/comments?since={since:.0}", place.project);
        let mut times = Vec::new();
        for it in self.client.list(&path, "", |it| it.len() < LONGEST_LIST)? {
            times.extend((post(&it).is_marked() && self.is_own(&it)?).then(|| it.time("/created_at")));
        }
        if place.sort == Sort::Discussion {
            times.extend(discussions::own_comments(&self.client, &place.project)?);
        }
        Ok(times)
    }

    /// A run of a fork's commit names no request, so the open ones are searched.
    fn requests_at(&self, commit: &Commit) -> Result<Vec<Place>> {
        let order = if self.is_gitea { "sort=recentupdate" } else { "sort=updated&direction=desc" };
        let is_it = |it: &&Value| it.text("/head/sha") == commit.sha;
        let path = format!("repos/{}/pulls?state=open&{order}", commit.project);
        let pulls = self.client.list(&path, "", |it| it.len() < 300 && !it.iter().any(|it| is_it(&it)))?;
        pulls
            .iter()
            .filter(is_it)
            .map(|it| Ok(Place::new(&commit.project, Sort::Request, it.number("/number")?)))
            .collect()
    }

    fn failed_jobs(&self, request: &Place, sha: &str) -> Result<Vec<File>> {
        let project = &request.project;
        let mut runs = self.runs(project, &format!("head_sha={sha}"), LONGEST_LIST)?;
        // Only the newest run of each workflow counts.
        let workflow =
            |it: &Value| (it.id("/workflow_id"), it.text("/path").to_string(), it.text("/event").to_string());
        runs.sort_by_key(|it| (workflow(it), std::cmp::Reverse(it.number("/id").ok())));
        runs.dedup_by_key(|it| workflow(it));
        let mut logs = Vec::new();
        for run in runs.iter().filter(|it| !["success", "skipped"].contains(&it.text("/conclusion"))) {
            let path = format!("repos/{project}/actions/runs/{}/jobs", run.number("/id")?);
            let jobs = self.client.list(&path, "/jobs", |it| it.len() < LONGEST_LIST)?;
            for job in jobs.iter().filter(|it| FAILED.contains(&it.text("/conclusion"))) {
                let url =
                    self.client.url(&format!("repos/{project}/actions/jobs/{}/logs", job.number("/id")?))?;
                logs.push(File { name: job.text("/name").into(), url, chosen: Chosen::ByTheApi });
            }
        }
        Ok(logs)
    }

    fn failed_commits(&self, project: &str, since: Timestamp) -> Result<Vec<(Commit, Timestamp)>> {
        let ended = |run: &Value| run.time(if self.is_gitea { "/completed_at" } else { "/updated_at" });
        let runs = self.runs(project, "status=failure", 1)?;
        let commit = |run: &Value| {
            Ok((
                Commit { project: project.into(), sha: path(run.text("/head_sha"))?.into(), request: None },
                ended(run),
            ))
        };
        runs.iter().filter(|it| ended(it) >= since).map(commit).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_app_knows_its_comment_by_either_name() {
        let by = |login| json!({ "user": { "login": login } });
        assert!(is_by(&by("doctor[bot]"), "doctor") && is_by(&by("doctor[bot]"), "Doctor[bot]"));
        assert!(!is_by(&by("doctor"), "doctor[bot]") && !is_by(&by("other[bot]"), "doctor"));
    }
}
