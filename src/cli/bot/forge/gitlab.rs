//! GitLab.

use std::sync::OnceLock;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use ureq::http::Method;

use super::event::{Event, OTHER_EVENT, Parsed};
use super::fields::Fields;
use super::links::{decoded, is_made_of, on_site};
use super::model::path;
use super::{Commit, Conversation, Forge, LONGEST_LIST, LONGEST_THREAD, Listing, Place, Post, Sort, whole};
use crate::cli::bot::client::{Chosen, Client, File};
use crate::cli::bot::failure::Result;

pub struct Gitlab {
    client: Client,
    account: OnceLock<String>,
}

pub fn event(name: &str, payload: &Value) -> Result<Parsed> {
    let project = match payload.text("/project/path_with_namespace") {
        "" => payload.id("/project_id"),
        project => project.into(),
    };
    let attributes = || payload.object("/object_attributes");
    let (issue, note) =
        match name.to_lowercase().trim_start_matches("confidential ").trim_end_matches(" hook") {
            "issue" if ["open", "update", "reopen", ""].contains(&attributes()?.text("/action")) => {
                (attributes()?, None)
            }
            "note" if !["Issue", ""].contains(&attributes()?.text("/noteable_type")) => {
                return Ok(Err("the note is on no issue"));
            }
            "note" if is_hidden(attributes()?) => return Ok(Err("the note is internal")),
            "note" => (payload.object("/issue")?, Some(attributes()?)),
            "job" | "build" if payload.text("/build_status") == "failed" => {
                return Event::of_commit(&project, payload.text("/sha"), request_of(payload.text("/ref")));
            }
            "pipeline" if ["failed", "success"].contains(&attributes()?.text("/status")) => {
                let request = payload.number("/merge_request/iid").ok();
                return Event::of_commit(&project, attributes()?.text("/sha"), request);
            }
            _ => return Ok(OTHER_EVENT),
        };
    // A hook names only the user who acted, and the authors by their numbers.
    let post = |it: &Value, text: &str, is_the_actors: bool| Post {
        author: format!("@{}", it.id("/author_id")),
        name: if is_the_actors { payload.text("/user/username").into() } else { String::new() },
        created: it.time("/created_at"),
        text: it.text(text).into(),
        ..Post::default()
    };
    let is_authors = issue.id("/author_id") == payload.id("/user/id") || issue.text("/action") == "open";
    let place = Place::new(&project, Sort::Issue, issue.number("/iid").unwrap_or_default());
    let mut seen = conversation(place, issue, vec![post(issue, "/description", is_authors)]);
    seen.labels.extend(payload.names("/labels", "/title"));
    Event::of_thread(seen, note.map(|it| post(it, "/note", true)), false)
}

/// The request behind `refs/merge-requests/7/merge`.
fn request_of(reference: &str) -> Option<u64> {
    reference.strip_prefix("refs/merge-requests/")?.split('/').next()?.parse().ok()
}

fn is_hidden(note: &Value) -> bool {
    note.is("/system") || note.is("/internal") || note.is("/confidential")
}

fn conversation(place: Place, issue: &Value, posts: Vec<Post>) -> Conversation {
    Conversation {
        place,
        handle: Value::Null,
        url: issue.text(if issue.has("/web_url") { "/web_url" } else { "/url" }).into(),
        title: issue.text("/title").into(),
        is_open: !["closed", "merged", "locked"].contains(&issue.text("/state"))
            && !issue.is("/discussion_locked"),
        off_limits: None,
        labels: issue.names("/labels", "/title"),
        posts,
    }
}

fn project_path(project: &str) -> String {
    format!("projects/{}", project.replace('+', "%2B").replace('/', "%2F"))
}

fn thread_path(place: &Place) -> String {
    let kind = if place.sort == Sort::Request { "merge_requests" } else { "issues" };
    format!("{}/{kind}/{}", project_path(&place.project), place.number)
}

impl Gitlab {
    pub fn new(client: Client, user: Option<String>) -> Self {
        Self { client, account: user.map_or_else(OnceLock::new, OnceLock::from) }
    }

    fn account(&self) -> Result<&str> {
        if let Some(name) = self.account.get() {
            return Ok(name);
        }
        let user = self.client.get("user")?;
        Ok(self.account.get_or_init(|| user.text("/username").into()))
    }

    fn post(&self, project: &str, it: &Value, text: &str) -> Result<Post> {
        // Whichever project a link names, the upload is asked of this one.
        let attachments = on_site(it.text(text), &self.client.addresses).into_iter().filter_map(|link| {
            let [.., "uploads", secret, name] = link.segments()[..] else { return None };
            let url = self.client.url(&format!("{}/uploads/{secret}/{name}", project_path(project))).ok()?;
            is_made_of(secret, |c| c.is_ascii_hexdigit()).then(|| File {
                name: decoded(name),
                url,
                chosen: Chosen::WithinTheProject,
            })
        });
        let mut post = Post {
            id: it.id("/id"),
            author: format!("@{}", it.id("/author/id")),
            name: it.text("/author/username").into(),
            created: it.time("/created_at"),
            text: it.text(text).into(),
            attachments: attachments.collect(),
            ..Post::default()
        };
        post.is_own = post.is_marked() && self.account()?.eq_ignore_ascii_case(&post.name);
        Ok(post)
    }
}

impl Forge for Gitlab {
    fn client(&self) -> &Client {
        &self.client
    }

    fn read(&self, place: &Place) -> Result<Conversation> {
        let issue = self.client.get(&thread_path(place))?;
        let path = format!("{}/notes?order_by=created_at&sort=asc", thread_path(place));
        let mut posts = vec![self.post(&place.project, &issue, "/description")?];
        for note in whole(self.client.list(&path, "", |it| it.len() <= LONGEST_THREAD)?)?
            .iter()
            .filter(|it| !is_hidden(it))
        {
            posts.push(self.post(&place.project, note, "/body")?);
        }
        Ok(conversation(place.clone(), &issue, posts))
    }

    fn comment(&self, conversation: &Conversation, text: &str) -> Result<()> {
        let path = format!("{}/notes", thread_path(&conversation.place));
        self.client.send(Method::POST, &path, &json!({ "body": text })).map(drop)
    }

    fn edit(&self, conversation: &Conversation, id: &str, text: &str) -> Result<()> {
        let path = format!("{}/notes/{id}", thread_path(&conversation.place));
        self.client.send(Method::PUT, &path, &json!({ "body": text })).map(drop)
    }

    fn label(&self, conversation: &Conversation, labels: &[&str]) -> Result<()> {
        self.client
            .send(Method::PUT, &thread_path(&conversation.place), &json!({ "add_labels": labels.join(",") }))
            .map(drop)
    }

    fn threads(&self, project: &str, listing: Listing) -> Result<Vec<(Place, Timestamp)>> {
        let (query, most) = match listing {
            Listing::ChangedSince(time) => {
                (format!("order_by=updated_at&updated_after={time:.0}"), usize::MAX)
            }
            Listing::Newest(most) => ("order_by=created_at".into(), most),
        };
        let issues =
            self.client.list(&format!("{}/issues?{query}&sort=desc", project_path(project)), "", |it| {
                it.len() < most
            })?;
        issues
            .iter()
            .map(|it| Ok((Place::new(project, Sort::Issue, it.number("/iid")?), it.time("/updated_at"))))
            .collect()
    }

    fn own_comments(&self, _place: &Place, since: Timestamp) -> Result<Vec<Timestamp>> {
        // The day that `after` names is left out, in the server's own time zone.
        let path = format!(
            "events?action=commented&after={}",
            (since - SignedDuration::from_hours(48)).strftime("%F")
        );
        let events =
            self.client.list(&path, "", |it| it.last().is_some_and(|it| it.time("/created_at") > since))?;
        let is_marked =
            |it: &&Value| Post { text: it.text("/note/body").into(), ..Post::default() }.is_marked();
        Ok(events.iter().filter(is_marked).map(|it| it.time("/created_at")).collect())
    }

    fn requests_at(&self, commit: &Commit) -> Result<Vec<Place>> {
        let place = |number| Place::new(&commit.project, Sort::Request, number);
        if let Some(number) = commit.request {
            return Ok(vec![place(number)]);
        }
        let path =
            format!("{}/repository/commits/{}/merge_requests", project_path(&commit.project), commit.sha);
        let requests = self.client.list(&path, "", |it| it.len() < LONGEST_LIST)?;
        let is_it = |it: &&Value| it.text("/state") == "opened" && it.text("/sha") == commit.sha;
        requests.iter().filter(is_it).map(|it| it.number("/iid").map(place)).collect()
    }

    /// Those of the request's newest pipeline, which for a fork runs in the fork.
    fn failed_jobs(&self, request: &Place, _sha: &str) -> Result<Vec<File>> {
        let request_now = self.client.get(&thread_path(request))?;
        let Ok(pipeline) = request_now.number("/head_pipeline/id") else { return Ok(Vec::new()) };
        let is_own = request_now.id("/head_pipeline/project_id") == request_now.id("/project_id");
        let fork = request_now.number("/head_pipeline/project_id").ok().filter(|_| !is_own);
        let project = fork.map_or_else(|| project_path(&request.project), |id| format!("projects/{id}"));
        let path = format!("{project}/pipelines/{pipeline}/jobs?scope%5B%5D=failed");
        let jobs = self.client.list(&path, "", |it| it.len() < LONGEST_LIST)?;
        let log = |job: &Value| {
            let url = self.client.url(&format!("{project}/jobs/{}/trace", job.number("/id")?))?;
            Ok(File { name: job.text("/name").into(), url, chosen: Chosen::ByTheApi })
        };
        jobs.iter().filter(|it| !it.is("/allow_failure")).map(log).collect()
    }

    fn failed_commits(&self, project: &str, since: Timestamp) -> Result<Vec<(Commit, Timestamp)>> {
        let query = format!("{}/pipelines?status=failed&updated_after={since:.0}", project_path(project));
        let commit = |it: &Value| {
            let (sha, request) = (path(it.text("/sha"))?.into(), request_of(it.text("/ref")));
            Ok((Commit { project: project.into(), sha, request }, it.time("/updated_at")))
        };
        self.client.list(&query, "", |it| it.len() < LONGEST_LIST)?.iter().map(commit).collect()
    }
}
