//! Whether an incident is worth a notification.

use logdoc_rules::condition::fits;

use crate::knowledge::Knowledge;
use crate::report::{Cause, Incident, Question};

/// A question is asked where the best cause is this likely, and its answer bears on this much of the whole.
const PLAUSIBLE: f64 = 0.25;
const BEARING: f64 = 0.5;

pub enum Judgement<'a> {
    Tell(&'a Cause),
    Ask(&'a Question),
    /// Too unsure to speak first.
    Doubt,
    Refrain(&'static str),
}

/// `can_ask` says whether there is someone who could run a command.
pub fn judge<'a>(
    knowledge: &Knowledge,
    incident: &'a Incident,
    threshold: f64,
    can_ask: impl Fn(&str) -> bool,
) -> Judgement<'a> {
    let Some(best) = incident.causes.first() else { return Judgement::Refrain("no rule explains the error") };
    if knowledge.cause(&best.id).is_some_and(|row| row.self_evident) && !adds_to_the_error(incident, best) {
        return Judgement::Refrain("the error says all that logdoc could");
    } else if best.confidence >= threshold {
        return Judgement::Tell(best);
    } else if best.confidence < PLAUSIBLE {
        return Judgement::Refrain("no cause is likely");
    }
    let bearing = |question: &Question| {
        let rows = knowledge.rules().questions.iter().filter(|row| row.fact == question.fact);
        let patterns: Vec<_> = rows.flat_map(|row| &row.causes).collect();
        let touched =
            incident.causes.iter().filter(|it| patterns.iter().any(|pattern| fits(pattern, &it.id)));
        touched.map(|it| it.confidence).sum::<f64>()
    };
    let question = incident.questions.iter().find(|it| bearing(it) >= BEARING && can_ask(&it.command));
    question.map_or(Judgement::Doubt, Judgement::Ask)
}

/// A row of the database, the rank that failed first, or a command that repairs it. What can be run on a bug in
/// the code only looks at it.
fn adds_to_the_error(incident: &Incident, cause: &Cause) -> bool {
    let repairs = !["fix-code", "investigate"].contains(&incident.action.as_str())
        && cause.fixes.first().is_some_and(|it| !it.commands.is_empty());
    repairs || !cause.sources.is_empty() || !incident.victims.is_empty()
}
