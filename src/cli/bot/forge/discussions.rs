//! GitHub's discussions, which only its GraphQL API reaches.

use jiff::Timestamp;
use serde_json::{Value, json};
use ureq::http::Method;

use super::fields::Fields;
use super::github::linked_files;
use super::{Conversation, LONGEST_LIST, LONGEST_THREAD, Listing, Place, Post, Sort, whole};
use crate::cli::bot::client::Client;
use crate::cli::bot::failure::{Failure, Result, Trouble};

const POST: &str = "id body createdAt viewerDidAuthor author { __typename login }";
const MORE: &str = "pageInfo { hasNextPage endCursor }";

fn call(client: &Client, query: &str, variables: Value) -> Result<Value> {
    // An Enterprise Server has it beside the REST API, and github.com within.
    let path = if client.addresses.api.path() == "/" { "graphql" } else { "../graphql" };
    let mut answer = client.send(Method::POST, path, &json!({ "query": query, "variables": variables }))?;
    let Some(error) = answer.items("/errors").first() else { return Ok(answer["data"].take()) };
    let trouble = match error.text("/type") {
        "RATE_LIMITED" | "RATE_LIMIT" => Trouble::Limited(None),
        "FORBIDDEN" | "INSUFFICIENT_SCOPES" => Trouble::Denied,
        "NOT_FOUND" | "UNPROCESSABLE" => Trouble::Lasting,
        _ => Trouble::Passing,
    };
    Err(Failure { trouble, message: format!("GraphQL: {}", error.text("/message")) })
}

/// Asks for `fields` of a repository. `more` declares the variables that they use.
fn of_repository(
    client: &Client,
    project: &str,
    more: &str,
    fields: &str,
    mut variables: Value,
) -> Result<Value> {
    let (owner, name) = project.split_once('/').unwrap_or_default();
    (variables["owner"], variables["name"]) = (owner.into(), name.into());
    let query = format!(
        "query($owner: String!, $name: String!{more}) {{ repository(owner: $owner, name: $name) {{ {fields} }} }}"
    );
    Ok(call(client, &query, variables)?.object("/repository")?.clone())
}

fn next_page(list: &Value) -> Option<Value> {
    list.is("/pageInfo/hasNextPage").then(|| list.text("/pageInfo/endCursor").into())
}

pub fn read(client: &Client, place: &Place) -> Result<Conversation> {
    let fields = format!(
        "discussion(number: $number) {{ {POST} url title closed locked labels(first: 100) {{ nodes {{ name }} }}
         comments(first: 50, after: $after) {{ {MORE} nodes {{ {POST} replies(first: 100) {{ nodes {{ {POST} }} }} }} }} }}"
    );
    let (mut after, mut replies) = (Value::Null, Vec::new());
    let discussion = loop {
        let variables = json!({ "number": place.number, "after": after });
        let repository =
            of_repository(client, &place.project, ", $number: Int!, $after: String", &fields, variables)?;
        let discussion = repository.object("/discussion")?;
        for comment in discussion.items("/comments/nodes") {
            replies.extend([comment].into_iter().chain(comment.items("/replies/nodes")).cloned());
        }
        match next_page(&discussion["comments"]).filter(|_| replies.len() <= LONGEST_THREAD) {
            Some(next) => after = next,
            None => break discussion.clone(),
        }
    };
    replies.sort_by_key(|it| it.time("/createdAt"));
    let post = |it: &Value| Post {
        id: it.id("/id"),
        author: format!("@{}", it.text("/author/login")),
        name: it.text("/author/login").into(),
        is_bot: it.text("/author/__typename") == "Bot",
        is_own: it.is("/viewerDidAuthor"),
        created: it.time("/createdAt"),
        text: it.text("/body").into(),
        attachments: linked_files(client, it.text("/body")),
        files: Vec::new(),
    };
    Ok(Conversation {
        place: place.clone(),
        handle: discussion["id"].clone(),
        url: discussion.text("/url").into(),
        title: discussion.text("/title").into(),
        is_open: !discussion.is("/closed") && !discussion.is("/locked"),
        off_limits: None,
        labels: discussion.names("/labels/nodes", "/name"),
        posts: [&discussion].into_iter().chain(&whole(replies)?).map(post).collect(),
    })
}

pub fn comment(client: &Client, conversation: &Conversation, text: &str) -> Result<()> {
    let query = "mutation($id: ID!, $body: String!) { addDiscussionComment(input: { discussionId: $id, body: $body }) { comment { id } } }";
    call(client, query, json!({ "id": conversation.handle, "body": text })).map(drop)
}

pub fn edit(client: &Client, id: &str, text: &str) -> Result<()> {
    let query = "mutation($id: ID!, $body: String!) { updateDiscussionComment(input: { commentId: $id, body: $body }) { comment { id } } }";
    call(client, query, json!({ "id": id, "body": text })).map(drop)
}

pub fn label(client: &Client, conversation: &Conversation, labels: &[&str]) -> Result<()> {
    let id = |label: &&str| {
        let (project, variables) = (&conversation.place.project, json!({ "label": label }));
        let repository =
            of_repository(client, project, ", $label: String!", "label(name: $label) { id }", variables)?;
        let found = repository
            .object("/label")
            .map_err(|_| Failure::lasting(format!("{project} has no label `{label}`")));
        Ok(found?.id("/id"))
    };
    let ids = labels.iter().map(id).collect::<Result<Vec<_>>>()?;
    let query = "mutation($id: ID!, $labels: [ID!]!) { addLabelsToLabelable(input: { labelableId: $id, labelIds: $labels }) { clientMutationId } }";
    call(client, query, json!({ "id": conversation.handle, "labels": ids })).map(drop)
}

pub fn viewer(client: &Client) -> Result<String> {
    Ok(call(client, "query { viewer { login } }", json!({}))?.text("/viewer/login").into())
}

/// The discussions that are last by `order`, with `fields`.
fn latest(client: &Client, project: &str, order: &str, fields: &str, after: Value) -> Result<Value> {
    let fields = format!(
        "discussions(first: 50, after: $after, orderBy: {{ field: {order}, direction: DESC }}) {{ {MORE} nodes {{ {fields} }} }}"
    );
    Ok(of_repository(client, project, ", $after: String", &fields, json!({ "after": after }))?["discussions"]
        .take())
}

pub fn threads(client: &Client, project: &str, listing: Listing) -> Result<Vec<(Place, Timestamp)>> {
    let (order, since, most) = match listing {
        Listing::ChangedSince(since) => ("UPDATED_AT", since, LONGEST_LIST),
        Listing::Newest(most) => ("CREATED_AT", Timestamp::MIN, most),
    };
    let (mut found, mut after) = (Vec::new(), Some(Value::Null));
    while let Some(cursor) = after.filter(|_| found.len() < most) {
        let page = match latest(client, project, order, "number updatedAt", cursor) {
            // The token is for issues alone.
            Err(Failure { trouble: Trouble::Denied, .. }) => break,
            page => page?,
        };
        after = next_page(&page);
        for it in page.items("/nodes") {
            if it.time("/updatedAt") < since {
                return Ok(found);
            }
            found.push((Place::new(project, Sort::Discussion, it.number("/number")?), it.time("/updatedAt")));
        }
    }
    Ok(found)
}

pub fn own_comments(client: &Client, project: &str) -> Result<Vec<Timestamp>> {
    let page = latest(
        client,
        project,
        "UPDATED_AT",
        "comments(last: 50) { nodes { createdAt viewerDidAuthor } }",
        Value::Null,
    )?;
    let comments = page.items("/nodes").iter().flat_map(|it| it.items("/comments/nodes"));
    Ok(comments.filter(|it| it.is("/viewerDidAuthor")).map(|it| it.time("/createdAt")).collect())
}
