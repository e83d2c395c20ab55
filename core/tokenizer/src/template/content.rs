//! Whether a template wants a message's content as a list of parts.
//!
//! vLLM tells that from the syntax alone, with no regard to scope, and so must this.

use std::collections::HashSet;

use minijinja::Error;
use minijinja::machinery::ast::{Expr, Stmt};
use minijinja::machinery::parse;

use super::source::syntax;

/// What is assigned to, and from what.
type Binding<'a> = (&'a Expr<'a>, &'a Expr<'a>);

#[derive(Default)]
struct Bindings<'a> {
    sets: Vec<Binding<'a>>,
    loops: Vec<Binding<'a>>,
}

impl<'a> Bindings<'a> {
    fn gather(&mut self, statements: &'a [Stmt<'a>]) {
        for statement in statements {
            match statement {
                Stmt::Set(set) => self.sets.push((&set.target, &set.expr)),
                Stmt::ForLoop(each) => {
                    self.loops.push((&each.target, &each.iter));
                    self.gather(&each.body);
                    self.gather(&each.else_body);
                }
                Stmt::IfCond(branch) => {
                    self.gather(&branch.true_body);
                    self.gather(&branch.false_body);
                }
                Stmt::Template(template) => self.gather(&template.children),
                Stmt::WithBlock(block) => self.gather(&block.body),
                Stmt::SetBlock(block) => self.gather(&block.body),
                Stmt::AutoEscape(block) => self.gather(&block.body),
                Stmt::FilterBlock(block) => self.gather(&block.body),
                Stmt::Macro(block) => self.gather(&block.body),
                Stmt::CallBlock(block) => self.gather(&block.macro_decl.body),
                _ => {}
            }
        }
    }

    /// `None` where vLLM gives up: messages or content go into something other than one variable.
    fn loop_over_content(&self) -> Option<bool> {
        let is_among =
            |names: &HashSet<&str>, expr| name(expr).is_some_and(|it| names.contains(it));
        let (mut lists, mut known) = (HashSet::from(["messages"]), 0);
        while known < lists.len() {
            known = lists.len();
            for (target, value) in &self.sets {
                if is_among(&lists, unfiltered(value)) {
                    lists.insert(name(target)?);
                }
            }
        }
        let messages: HashSet<_> = (self.loops.iter())
            .filter(|(_, items)| is_among(&lists, unfiltered(items)))
            .map(|(target, _)| name(target))
            .collect::<Option<_>>()?;
        let (target, _) = self.loops.iter().find(|(_, items)| {
            name(items) == Some("content")
                || content_owner(unfiltered(items)).is_some_and(|it| is_among(&messages, it))
        })?;
        Some(name(target).is_some())
    }
}

fn name<'a>(expr: &Expr<'a>) -> Option<&'a str> {
    match expr {
        Expr::Var(variable) => Some(variable.id),
        _ => None,
    }
}

/// Without its filters, tests and slices.
fn unfiltered<'a>(expr: &'a Expr<'a>) -> &'a Expr<'a> {
    match expr {
        Expr::Filter(filter) => filter.expr.as_ref().map_or(expr, unfiltered),
        Expr::Test(test) => unfiltered(&test.expr),
        Expr::Slice(slice) => unfiltered(&slice.expr),
        _ => expr,
    }
}

/// The `x` of `x.content` or `x['content']`.
fn content_owner<'a>(expr: &'a Expr<'a>) -> Option<&'a Expr<'a>> {
    match expr {
        Expr::GetAttr(access) if access.name == "content" => Some(&access.expr),
        Expr::GetItem(access) => match &access.subscript_expr {
            Expr::Const(key) if key.value.as_str() == Some("content") => Some(&access.expr),
            _ => None,
        },
        _ => None,
    }
}

pub(super) fn is_looped_over(source: &str) -> Result<bool, Error> {
    let (tree, mut bindings) = ([parse(source, "", syntax())?], Bindings::default());
    bindings.gather(&tree);
    Ok(bindings.loop_over_content().unwrap_or(false))
}
