//! `logdoc [FILE...]`.

use logdoc::Analyzer;
use logdoc::report::{Report, TextStyle, Verdict};

use super::arguments::{Diagnose, ReportFormat, Threshold};
use super::rule_folders;
use super::tee::{Signals, Tee};
use super::terminal::{
    check_output, hint_if_interactive, inputs, name_of, open, text_style, unreadable, unwritable, write_out,
};

/// Returns whether `--fail-on` is met.
pub fn run(arguments: Diagnose) -> Result<bool, String> {
    let (mut analyzer, paths) = (analyzer(&arguments)?, inputs(&arguments.files));
    // After a week's job is too late to learn that the report has nowhere to go.
    arguments.output.iter().try_for_each(|output| check_output(output, &paths))?;
    let mut signals =
        arguments.tee.then(Signals::catch).transpose().map_err(|error| format!("--tee: {error}"))?;
    let mut ends_in_line = false;
    for path in &paths {
        hint_if_interactive(path);
        let read = |input| match &mut signals {
            None => analyzer.read(&name_of(path), input),
            Some(signals) => {
                let mut tee = Tee::new(input, signals);
                analyzer.read(&name_of(path), &mut tee)?;
                tee.finish().map(|is_open| ends_in_line = is_open)
            }
        };
        open(path).and_then(read).map_err(|error| unreadable(path, &error))?;
    }
    let report = analyzer.finish();
    match &arguments.output {
        Some(path) => std::fs::write(path, written(&report, arguments.format, TextStyle::default()))
            .map_err(|error| unwritable(path, &error))?,
        None => write_out(
            &["\n".repeat(ends_in_line.into()), written(&report, arguments.format, text_style())].concat(),
        )?,
    }
    Ok(matches!(
        (arguments.fail_on, report.verdict),
        (Some(_), Verdict::Failure) | (Some(Threshold::Warning), Verdict::Warning)
    ))
}

fn analyzer(arguments: &Diagnose) -> Result<Analyzer, String> {
    let threads = arguments.threads.or_else(|| std::thread::available_parallelism().ok());
    let mut analyzer =
        Analyzer::with_rules(&rule_folders::load(&arguments.rules)?, threads.map_or(1, usize::from));
    for assumption in &arguments.assume {
        assume(&mut analyzer, assumption).map_err(|why| format!("--assume: {why}"))?;
    }
    Ok(analyzer)
}

pub fn assume(analyzer: &mut Analyzer, assumption: &str) -> Result<(), String> {
    let (name, value) =
        assumption.split_once('=').ok_or_else(|| format!("`{assumption}` is not KEY=VALUE"))?;
    analyzer.assume(name, value.trim_start_matches('=')).map_err(|error| error.to_string())
}

pub fn written(report: &Report, format: ReportFormat, style: TextStyle) -> String {
    match format {
        ReportFormat::Text => report.to_text(style),
        ReportFormat::Json => report.to_json(),
        ReportFormat::Markdown => report.to_markdown(),
        ReportFormat::Html => report.to_html(),
        ReportFormat::Junit => report.to_junit(),
    }
}
