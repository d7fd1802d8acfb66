//! A post without what its author did not say: other people's quoted words, and a template's hidden hints.
//! What goes leaves its line breaks, so that line numbers hold.

use std::collections::HashSet;

use super::comment::SIGNATURE;

/// A line without its quotation marks and spacing, by which it is recognised when quoted.
pub fn gist(line: &str) -> String {
    line.trim_start_matches(['>', ' ', '\t']).split_whitespace().collect()
}

/// `theirs` holds the gist of the lines that others wrote.
pub fn own_words(post: &str, author: &str, theirs: &HashSet<String>) -> String {
    let visible = without_comments(post);
    let mut lines: Vec<_> = visible.split('\n').collect();
    drop_named_quotes(&mut lines, author);
    // People set logs in block quotes too, so one goes only as far as it is known to be another's.
    let is_quoted = |line: &str| line.trim_start().starts_with('>');
    for block in lines.chunk_by_mut(|a, b| is_quoted(a) == is_quoted(b)).filter(|it| is_quoted(it[0])) {
        let is_the_bots = block.iter().any(|line| line.contains(SIGNATURE));
        let is_theirs = |line: &str| {
            let gist = gist(line);
            // A reply often quotes the one sentence that it answers.
            theirs.contains(&gist) || gist.len() >= 12 && theirs.iter().any(|it| it.contains(&gist))
        };
        block.iter_mut().filter(|line| is_the_bots || is_theirs(line)).for_each(|line| *line = "");
    }
    lines.join("\n")
}

/// Discourse's `[quote="name, post:2, topic:7"]`. One with no name is how people set a log apart.
fn drop_named_quotes(lines: &mut [&str], author: &str) {
    let mut open = Vec::new();
    for at in 0..lines.len() {
        let line = lines[at].trim();
        if let Some(rest) = line.strip_prefix("[quote") {
            let mut fields = rest.trim_start_matches(['=', '"']).split([',', '"', ']']).map(str::trim);
            let shown = fields.next().unwrap_or("");
            let name = fields.find_map(|it| it.strip_prefix("username:")).unwrap_or(shown);
            open.push((at, !name.is_empty() && !name.eq_ignore_ascii_case(author)));
        }
        if let Some((start, true)) = line.ends_with("[/quote]").then(|| open.pop()).flatten() {
            lines[start..=at].fill("");
        }
    }
}

/// An unclosed comment stays: it is more likely a stray mark than a hint.
fn without_comments(post: &str) -> String {
    let (mut visible, mut rest) = (String::new(), post);
    while let Some((before, (hidden, after))) =
        rest.split_once("<!--").and_then(|(before, it)| Some((before, it.split_once("-->")?)))
    {
        visible.push_str(before);
        visible.extend(hidden.chars().filter(|c| *c == '\n'));
        rest = after;
    }
    visible + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(post: &str, theirs: &str, expected: &str) {
        assert_eq!(own_words(post, "ana", &theirs.lines().map(gist).collect()), expected);
    }

    #[test]
    fn a_templates_hints_go_and_their_lines_stay() {
        check("GPU: <!-- e.g.\nRTX 3090 --> A100\n<!-- open", "", "GPU: \n A100\n<!-- open");
    }

    #[test]
    fn a_block_quote_goes_only_where_another_wrote_it() {
        check("> Mine is a K80\n> my log\nok", "Mine  is a K80", "\n> my log\nok");
        check("> it works on my A100\nNot here", "Odd: it works on my A100, though.", "\nNot here");
        check(&format!("> an old version\n> {SIGNATURE}\n\n> my log"), "", "\n\n\n> my log");
    }

    #[test]
    fn a_named_quote_goes_unless_it_is_the_authors() {
        check("[quote=\"bo, post:2, topic:7\"]\nK80\n[/quote]\nok", "", "\n\n\nok");
        for kept in ["[quote]\nlog\n[/quote]", "[quote=\"Ana B, post:1, username:ana\"]\nlog\n[/quote]"] {
            check(kept, "", kept);
        }
    }
}
