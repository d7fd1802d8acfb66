//! Discourse, where a thread is a topic, a project a category, and a label a tag.

use jiff::Timestamp;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use ureq::http::Method;

use super::event::{Event, OTHER_EVENT, Parsed};
use super::fields::Fields;
use super::links::{is_made_of, on_site};
use super::{Conversation, Forge, LONGEST_LIST, Listing, Place, Post, Sort, Target, whole};
use crate::cli::bot::client::{Chosen, Client, File};
use crate::cli::bot::failure::Result;

/// Stands for every category.
pub const ALL: &str = "all";
const PRIVATE: &str = "private_message";
const POSTS_A_CALL: usize = 20;

pub struct Discourse {
    client: Client,
    user: String,
}

pub fn event(name: &str, payload: &Value) -> Result<Parsed> {
    let (it, number, archetype) = match name {
        "post_created" | "post_edited" | "post_destroyed" => {
            (payload.object("/post")?, "/topic_id", "/topic_archetype")
        }
        "topic_created" | "topic_edited" => (payload.object("/topic")?, "/id", "/archetype"),
        _ => return Ok(OTHER_EVENT),
    };
    let is_post = name.starts_with("post");
    if it.text(archetype) == PRIVATE {
        return Ok(Err("it is a private message"));
    } else if is_post && !is_regular(it) {
        return Ok(Err("it is a whisper or a moderator's notice"));
    }
    let place = Place::new(&it.id("/category_id"), Sort::Topic, it.number(number).unwrap_or_default());
    if !is_post || name == "post_destroyed" || it.number("/post_number").is_ok_and(|it| it > 1) {
        return Ok(Ok(Event { target: Target::Thread(place), seen: None, post: is_post.then(|| post(it)) }));
    }
    let topic = json!({ "title": it.text("/topic_title"), "tags": it.items("/topic_tags") });
    Event::of_thread(conversation(place, &topic, String::new(), vec![post(it)]), None, false)
}

fn is_regular(post: &Value) -> bool {
    post.number("/post_type").unwrap_or(1) == 1
}

fn post(it: &Value) -> Post {
    Post {
        id: it.id("/id"),
        author: it.text("/username").into(),
        name: it.text("/username").into(),
        // The system's own accounts have numbers below 1.
        is_bot: it["user_id"].as_i64().is_some_and(|id| id < 1)
            || ["system", "discobot"].contains(&it.text("/username")),
        created: it.time("/created_at"),
        text: it.text("/raw").into(),
        ..Post::default()
    }
}

fn conversation(place: Place, topic: &Value, url: String, posts: Vec<Post>) -> Conversation {
    Conversation {
        place,
        handle: topic["tags"].clone(),
        url,
        title: topic.text("/title").into(),
        is_open: !topic.is("/closed") && !topic.is("/archived") && !topic.has("/deleted_at"),
        off_limits: (topic.text("/archetype") == PRIVATE).then_some("it is a private message"),
        labels: topic.names("/tags", "/name"),
        posts,
    }
}

/// Discourse refuses a post that repeats its author's recent one, and two topics can have the same answer.
fn stamp(place: &Place) -> String {
    format!("\n<!-- {place} -->")
}

impl Discourse {
    pub fn new(client: Client, user: String) -> Self {
        Self { client, user }
    }

    fn full_post(&self, place: &Place, it: &Value) -> Post {
        let mut post = post(it);
        post.is_own = post.name.eq_ignore_ascii_case(&self.user);
        post.text = post.text.trim_end().trim_end_matches(&stamp(place)).into();
        let files = on_site(&post.text, &self.client.addresses).into_iter().filter_map(|link| {
            let ["uploads", "short-url", name] = link.segments()[..] else { return None };
            let url = self.client.url(&link.path.join("/")).ok()?;
            let shown = link.text.split('|').next().filter(|it| !it.is_empty()).unwrap_or(name);
            is_made_of(name, |c| c.is_ascii_alphanumeric() || c == '.').then(|| File {
                name: shown.into(),
                url,
                chosen: Chosen::WithinTheProject,
            })
        });
        post.attachments = files.collect();
        post
    }

    /// Posts come newest first, and an edit does not move one up.
    fn posted_in(&self, category: &str, since: Timestamp) -> Result<Vec<(Place, Timestamp)>> {
        let (mut found, mut path) = (Vec::new(), "posts.json".to_string());
        loop {
            let page = self.client.get(&path)?;
            let changed = |it: &Value| it.time("/updated_at").max(it.time("/created_at"));
            for it in page.items("/latest_posts").iter().filter(|it| changed(it) >= since) {
                let place = Place::new(&it.id("/category_id"), Sort::Topic, it.number("/topic_id")?);
                found.extend((category == ALL || category == place.project).then(|| (place, changed(it))));
            }
            let oldest = page.items("/latest_posts").last().filter(|it| it.time("/created_at") >= since);
            match oldest.map(|it| format!("posts.json?before={}", it.id("/id"))) {
                Some(next) if next != path => path = next,
                _ => return Ok(found),
            }
        }
    }

    fn newest(&self, category: &str, most: usize) -> Result<Vec<(Place, Timestamp)>> {
        let filter = if category == ALL { String::new() } else { format!("&category={category}") };
        let mut topics: Vec<Value> = Vec::new();
        for page in 0.. {
            let (list, before) =
                (self.client.get(&format!("latest.json?order=created{filter}&page={page}"))?, topics.len());
            for topic in list.items("/topic_list/topics") {
                if !topics.iter().any(|it| it["id"] == topic["id"]) {
                    topics.push(topic.clone());
                }
            }
            if topics.len() == before || topics.len() >= most {
                break;
            }
        }
        // Pinned topics come first.
        topics.sort_by_key(|it| std::cmp::Reverse((it.time("/created_at"), it.number("/id").ok())));
        let placed = |it: &Value| {
            Ok((Place::new(&it.id("/category_id"), Sort::Topic, it.number("/id")?), it.time("/bumped_at")))
        };
        topics.iter().map(placed).collect()
    }
}

impl Forge for Discourse {
    fn client(&self) -> &Client {
        &self.client
    }

    fn read(&self, place: &Place) -> Result<Conversation> {
        let number = place.number;
        let topic = self.client.get(&format!("t/{number}.json?include_raw=true"))?;
        let mut posts = topic.items("/post_stream/posts").to_vec();
        let mut rest = whole(topic.items("/post_stream/stream").to_vec())?;
        rest.retain(|id| !posts.iter().any(|it| it["id"] == *id));
        for ids in rest.chunks(POSTS_A_CALL) {
            let ids: String = ids.iter().map(|it| format!("&post_ids%5B%5D={}", it.id(""))).collect();
            let more = self.client.get(&format!("t/{number}/posts.json?include_raw=true{ids}"))?;
            posts.extend_from_slice(more.items("/post_stream/posts"));
        }
        posts.sort_by_key(|it| it.number("/post_number").ok());
        // A staff key sees what was hidden or deleted. The bot's own hidden comment still counts as its one.
        let is_shown = |it: &&Value| {
            let is_own = it.text("/username").eq_ignore_ascii_case(&self.user);
            is_regular(it)
                && !it.has("/deleted_at")
                && !it.is("/user_deleted")
                && (is_own || !it.is("/hidden"))
        };
        let url = self.client.url(&format!("t/{}/{number}", topic.text("/slug")))?;
        let shown = posts.iter().filter(is_shown).map(|it| self.full_post(place, it)).collect();
        let mut conversation = conversation(place.clone(), &topic, url.into(), shown);
        if !posts.first().is_some_and(|it| is_shown(&it)) {
            conversation.off_limits = Some("its first post is hidden");
        }
        Ok(conversation)
    }

    fn comment(&self, conversation: &Conversation, text: &str) -> Result<()> {
        let place = &conversation.place;
        let post = json!({ "topic_id": place.number, "raw": format!("{text}{}", stamp(place)) });
        self.client.send(Method::POST, "posts.json", &post).map(drop)
    }

    fn edit(&self, conversation: &Conversation, id: &str, text: &str) -> Result<()> {
        let post = json!({ "post": { "raw": format!("{text}{}", stamp(&conversation.place)) } });
        self.client.send(Method::PUT, &format!("posts/{id}.json"), &post).map(drop)
    }

    /// The call replaces every tag. Newer releases give and take them as objects.
    fn label(&self, conversation: &Conversation, labels: &[&str]) -> Result<()> {
        let mut tags = conversation.handle.items("").to_vec();
        let as_objects = tags.first().is_some_and(Value::is_object);
        tags.extend(labels.iter().map(|name| if as_objects { json!({ "name": name }) } else { json!(name) }));
        self.client
            .send(Method::PUT, &format!("t/-/{}.json", conversation.place.number), &json!({ "tags": tags }))
            .map(drop)
    }

    fn threads(&self, project: &str, listing: Listing) -> Result<Vec<(Place, Timestamp)>> {
        match listing {
            Listing::ChangedSince(since) => self.posted_in(project, since),
            Listing::Newest(most) => self.newest(project, most),
        }
    }

    fn own_comments(&self, _place: &Place, since: Timestamp) -> Result<Vec<Timestamp>> {
        let (user, mut times) = (utf8_percent_encode(&self.user, NON_ALPHANUMERIC), Vec::new());
        loop {
            // Action 5 is a reply.
            let page = self
                .client
                .get(&format!("user_actions.json?username={user}&filter=5&offset={}", times.len()))?;
            times.extend(page.items("/user_actions").iter().map(|it| it.time("/created_at")));
            if page.items("/user_actions").is_empty()
                || times.last() < Some(&since)
                || times.len() > LONGEST_LIST
            {
                return Ok(times);
            }
        }
    }
}
