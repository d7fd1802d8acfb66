//! Shell prompts, which divide a text into runs.

use logdoc_rules::fact::Key;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_till1, take_while1};
use nom::character::complete::{char, one_of, satisfy, space0};
use nom::combinator::{eof, opt, peek, value, verify};
use nom::multi::many_m_n;
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use super::{Format, docker_run};
use crate::extract::lines::Line;
use crate::extract::observation::{Command, Observation, Standing};
use crate::extract::reader::Reader;

pub const FORMAT: Format = Format::new(
    &["$ python", "# python", "> python", "$ torchrun", "$ nvidia-smi", "# nvidia-smi", "docker run "],
    read,
);

#[derive(Clone, Copy, Default)]
struct Prompt<'a> {
    host: Option<&'a str>,
    windows: bool,
}

fn prompt(text: &str) -> IResult<&str, Prompt<'_>> {
    // Every line of a traceback is asked.
    if memchr::memchr3(b'$', b'%', b'>', text.as_bytes()).is_none()
        && memchr::memchr2(b'#', "❯".as_bytes()[0], text.as_bytes()).is_none()
    {
        return nom::combinator::fail().parse(text);
    }
    let name = || take_while1(|c: char| c.is_ascii_alphanumeric() || "-_.".contains(c));
    let environment = many_m_n(0, 2, (char('('), take_till1(|c| c == ')' || c == ' '), tag(") ")));
    let host =
        || preceded((name(), char('@')), name()).map(|host| Prompt { host: Some(host), windows: false });
    let folder = || take_till(|c| "$#% ]".contains(c));
    let debian = terminated(host(), (one_of(": "), folder(), space0, one_of("$#%")));
    let red_hat = delimited(char('['), host(), (one_of(": "), folder(), char(']'), one_of("$#")));
    let drive = (
        opt(tag("PS ")),
        satisfy(|c| c.is_ascii_alphabetic()),
        tag(":\\"),
        take_till(|c| "<>\":".contains(c)),
        char('>'),
    );
    let bare = alt((
        tag("%>"),
        tag("$"),
        tag("%"),
        tag("❯"),
        terminated(verify(folder(), |it: &str| it.starts_with(['~', '/'])), char('$')),
    ));
    let unix = terminated(alt((debian, red_hat, value(Prompt::default(), bare))), peek(alt((tag(" "), eof))));
    delimited(environment, alt((unix, value(Prompt { host: None, windows: true }, drive))), space0)
        .parse(text)
}

pub fn is_prompt(text: &str) -> bool {
    prompt(text).is_ok()
}

/// What was typed, if `text` has a prompt.
pub fn command(text: &str) -> Option<&str> {
    prompt(text).ok().map(|(command, _)| command)
}

fn read(reader: &mut Reader, line: &Line) {
    let Ok((text, Prompt { host, windows })) = prompt(&line.text) else { return };
    // A batch file echoes this when the program before it has ended.
    if text == "pause" {
        return;
    }
    let starts = docker_run::parse(&docker_run::joined(reader, line)).map(|launch| launch.starts);
    let is_uv = text.starts_with("uv ");
    let text = reader.quote(line, text).text;
    reader.observations.push(Observation::Command(Command {
        place: reader.place(line),
        text,
        host: host.map(String::from),
        starts,
    }));
    reader.roots.clear();
    // What is typed is no event, though it may quote one.
    reader.matched.insert(line.span.start);
    if is_uv {
        reader.state(line, Key::Installer, "uv", Standing::Derived);
    }
    if windows {
        reader.state(line, Key::Os, "windows", Standing::Derived);
        if line.text.contains("PS ") {
            reader.state(line, Key::Shell, "powershell", Standing::Derived);
        }
    }
    // A Mac's shells print neither `user@host:` nor `[user@host folder]$`.
    let is_bracketed = ["]$", "]#"].iter().any(|end| line.text.contains(end));
    if host.is_some_and(|host| is_bracketed || line.text.contains(&format!("@{host}:"))) {
        reader.state(line, Key::Os, "linux", Standing::Mentioned);
    }
    // Docker names a container's host by the start of its id.
    if host.is_some_and(|host| host.len() == 12 && host.bytes().all(|byte| byte.is_ascii_hexdigit())) {
        reader.state(line, Key::Container, "yes", Standing::Derived);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prompts_of_each_shell() {
        for prompt in [
            "$ ",
            "% ",
            "(base) me@box:~/ml$ ",
            "root@3f2a:/# ",
            "[me@login1 jobs]$ ",
            "me@mac ml % ",
            "~/ml$ ",
            "(env) C:\\Users\\A B>",
            "PS D:\\ml> ",
        ] {
            assert_eq!(command(&format!("{prompt}python a.py")), Some("python a.py"), "{prompt}");
        }
    }

    #[test]
    fn red_hats_prompt_is_linuxs() {
        crate::extract::testing::check("[me@login1 jobs]$ ls", "os=linux");
    }

    #[test]
    fn other_lines_are_no_prompts() {
        for text in [
            "# A heading",
            "$HOME is unset",
            "me@example.org wrote: 5% done",
            "C:\\a.py in <module>",
            "100%|###| 3/3",
        ] {
            assert!(!is_prompt(text), "{text}");
        }
    }
}
