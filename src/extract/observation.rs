//! What extraction finds: facts, events and commands, each with the line that it stands on.

use logdoc_rules::fact::Key;
use logdoc_rules::value::Value;

use super::frame::Frame;
use super::job::{Echo, Progress, RankNote, TestMark};
use super::likeness::likeness;
use super::stamp::Stamp;

/// What the command that logdoc suggests prints for a variable with no value.
pub const UNSET: &str = "unset";

/// Where a line is. Places order as the input does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub file: usize,
    /// The offset of the line's start. Carriage returns can put several at one line number.
    pub offset: u64,
    pub line: u64,
}

/// Text from the log, for evidence.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Quote {
    pub place: Place,
    pub text: String,
    pub time: Option<Stamp>,
    /// The rank that printed it.
    pub rank: Option<u32>,
}

/// How a fact is known, from most to least reliable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// The user gave it on the command line. It stands on no line of the log.
    Assumed,
    /// A tool printed it.
    Stated,
    /// It follows a label, in a banner or an issue form.
    Labelled,
    /// It follows from a path, tag or file name.
    Derived,
    /// Prose mentions it, perhaps of another machine.
    Mentioned,
}

/// How far from its line a fact still holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Within the output of one command.
    Run,
    /// As far as `Site`, but not for earlier commands.
    Onward,
    /// Within the host, or within one container.
    Site,
    /// Everywhere.
    Machine,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fact {
    pub key: Key,
    /// The distribution, for a package's version; otherwise empty.
    pub name: String,
    pub value: Value,
    pub standing: Standing,
    pub reach: Reach,
    pub quote: Quote,
}

impl Fact {
    pub fn new(key: Key, value: Value, standing: Standing, quote: Quote) -> Self {
        let reach = match key {
            Key::Loaded | Key::Missing => Reach::Run,
            Key::Gpu | Key::Capability | Key::Driver | Key::KernelModule | Key::DriverCuda | Key::Smi => {
                Reach::Machine
            }
            Key::ComputeMode | Key::MemoryUsed | Key::MemoryTotal | Key::GpuProcesses => Reach::Machine,
            Key::GpuCount | Key::Os | Key::OtherVendor => Reach::Machine,
            _ => Reach::Site,
        };
        Self { key, name: String::new(), value, standing, reach, quote }
    }
}

/// How a line holds a signature's wording.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    Outright,
    /// In a record that the program logged and went on from.
    Noted,
    /// Only nearly.
    Resembled,
}

/// A signature that matched a line.
#[derive(Clone, Debug)]
pub struct Match {
    pub signature: usize,
    pub captures: Vec<(String, Value)>,
    pub manner: Manner,
    pub quote: Quote,
}

impl Match {
    pub fn capture(&self, name: &str) -> Option<&Value> {
        self.captures.iter().find(|(captured, _)| captured == name).map(|(_, value)| value)
    }
}

/// How an exception relates to the one printed before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Link {
    #[default]
    First,
    /// It was raised from that one.
    Caused,
    /// It was raised while that one was being handled.
    During,
}

/// A Python or C++ exception, or a fatal log record.
#[derive(Clone, Debug, Default)]
pub struct Exception {
    /// Its type; empty where the text does not give it.
    pub kind: String,
    pub link: Link,
    /// Outermost first.
    pub frames: Vec<Frame>,
    /// Its whole message, on one line.
    pub message: String,
    /// Whether a header or frames came with it. A lone line may be a title or a quotation.
    pub has_stack: bool,
    /// Whether the text ends before its last line.
    pub is_cut: bool,
    /// Whether Python printed it and went on, as it does for a destructor's.
    pub is_ignored: bool,
    /// Whether it is only a line with a troubling word in it.
    pub is_doubt: bool,
    pub matches: Vec<Match>,
    pub quote: Quote,
}

/// Something that happened.
#[derive(Clone, Debug)]
pub enum Event {
    /// Signatures matched a line that belongs to no exception. The module is the one that logged it.
    Line { matches: Vec<Match>, module: Option<&'static str> },
    /// A chain of exceptions, in the order printed.
    Raised(Vec<Exception>),
}

impl Event {
    pub fn exceptions(&self) -> &[Exception] {
        if let Self::Raised(chain) = self { chain } else { &[] }
    }

    pub fn matches(&self) -> impl Iterator<Item = &Match> {
        let own = if let Self::Line { matches, .. } = self { &matches[..] } else { &[] };
        own.iter().chain(self.exceptions().iter().flat_map(|exception| &exception.matches))
    }

    /// The exception in whose message `found` matched.
    pub fn raiser_of(&self, found: &Match) -> Option<&Exception> {
        self.exceptions().iter().find(|it| it.matches.iter().any(|own| std::ptr::eq(own, found)))
    }

    /// The modules involved, outermost first. An exception's type counts as its innermost.
    pub fn modules(&self) -> impl DoubleEndedIterator<Item = &str> {
        let own = if let Self::Line { module, .. } = self { *module } else { None };
        let raised = self.exceptions().iter().rev().flat_map(|exception| {
            exception
                .frames
                .iter()
                .filter_map(Frame::module)
                .chain(exception.kind.rsplit_once('.').map(|(module, _)| module))
        });
        own.into_iter().chain(raised)
    }

    /// Its first line.
    pub fn quote(&self) -> Option<&Quote> {
        self.exceptions().first().map(|it| &it.quote).or_else(|| Some(&self.matches().next()?.quote))
    }

    pub fn place(&self) -> Place {
        self.quote().map(|quote| quote.place).unwrap_or_default()
    }

    /// What is kept of it where it is dropped, if it names a rank.
    pub fn echo(&self) -> Option<Echo> {
        let rank = self.quote()?.rank?;
        Some(Echo { rank, signatures: self.matches().map(|it| it.signature).collect(), key: self.key() })
    }

    /// The same for repeats of one error. An assertion's text says little, so its place counts too.
    pub fn key(&self) -> u64 {
        let last = self.exceptions().last();
        let asserted = last.filter(|it| it.kind == "AssertionError").and_then(|it| it.frames.last());
        let place = asserted.map_or(0, |it| likeness(&it.file).wrapping_add(it.line.unwrap_or(0)));
        last.map(|it| &it.quote).or(self.quote()).map_or(0, |it| likeness(&it.text)) ^ place
    }
}

/// A shell prompt, with what was typed at it.
#[derive(Clone, Debug, Default)]
pub struct Command {
    pub place: Place,
    pub text: String,
    /// The host in the prompt, where it has one.
    pub host: Option<String>,
    pub starts: Option<Container>,
}

/// What a command started in a container.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    /// One program.
    Job,
    /// A shell, at which later commands are typed.
    Shell,
}

#[derive(Clone, Debug)]
pub enum Observation {
    Fact(Fact),
    Event(Event),
    Command(Command),
    /// A line that reads like trouble, and that nothing recognised.
    Doubt(Quote),
    Progress(Progress),
    Rank(Place, RankNote),
    Echo(Place, Echo),
    Test(Place, TestMark),
}

impl Observation {
    pub fn event(&self) -> Option<&Event> {
        if let Self::Event(event) = self { Some(event) } else { None }
    }

    pub fn place(&self) -> Place {
        match self {
            Self::Fact(fact) => fact.quote.place,
            Self::Event(event) => event.place(),
            Self::Command(command) => command.place,
            Self::Rank(place, _) | Self::Echo(place, _) | Self::Test(place, _) => *place,
            Self::Doubt(quote) | Self::Progress(Progress { quote, .. }) => quote.place,
        }
    }

    /// Adds every place in it to `places`, so that they can be given their line numbers.
    pub fn collect_places<'a>(&'a mut self, places: &mut Vec<&'a mut Place>) {
        match self {
            Self::Fact(fact) => places.push(&mut fact.quote.place),
            Self::Doubt(quote) | Self::Progress(Progress { quote, .. }) => places.push(&mut quote.place),
            Self::Command(command) => places.push(&mut command.place),
            Self::Rank(place, _) | Self::Test(place, _) => places.push(place),
            Self::Echo(..) => {}
            Self::Event(Event::Line { matches, .. }) => {
                places.extend(matches.iter_mut().map(|it| &mut it.quote.place))
            }
            Self::Event(Event::Raised(chain)) => {
                for exception in chain {
                    places.push(&mut exception.quote.place);
                    places.extend(exception.matches.iter_mut().map(|it| &mut it.quote.place));
                }
            }
        }
    }
}
