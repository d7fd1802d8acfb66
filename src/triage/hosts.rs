//! The hosts that a log names at its ends, where jobs announce them and launchers blame them.

use std::io::{self, Read};
use std::sync::LazyLock;

use regex_automata::Input;
use regex_automata::meta::Regex;
use regex_automata::util::syntax;

const EDGE: usize = 8 << 10;
const MOST_HOSTS: usize = 16;

/// What stands before a host's name, and what must follow it. The first few blame that host.
const PLACES: [(&str, &str); 9] = [
    ("srun: error: ", ": task"),
    (r"(?:JOB|STEP) [\d.]+ ON ", " "),
    (r"  host +: ", ""),
    (
        r#"(?i:\b(?:host|node|machine|runner)[ _]?name|SLURMD_NODENAME|SLURM_(?:JOB_)?NODELIST)['"]? ?[:=] *['"]?"#,
        "",
    ),
    (
        r#"(?i:(?:running|started|starting|launched) on(?: (?:host|node))?:? |on (?:host|node):? |\b(?:host|node)['"]? ?[:=] *['"]?)"#,
        "",
    ),
    (r"\bLinux ", r" \d"),
    (r"\b[A-Z][a-z][a-z] +\d+ \d\d:\d\d:\d\d ", r" [\w.-]+\["),
    (r"@", r":[~/]"),
    (r"(?m:^| )", r":\d+:\d+ \[\d+\] NCCL"),
];
const BLAMING: usize = 3;
/// The place where other words stand too.
const LOOSE: usize = 4;
const NAME: &str = r"[A-Za-z][\w-]{0,62}(?:\.[A-Za-z][\w-]*)*";

/// A name that needs no label. `node0` alone is a NUMA node.
const SELF_EVIDENT: &str = r"(?m:^|[ \[(])((?:[a-z][\w-]*-)?node(?:-\d+|\d\d+))\b";

/// Every form holds one of these, which are quick to search for; the forms are tried on their lines alone.
static CLUES: LazyLock<Regex> = LazyLock::new(|| {
    build(&["[Hh]ost|HOST|[Nn]ode|NODE|[rne] name|g on |ed on | ON |srun: |Linux |] NCCL|]: |:~|@".into()])
});
static FORMS: LazyLock<Regex> = LazyLock::new(|| {
    let placed = PLACES.map(|(before, after)| format!("{before}({NAME}){after}"));
    build(&[&placed[..], &[SELF_EVIDENT.into()]].concat())
});

fn build(patterns: &[String]) -> Regex {
    let mut builder = Regex::builder();
    builder
        .syntax(syntax::Config::new().unicode(false).utf8(false))
        .configure(Regex::config().utf8_empty(false));
    builder.build_many(patterns).expect("the patterns are valid")
}

/// Passes a text on, and keeps its ends.
pub struct Tap<'a> {
    text: &'a mut dyn Read,
    head: Vec<u8>,
    tail: Vec<u8>,
}

impl Read for Tap<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.text.read(into)?;
        let (first, rest) = into[..count].split_at(count.min(EDGE - self.head.len()));
        self.head.extend_from_slice(first);
        self.tail.extend_from_slice(&rest[rest.len().saturating_sub(EDGE)..]);
        self.tail.drain(..self.tail.len().saturating_sub(EDGE));
        Ok(count)
    }
}

/// Words follow `running on` too, and devices. A host's name has a digit, a dash or a dot, unless a label says that it is one.
fn is_host(name: &str, form: usize) -> bool {
    let lower = name.to_ascii_lowercase();
    let is_stock = ["localhost", "none", "null", "true", "false", "cuda", "cpu", "gpu"].contains(&&*lower);
    !is_stock && (form != LOOSE || name.contains(|c: char| c.is_ascii_digit() || c == '-' || c == '.'))
}

impl<'a> Tap<'a> {
    pub fn new(text: &'a mut dyn Read) -> Self {
        Self { text, head: Vec::new(), tail: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.head.is_empty()
    }

    /// Without their domains, and a blamed one first.
    pub fn hosts(self) -> Vec<String> {
        let joint: &[u8] = if self.tail.len() < EDGE { b"" } else { b" \n" };
        let text = [&self.head[..], joint, &self.tail].concat();
        let (mut found, mut captures, mut at) = (Vec::<(bool, String)>::new(), FORMS.create_captures(), 0);
        while let Some(clue) = CLUES.find(Input::new(&text).range(at..)) {
            let start = memchr::memrchr(b'\n', &text[at..clue.start()]).map_or(at, |it| at + it + 1);
            at = memchr::memchr(b'\n', &text[clue.start()..]).map_or(text.len(), |it| clue.start() + it);
            FORMS.search_captures(&Input::new(&text).range(start..at), &mut captures);
            let Some((form, span)) = captures.pattern().map(|it| it.as_usize()).zip(captures.get_group(1))
            else {
                continue;
            };
            let name = String::from_utf8_lossy(&text[span.range()]);
            // A list of nodes, a call in source code, or a name that the end of the head cut through.
            let is_whole = !matches!(text.get(span.end), Some(b'[' | b'('))
                && (joint.is_empty() || span.end != self.head.len());
            if is_whole && is_host(&name, form) {
                found.push((form >= BLAMING, name.split('.').next().unwrap_or(&name).into()));
            }
        }
        found.sort_by_key(|(is_bystander, _)| *is_bystander);
        let mut hosts = Vec::new();
        for (_, host) in found {
            if hosts.len() < MOST_HOSTS && !hosts.contains(&host) {
                hosts.push(host);
            }
        }
        hosts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hosts(text: &str) -> Vec<String> {
        let mut bytes = text.as_bytes();
        let mut tap = Tap::new(&mut bytes);
        io::copy(&mut tap, &mut io::sink()).unwrap();
        tap.hosts()
    }

    #[test]
    fn each_way_to_name_a_host_is_read() {
        for line in [
            "Machine name: 'gpu-17'",
            "hostname: gpu-17.cluster.example",
            "SLURMD_NODENAME=gpu-17",
            "job 512 node=gpu-17 gpus=8",
            "Running on gpu-17 in /var/jenkins",
            "Linux gpu-17 5.15.0",
            "Mar  2 14:42:21 gpu-17 python[812]: step 1",
            "me@gpu-17:~$ ls",
            " 3: gpu-17:812:900 [2] NCCL INFO Bootstrap",
            "slurmstepd: error: *** JOB 512 ON gpu-17 CANCELLED",
        ] {
            assert_eq!(hosts(line), ["gpu-17"], "{line}");
        }
        assert_eq!(
            hosts(
                "Running on the GPU\nNODE = Connection traversing PCIe\nhost = socket.gethostname()\nSLURM_NODELIST=gpu-[1-4]"
            ),
            [""; 0]
        );
    }

    #[test]
    fn the_host_that_a_launcher_blames_comes_first() {
        let log =
            format!("hostname: head1\n{}srun: error: gpu-17: task 3: Killed\n", "step 1\n".repeat(9000));
        assert_eq!(hosts(&log), ["gpu-17", "head1"]);
    }
}
