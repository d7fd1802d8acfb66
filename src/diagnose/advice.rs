//! What to do about a cause, and what to ask where the answer is unsure.

use logdoc_rules::cause::{self, Action, Solve};
use logdoc_rules::condition::fits;
use logdoc_rules::fact::{Key, State};
use logdoc_rules::template::Template;

use super::context::Context;
use super::rank::Ranked;
use crate::compat::Setup;
use crate::compat::solver::{Goal, solve};
use crate::instructions::shell::translated;
use crate::instructions::{Shell, instructions, pinned};
use crate::report::{Fix, Question};

const MOST_FIXES: usize = 3;
const MOST_QUESTIONS: usize = 2;
/// At this confidence no question is asked, unless the fix depends on it.
const SETTLED: f64 = 0.85;
/// A cause this likely is one of the leaders that a question should separate.
const CONTENDER: f64 = 0.1;

pub fn fixes<'a>(context: &Context<'a>, ranked: &Ranked<'_, 'a>, with_solver: bool) -> Vec<Fix> {
    let (mut fixes, mut in_the_way) = (Vec::new(), None);
    for row in ranked.own_fixes.iter().copied().chain(&ranked.cause.fix) {
        if row.last_resort && !fixes.is_empty()
            || row.solve.is_some() && !with_solver
            || context.prove(&row.when, &row.unless).is_none()
        {
            continue;
        }
        let found = match row.solve {
            Some(solve) => solved(context, ranked, solve),
            None => Vec::from_iter(written(context, row)),
        };
        for fix in found {
            match pinned::within(fix, context.setup.pins) {
                Ok(fix) => fixes.push(fix),
                Err(pin) => in_the_way = in_the_way.or(Some(pin)),
            }
        }
    }
    if fixes.iter().all(|it| it.commands.is_empty()) {
        fixes.splice(..0, in_the_way.map(pinned::blocked_by));
    }
    fixes.truncate(MOST_FIXES);
    fixes
}

pub fn action<'a>(context: &Context<'a>, ranked: &Ranked<'_, 'a>) -> Action {
    context.variant.set(ranked.variant);
    let row = ranked.cause.act.iter().find(|row| context.prove(&row.when, &row.unless).is_some());
    row.map_or(ranked.cause.action, |row| row.action)
}

/// Nothing where the row needs a value that the log does not give.
fn written(context: &Context, row: &cause::Fix) -> Option<Fix> {
    let commands: Vec<_> =
        row.commands.iter().map(|command| context.fill_command(command)).collect::<Option<_>>()?;
    // Where the system lacks one of the commands, the words must do.
    let local =
        commands.iter().map(|command| translated(command, context.setup.dialect)).collect::<Option<Vec<_>>>();
    Some(Fix {
        summary: context.fill(row.summary.as_ref()?)?,
        commands: local.unwrap_or_default().concat(),
        verify: row.verify.as_ref().and_then(|command| lone_command(context, command)),
        risk: row.risk.clone(),
        needs_root: row.needs_root,
        ..Fix::default()
    })
}

fn lone_command(context: &Context, template: &Template) -> Option<String> {
    let [command] = translated(&context.fill_command(template)?, context.setup.dialect)?.try_into().ok()?;
    Some(command)
}

/// Repairs of the conflict that speaks for the cause, or else the best build of the package that failed.
fn solved(context: &Context, ranked: &Ranked, solve_for: Solve) -> Vec<Fix> {
    let conflict = ranked.findings.iter().find(|it| it.state == State::Broken && !it.levers.is_empty());
    let goal = match solve_for {
        Solve::Conflict => conflict.map(|it| Goal::One(it.relation, it.package)),
        Solve::Build => context.subject.map(Goal::Replace),
    };
    let Some(goal) = goal else { return Vec::new() };
    let scope = &context.scope;
    let shell = Shell {
        installer: scope.text(Key::Installer),
        distro: scope.text(Key::Distro),
        in_container: scope.text(Key::Container) == Some("yes"),
    };
    let mut repairs = solve(context.knowledge.database(), &context.setup, goal);
    // What would work without the pins shows which of them is in the way.
    if repairs.is_empty() && !context.setup.pins.is_empty() {
        repairs = solve(context.knowledge.database(), &Setup { pins: &[], ..context.setup.clone() }, goal);
    }
    repairs.iter().map(|repair| instructions(context.knowledge, repair, shell)).collect()
}

pub fn questions<'a>(context: &Context<'a>, causes: &[Ranked<'_, 'a>], has_commands: bool) -> Vec<Question> {
    if causes.first().is_none_or(|best| best.confidence >= SETTLED && has_commands) {
        return Vec::new();
    }
    context.variant.set(causes[0].variant);
    let leaders = || {
        causes
            .iter()
            .enumerate()
            .filter(|(index, it)| *index == 0 || it.confidence >= CONTENDER)
            .map(|(_, it)| it)
    };
    let bearing = |row: &cause::Question| {
        leaders()
            .filter(|it| row.causes.iter().any(|pattern| fits(pattern, &it.cause.id)))
            .map(|it| it.confidence)
            .sum::<f64>()
    };
    let is_open = |row: &&cause::Question| {
        context.value(&row.fact).is_none() && context.prove(&row.when, &row.unless).is_some()
    };
    let mut rows: Vec<_> =
        context.knowledge.rules().questions.iter().filter(|row| bearing(row) > 0.0).filter(is_open).collect();
    rows.sort_by(|a, b| bearing(b).total_cmp(&bearing(a)));
    let mut questions: Vec<Question> = Vec::new();
    for row in rows {
        let Some((command, why)) = lone_command(context, &row.command).zip(context.fill(&row.why)) else {
            continue;
        };
        if !questions.iter().any(|it| it.command == command || it.fact == row.fact.as_str()) {
            questions.push(Question { fact: row.fact.to_string(), command, why });
        }
    }
    questions.truncate(if causes[0].confidence >= SETTLED { 1 } else { MOST_QUESTIONS });
    questions
}
