//! The user's own line, and the tests that an incident failed.

use logdoc_rules::fact::Key;

use super::context::Context;
use super::sighting::Sighting;
use crate::extract::frame::Origin;
use crate::extract::job::{Runner, Test};
use crate::extract::pytest_failed;
use crate::instructions::{interpreter, shell};
use crate::report::Location;

/// The innermost frame outside libraries.
pub fn location(context: &Context, members: &[Sighting]) -> Option<Location> {
    // An error raised deep in a library may have the user's frames only further along its chain.
    let own =
        context.exception.get().into_iter().chain(members.iter().flat_map(|it| it.seen.item.exceptions()));
    let is_users = |origin: &Origin| *origin == Origin::User;
    let frame =
        own.filter(|it| !it.is_cut).find_map(|it| it.frames.iter().rfind(|frame| is_users(&frame.origin)))?;
    let is_late = members.iter().flat_map(|it| &it.matches).any(|(row, _)| row.asynchronous);
    let setting = match context.scope.text(Key::OtherVendor) {
        Some("amd") => "AMD_SERIALIZE_KERNEL=3",
        _ => "CUDA_LAUNCH_BLOCKING=1",
    };
    let is_serial = members[0].seen.run.command.contains(setting);
    let known = |text: &String| Some(text.clone()).filter(|it| !it.is_empty());
    Some(Location {
        file: frame.file.clone(),
        line: frame.line,
        function: known(&frame.function),
        statement: known(&frame.source),
        caveat: (is_late && !is_serial).then(|| {
            format!("The GPU reports errors late, so the fault may be in an earlier line. Run with {setting} to get the true one.")
        }),
    })
}

pub fn failed_tests(context: &Context, members: &[Sighting]) -> Vec<Test> {
    let results = &context.scope.digest.tests;
    let mut tests: Vec<Test> = Vec::new();
    for test in members.iter().flat_map(|it| results.failed_with(it.seen.item.key())) {
        if !tests.contains(&test) {
            tests.push(test);
        }
    }
    // With no traceback, a runner's summary line is all there is.
    let summaries = members.iter().map(|it| it.quote().text.as_str());
    let listed =
        summaries.filter_map(pytest_failed).map(|id| Test { runner: Runner::Pytest, name: id.into() });
    if tests.is_empty() { listed.collect() } else { tests }
}

/// The command that runs one test again. Nothing where its name cannot be quoted safely.
pub fn reproduce(context: &Context, test: &Test) -> Option<String> {
    let (python, quote) =
        (interpreter(&context.setup), |text: &str| shell::quoted(text, context.setup.dialect));
    Some(match test.runner {
        // pytest would read its options from the file that such an argument names.
        Runner::Pytest if test.name.starts_with('@') => return None,
        Runner::Pytest if test.name.contains(".py") => format!("{python} -m pytest {}", quote(&test.name)?),
        Runner::Pytest => {
            let function = test.name.split('[').next()?.rsplit('.').next();
            format!("{python} -m pytest -k {}", quote(function.filter(|it| !it.starts_with('@'))?)?)
        }
        Runner::Unittest => format!("{python} -m unittest {}", quote(&test.name)?),
        Runner::Ctest => {
            format!("ctest --output-on-failure -R \"^{}$\"", quote(&test.name).filter(|it| *it == test.name)?)
        }
    })
}
