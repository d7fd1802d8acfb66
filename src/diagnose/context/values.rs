//! The values that conditions and templates name.

use std::borrow::Cow;

use logdoc_rules::condition::VERSION_OF;
use logdoc_rules::database::Architecture;
use logdoc_rules::fact::{Derived, Key, State};
use logdoc_rules::value::Value;

use super::{Context, stack};
use crate::compat::{Gpu, Known};
use crate::diagnose::setup::certainty;
use crate::extract::observation::UNSET;
use crate::extract::observation::{Fact, Match};
use crate::instructions::{interpreter, pip};
use crate::knowledge::normal_name;

type Found<'a> = Known<'a, Cow<'a, Value>>;

fn stated(fact: &Fact) -> Found<'_> {
    Known { value: Cow::Borrowed(&fact.value), quote: Some(&fact.quote), certainty: certainty(fact) }
}

fn captured<'a>(found: &'a Match, name: &str) -> Option<Found<'a>> {
    Some(Known { value: Cow::Borrowed(found.capture(name)?), quote: Some(&found.quote), certainty: 1.0 })
}

impl<'a> Context<'a> {
    /// The GPU that advice is about: the one that a broken finding cites, else the first.
    fn gpu(&self) -> Option<&Known<'a, Gpu>> {
        let broken =
            || self.findings().iter().filter(|it| it.state == State::Broken).flat_map(|it| &it.citations);
        let is_cited = |gpu: &&Known<Gpu>| {
            self.setup.gpus.len() > 1 && broken().any(|(quote, _)| gpu.quote == Some(*quote))
        };
        self.setup.gpus.iter().find(is_cited).or(self.setup.gpus.first())
    }

    fn architecture(&self) -> Option<&'a Architecture> {
        let [capability] = self.gpu()?.value.capabilities[..] else { return None };
        self.knowledge.database().architecture(capability)
    }

    pub(super) fn own_matches(&self) -> impl Iterator<Item = &'a Match> {
        self.focus.get().into_iter().chain(self.events.iter().flat_map(|seen| seen.item.matches()))
    }

    /// A capture of the incident's own lines, or else a fact, a derived value, a table's cell or a figure.
    pub fn value(&self, name: &str) -> Option<Found<'a>> {
        if let Some(distribution) = name.strip_prefix(VERSION_OF) {
            return self.version_of(distribution);
        }
        match (Key::named(name), Derived::named(name)) {
            (Some(Key::Gpu), _) => {
                self.gpu().and_then(|gpu| Some(gpu.with(Cow::Owned(Value::Text(gpu.value.name.clone()?)))))
            }
            (Some(Key::Capability), _) => self
                .gpu()
                .zip(self.architecture())
                .map(|(gpu, it)| gpu.with(Cow::Owned(Value::Capability(it.capability)))),
            (Some(Key::PackageVersion), _) => self
                .case()
                .installed()?
                .version
                .as_ref()
                .map(|it| it.with(Cow::Owned(Value::Version(it.value.clone())))),
            (Some(key), _) => self.own_capture(name).or_else(|| self.scope.get(key).map(stated)),
            (_, Some(derived)) => self.derived(derived).map(|it| it.with(Cow::Owned(it.value.clone()))),
            _ => self.declared(name, self.knowledge.rules().figures.len()),
        }
    }

    fn own_capture(&self, name: &str) -> Option<Found<'a>> {
        self.own_matches().find_map(|found| captured(found, name))
    }

    /// A value that the patterns declare. Only the first `figures` figures count, which ends every cycle.
    fn declared(&self, name: &str, figures: usize) -> Option<Found<'a>> {
        let rules = &self.knowledge.rules();
        let is_built_in = |name: &str| Key::named(name).is_some() || Derived::named(name).is_some();
        let nearby = |name: &str| self.neighbours.iter().find_map(|found| captured(found, name));
        // A cell is ours and stands on no line, so it may go into a command as it is.
        let looked_up = || {
            let part = |name: &str| match is_built_in(name) {
                true => self.value(name).filter(|_| name != Derived::DistributionVersion.as_str()),
                false => self.own_capture(name).or_else(|| nearby(name)),
            };
            let mut tables = self.knowledge.tables_with(name);
            tables.find_map(|table| {
                table.get(&table.key.fill(|name| Some(part(name)?.value.to_string()))?, name)
            })
        };
        let worked_out = || {
            let mut rows = rules.figures[..figures].iter().enumerate().filter(|(_, row)| row.name == name);
            rows.find_map(|(index, row)| {
                let term = |name: &str| {
                    if is_built_in(name) { self.value(name) } else { self.declared(name, index) }
                };
                let value = row.work_out(|name| Some(term(name)?.value.into_owned()))?;
                Some(term(row.add.first()?)?.with(Cow::Owned(value)))
            })
        };
        self.own_capture(name)
            .or_else(|| looked_up().map(|value| Known::given(Cow::Owned(value))))
            .or_else(|| nearby(name))
            .or_else(worked_out)
    }

    fn version_of(&self, distribution: &str) -> Option<Found<'a>> {
        let name = normal_name(distribution);
        let installs = |fact: &&Fact| {
            fact.name == name || self.knowledge.package_of(&fact.name).is_some_and(|it| it.name == name)
        };
        self.scope.packages().into_iter().find(installs).map(stated)
    }

    fn derived(&self, name: Derived) -> Option<Known<'a, Value>> {
        let case = self.case();
        let package = case.installed().map(|it| it.package);
        let text = |text: String| Some(Known::given(Value::Text(text)));
        // Text from the log stands on a line, which keeps it out of commands unless it is plain.
        let of_log = |text| {
            Some(Known {
                value: Value::Text(text),
                quote: Some(self.events.first()?.item.quote()?),
                certainty: 1.0,
            })
        };
        let of_gpu = |value| Some(self.gpu()?.with(value));
        let one_liner =
            |code: &Option<String>| text(format!("{} -c \"{}\"", interpreter(&self.setup), code.as_ref()?));
        let toolkit = || self.knowledge.database().toolkit(case.cuda()?.value);
        let visible = || self.value(Key::VisibleDevices.as_str()).filter(|it| it.value.text() != Some(UNSET));
        // CUDA reads the list up to its first invalid entry.
        let devices = |list: &Value| {
            list.to_string()
                .split(',')
                .map(|it| it.trim().to_string())
                .take_while(|it| it.starts_with(|c: char| c.is_ascii_digit() || "GM".contains(c)))
                .collect::<Vec<_>>()
        };
        match name {
            Derived::Package => text(package?.title.clone()),
            Derived::Variant => text(self.variant.get()?.into()),
            Derived::Interpreter => text(interpreter(&self.setup)),
            Derived::Pip => text(pip(&self.setup, self.scope.text(Key::Installer))),
            Derived::DistributionVersion => {
                let version = self.version_of(self.value("distribution")?.value.text()?)?;
                Some(version.with(version.value.clone().into_owned()))
            }
            Derived::Raised
            | Derived::Message
            | Derived::Owner
            | Derived::Caller
            | Derived::Importer
            | Derived::Statement
            | Derived::UserFile
            | Derived::UserLine
            | Derived::UserFunction => {
                let exception = self.exception.get()?;
                Some(Known {
                    value: stack::value(exception, name)?,
                    quote: Some(&exception.quote),
                    certainty: 1.0,
                })
            }
            Derived::Culprit => of_log(self.culprit.as_ref()?.0.describe()),
            Derived::Silence => text(self.account.silence()?),
            Derived::LastCheckpoint => of_log(self.account.last_checkpoint.as_ref()?.path.clone()),
            Derived::Verify => one_liner(&package?.verify),
            Derived::ListArchitectures => one_liner(&package?.list_architectures),
            Derived::Sm => of_gpu(Value::Number(self.architecture()?.capability.sm().parse().ok()?)),
            Derived::FirstCuda => of_gpu(Value::Version(self.architecture()?.first_toolkit?.into())),
            Derived::LastCuda => of_gpu(Value::Version(self.architecture()?.last_toolkit?.into())),
            Derived::BuildCuda => case.cuda().map(|it| it.with(Value::Version(it.value.into()))),
            Derived::MaxCuda => {
                Some(Known::given(Value::Version(case.toolkits_by_driver()?.0.last()?.version.into())))
            }
            Derived::NextDriver => Some(Known::given(Value::Version(
                case.driver_in(&case.toolkits_by_driver()?.1.first()?.min_driver)?.0.clone(),
            ))),
            Derived::ForwardCompatible => {
                let driver = self.setup.driver.as_ref().filter(|it| {
                    toolkit().is_some_and(|row| row.forward_compatible.contains(&it.value.branch()))
                })?;
                let products = self.knowledge.gpus().resolve(self.gpu()?.value.name.as_ref()?);
                let is_data_centre = products.first().is_some_and(|it| it.is_data_centre());
                is_data_centre.then(|| driver.with(Value::Text("yes".into())))
            }
            Derived::MemoryPercent => {
                let (used, total) =
                    (self.value(Key::MemoryUsed.as_str())?, self.value(Key::MemoryTotal.as_str())?);
                let (Value::Size(part), Value::Size(whole)) = (&*used.value, &*total.value) else {
                    return None;
                };
                Some(used.with(Value::Number(part.saturating_mul(100).checked_div(*whole)?)))
            }
            Derived::VisibleCount => {
                visible().map(|list| list.with(Value::Number(devices(&list.value).len() as u64)))
            }
            Derived::FirstVisible => visible()
                .and_then(|list| Some(list.with(Value::Number(devices(&list.value).first()?.parse().ok()?)))),
        }
    }
}
