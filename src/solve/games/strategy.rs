//! Says which choice is best in each state of a game.

use super::game::Game;
use crate::chain::Decisions;
use crate::dice::Face;
use crate::eval::core::Node;
use crate::eval::model::{Call, Passage, Value};
use crate::exact::Ratio;
use crate::support::error::Span;
use crate::symbolic::{Step, Style};
use crate::syntax::tree::VariableId;

/// So many decisions are noted.
const MOST_DECISIONS: usize = 100_000;

/// What an option is called.
#[derive(Clone, PartialEq)]
pub enum Label {
    Text(Span),
    /// A comprehension's variable, with its value.
    Member(VariableId, Value),
    /// The one that the decision with this number takes.
    Earlier(usize),
}

pub struct Decision {
    term: usize,
    options: [Label; 2],
    place: Span,
    state: Call,
    /// What has been rolled there by then, by name.
    rolled: Vec<(String, Value)>,
    /// Whether it is just a part of a later one.
    is_part: bool,
}

/// Neighbouring states with the same choice.
struct Stretch<'d> {
    first: &'d Decision,
    /// Of its first state, with those of its call first.
    values: Vec<Value>,
    /// The last of those in its last state.
    end: Option<Value>,
    choice: &'d Label,
}

impl Game<'_> {
    pub fn note(&self, node: &Node, term: usize, options: [Label; 2], rolled: Option<(Span, Value)>) -> Option<Label> {
        let core = self.interpreter.core;
        let state = self.state.borrow().clone()?;
        let mut decisions = self.decisions.borrow_mut();
        let decisions = decisions.as_mut().filter(|decisions| decisions.len() < MOST_DECISIONS)?;
        let mut named = Vec::new();
        for &variable in node.free.iter().filter(|free| !core.recipes[state.recipe].parameters.contains(free)) {
            let value = self.interpreter.get(variable);
            if !matches!(value, Value::StandIn(_)) && value.sources().is_empty() {
                named.push((core.names[variable].clone(), value));
            }
        }
        named.extend(rolled.map(|(span, value)| (core.quote(span), value)));
        for option in &options {
            if let Label::Earlier(earlier) = option {
                decisions[*earlier].is_part = true;
                let earlier = decisions[*earlier].rolled.iter().filter(|roll| !named.contains(roll));
                named.extend(Vec::from_iter(earlier.cloned()));
            }
        }
        decisions.push(Decision { term, options, place: node.span, state, rolled: named, is_part: false });
        Some(Label::Earlier(decisions.len() - 1))
    }

    pub fn strategy(&self, name: &str, solved: &Decisions) -> Passage {
        let (decisions, core) = (self.decisions.take().unwrap_or_default(), self.interpreter.core);
        let mut stretches = Vec::new();
        for first in decisions.iter().filter(|decision| !decision.is_part) {
            let mut choice = &first.options[solved.choices[first.term]];
            while let Label::Earlier(earlier) = choice {
                choice = &decisions[*earlier].options[solved.choices[decisions[*earlier].term]];
            }
            let arguments = &first.state.arguments[..core.recipes[first.state.recipe].arity];
            let values = Vec::from_iter(arguments.iter().chain(first.rolled.iter().map(|roll| &roll.1)).cloned());
            stretches.push(Stretch { first, end: values.last().cloned(), values, choice });
        }
        stretches.sort_by_cached_key(|it| (it.first.place.start, Vec::from_iter(it.values.iter().map(faces))));
        stretches.dedup_by(|next, kept| kept.takes_in(next));
        let size = self.unknowns.borrow().len();
        let mut heading = format!("`{name}` is the solution of {size} equation{}.", if size == 1 { "" } else { "s" });
        if decisions.len() == MOST_DECISIONS {
            heading += &format!(" These are the best of its first {MOST_DECISIONS} choices:");
        } else if !stretches.is_empty() {
            heading += " These choices are best:";
        }
        let lines = stretches
            .iter()
            .map(|it| self.written(it))
            .map(|line| Step::show("", |style| if style == Style::Ascii { line.clone() } else { style.name(&line) }));
        Passage::Chain([Step::say(heading)].into_iter().chain(lines).collect())
    }

    fn written(&self, Stretch { first, values, end, choice }: &Stretch) -> String {
        let (core, mut texts) = (self.interpreter.core, Vec::from_iter(values.iter().map(Value::to_string)));
        if let (Some(text), Some(end), true) = (texts.last_mut(), end, values.last() != end.as_ref()) {
            *text += &format!("..{end}");
        }
        let recipe = &core.recipes[first.state.recipe];
        let (arguments, rolled) = texts.split_at(recipe.arity);
        let mut line = if arguments.is_empty() {
            recipe.name.clone()
        } else {
            format!("{}({})", recipe.name, arguments.join(", "))
        };
        for ((name, _), value) in first.rolled.iter().zip(rolled) {
            line += &format!(", {name} = {value}");
        }
        match choice {
            Label::Member(variable, value) => format!("{line}: {} = {value}", core.names[*variable]),
            Label::Text(span) => format!("{line}: {}", core.quote(*span)),
            Label::Earlier(_) => unreachable!("it has been followed to its end"),
        }
    }
}

impl Stretch<'_> {
    fn takes_in(&mut self, next: &Stretch) -> bool {
        let front = self.values.len().saturating_sub(1);
        let number = |value: &Option<Value>| value.as_ref()?.as_number().cloned();
        let follows =
            self.end == next.end || number(&self.end).is_some_and(|end| Some(end + Ratio::ONE) == number(&next.end));
        let is_alike =
            (self.first.place, self.choice, self.values.len()) == (next.first.place, next.choice, next.values.len());
        let joins = is_alike && follows && self.values[..front] == next.values[..front];
        if joins {
            self.end.clone_from(&next.end);
        }
        joins
    }
}

/// To sort by.
fn faces(value: &Value) -> Vec<Face> {
    let members = value.handful().as_known().cloned().unwrap_or_default();
    members.into_iter().flat_map(|(face, copies)| (0..copies.min(100)).map(move |_| face.clone())).collect()
}
