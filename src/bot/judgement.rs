//! Whether an incident is worth a notification.

use crate::knowledge::Knowledge;
use crate::report::{Cause, Incident, Question};

/// A question is asked where the best cause is this likely, and the first few together leave little else.
const PLAUSIBLE: f64 = 0.25;
const NARROWED_DOWN: f64 = 0.7;
const LEADERS: usize = 3;

pub enum Judgement<'a> {
    Tell(&'a Cause),
    Ask(&'a Question),
    Refrain(&'static str),
}

pub fn judge<'a>(knowledge: &Knowledge, incident: &'a Incident, threshold: f64) -> Judgement<'a> {
    let Some(best) = incident.causes.first() else { return Judgement::Refrain("no rule explains the error") };
    if knowledge.cause(&best.id).is_some_and(|row| row.self_evident) && !adds_to_the_error(incident, best) {
        return Judgement::Refrain("the error says all that logdoc could");
    }
    if best.confidence >= threshold {
        return Judgement::Tell(best);
    }
    let leaders: f64 = incident.causes.iter().take(LEADERS).map(|it| it.confidence).sum();
    match incident.questions.first() {
        Some(question) if best.confidence >= PLAUSIBLE && leaders >= NARROWED_DOWN => {
            Judgement::Ask(question)
        }
        _ => Judgement::Refrain("the cause is uncertain, and no one fact would settle it"),
    }
}

/// A row of the database, the rank that failed first, or a command that repairs it. What can be run on a bug in
/// the code only looks at it.
fn adds_to_the_error(incident: &Incident, cause: &Cause) -> bool {
    let repairs = !["fix-code", "investigate"].contains(&incident.action.as_str())
        && cause.fixes.first().is_some_and(|it| !it.commands.is_empty());
    repairs || !cause.sources.is_empty() || !incident.victims.is_empty()
}
