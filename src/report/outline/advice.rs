//! The rows that say what to do.

use super::{Block, Item};
use crate::report::{Fix, Question};

pub fn questions(questions: &[Question]) -> Block {
    let ask = |it: &Question| [Some(Item::Text(it.why.clone())), Item::command(&it.command)];
    Block::Row("To be sure", questions.iter().flat_map(ask).flatten().collect())
}

pub fn fix(label: &'static str, fix: &Fix) -> Block {
    let root = if fix.needs_root { " Needs root." } else { "" };
    let summary = Item::Text(format!("{}{root}", fix.summary));
    let items = [Some(summary), Item::commands(&fix.commands), fix.risk.clone().map(Item::Aside)];
    Block::Row(label, items.into_iter().flatten().collect())
}

pub fn fixes(fixes: &[Fix]) -> Vec<Block> {
    let verify = fixes.iter().find_map(|fix| Item::command(fix.verify.as_ref()?));
    let rows = fixes.iter().enumerate().map(|(index, it)| fix(if index == 0 { "Fix" } else { "Or" }, it));
    rows.chain([Block::Row("Verify", Vec::from_iter(verify))]).collect()
}
