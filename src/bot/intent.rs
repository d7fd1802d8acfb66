//! Tells a report of a failure from a thread that only talks about an error.

/// How issue templates tag a title.
const TAGS: [&str; 12] = [
    "feature",
    "feat",
    "fea",
    "enhancement",
    "rfc",
    "proposal",
    "roadmap",
    "tracking",
    "doc",
    "docs",
    "documentation",
    "refactor",
];
/// A title that starts so asks for a change to the project.
const DEMANDS: [&str; 11] = [
    "add",
    "allow",
    "catch",
    "clarify",
    "consider",
    "document",
    "handle",
    "implement",
    "improve",
    "provide",
    "raise",
];
/// With these a person speaks of what might be. A program says what is.
const MUSINGS: [&str; 9] =
    ["should", "would", "could", "can", "propose", "wonder", "users", "think", "rather"];
/// With these a person tells what happened to them.
const TESTIMONY: [&str; 12] = [
    "get",
    "got",
    "getting",
    "hit",
    "met",
    "encountered",
    "received",
    "throws",
    "fails",
    "failed",
    "crashes",
    "crashed",
];
/// With these a program tells its user what to do.
const ADVICE: [&str; 3] = ["you", "your", "please"];

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric() && !"_'".contains(c))
        .filter(|it| !it.is_empty())
        .map(str::to_lowercase)
}

pub fn is_a_proposal(title: &str) -> bool {
    let title = title.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '[');
    let tag =
        title.strip_prefix('[').map_or(title.split_once(':'), |it| it.split_once(']')).map_or("", |it| it.0);
    let tag: Vec<_> = words(tag).filter(|it| !["request", "new", "issue"].contains(&it.as_str())).collect();
    matches!(&tag[..], [word] if TAGS.contains(&word.as_str())) || is_a_demand(title)
}

fn is_a_demand(title: &str) -> bool {
    let Some((first, rest)) = title.split_once(' ') else { return false };
    // People name a report after a traceback's last statement: `raise RuntimeError(...)`.
    let is_code = first == "raise" || rest.split(' ').next().is_some_and(|it| it.contains('('));
    DEMANDS.contains(&first.to_lowercase().as_str())
        && !is_code
        && !words(rest).any(|it| TESTIMONY.contains(&it.as_str()))
}

/// Whether line `number` of a post is a person's sentence that names an error and does not show one.
pub fn is_talk(post: &str, number: u64) -> bool {
    let post = post.to_lowercase().replace("could not", "").replace("can not", "");
    let lines: Vec<_> = post.lines().collect();
    let Some((before, from @ [line, ..])) = lines.split_at_checked(number.saturating_sub(1) as usize) else {
        return false;
    };
    let is_fence = |it: &&&str| ["```", "~~~"].iter().any(|fence| it.trim_start().starts_with(fence));
    let is_filled = |it: &&&str| !it.trim().is_empty();
    let mut paragraph = before.iter().rev().take_while(is_filled).chain(from.iter().take_while(is_filled));
    let has = |list: &[&str]| words(line).any(|it| list.contains(&it.as_str()));
    before.iter().filter(is_fence).count() % 2 == 0
        && !paragraph.any(|it| is_output(it))
        && has(&MUSINGS)
        && !has(&TESTIMONY)
        && !has(&ADVICE)
}

fn is_output(line: &str) -> bool {
    line.starts_with("$ ")
        || ["error:", "exception:", "failed:", "warning:"].iter().any(|it| line.contains(it))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_can_ask_for_a_change() {
        for title in
            ["[Feature Request] A flag", "🚀 feat: a flag", "[DOC] Memory", "Improve the message on OOM"]
        {
            assert!(is_a_proposal(title), "{title}");
        }
        for title in [
            "[Bug] feature maps crash",
            "Feature extraction: CUDA error",
            "add() fails",
            "Docker: no GPU",
            "raise OSError",
            "Raise RuntimeError(\"no GPU\")",
            "Document loader crashes",
        ] {
            assert!(!is_a_proposal(title), "{title}");
        }
    }

    #[test]
    fn talk_of_an_error_is_no_error() {
        assert!(is_talk("Hello.\nWe should retry after CUDA out of memory.", 2));
        for post in [
            "```\nThe driver should be updated\n```",
            "Hello.\nWe get RuntimeError: CUDA out of memory",
            "Hello.\nI get CUDA out of memory at step 3, what can I do?",
            "error: no solution\n  cause: so we can conclude that it is unsatisfiable",
            "Hello.\nThe driver is too old, and you should update it.",
            "Hello.\nCould not load library libcudnn.so.8",
        ] {
            assert!(!is_talk(post, 2), "{post}");
        }
    }
}
