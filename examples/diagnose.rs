//! What a scheduler might do with a failed job: diagnose its log, and decide whether to run it again.
//!
//! `cargo run --example diagnose -- corpus/out-of-memory-behind-timeouts.log`

use std::error::Error;
use std::fs::File;

use logdoc::Analyzer;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("give the path of a log")?;
    let log = File::open(&path).map_err(|error| format!("cannot read {path}: {error}"))?;

    let mut analyzer = Analyzer::new();
    analyzer.read(&path, log)?;
    let report = analyzer.finish();

    let Some(incident) = report.incidents.first() else {
        println!("No failure was found.");
        return Ok(());
    };
    println!("Line {}: {}", incident.line, logdoc::report::inert(&incident.message));
    for cause in &incident.causes {
        println!("{:3.0}% {}: {}", cause.confidence * 100.0, cause.id, cause.title);
    }
    match (incident.action.as_str(), &report.run.last_checkpoint) {
        ("retry", Some(checkpoint)) => println!("Run it again, from {:?}.", checkpoint.path),
        ("retry", None) => println!("Run it again."),
        (action, _) => println!("Do not just run it again: {action}."),
    }
    Ok(())
}
