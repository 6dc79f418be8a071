//! Says which choice is best in each state of a game.

use super::game::{Game, StandIn};
use crate::chain::Decisions;
use crate::dice::Face;
use crate::eval::core::Node;
use crate::eval::model::{Call, Findings, Journal, Passage, Value};
use crate::exact::Ratio;
use crate::support::error::Span;
use crate::symbolic::{Step, Style};
use crate::syntax::tree::VariableId;

/// So many decisions are noted.
const MOST_DECISIONS: usize = 100_000;

/// The first and the last of some values in a row.
type Ends = [Value; 2];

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
    rolled: Vec<(String, Ends)>,
    /// Whether it is just a part of a later one.
    is_part: bool,
}

/// Neighbouring states with the same choice.
struct Stretch<'d> {
    first: &'d Decision,
    /// Those of its call, and then those that were rolled.
    values: Vec<Ends>,
    choice: &'d Label,
}

impl Game<'_> {
    /// Of a known value or a bin.
    pub fn ends(&self, value: &Value) -> Option<Ends> {
        let &Value::StandIn(index) = value else {
            return value.sources().is_empty().then(|| [value.clone(), value.clone()]);
        };
        let StandIn::Sum(sum, _) = &self.stand_ins.borrow()[index] else { return None };
        let [share] = &sum.shares[..] else { return None };
        let ends = self.bins.borrow().as_ref()?.of_term(share.term)?.ends.clone();
        Some(ends.map(|end| (end * &share.factor + &sum.constant).into()))
    }

    pub fn note(&self, node: &Node, term: usize, options: [Label; 2], rolled: Option<(Span, Ends)>) -> Option<Label> {
        let core = self.interpreter.core;
        let state = self.state.borrow().clone()?;
        let mut decisions = self.decisions.borrow_mut();
        let decisions = decisions.as_mut().filter(|decisions| decisions.len() < MOST_DECISIONS)?;
        let mut named = Vec::new();
        for &variable in node.free.iter().filter(|free| !core.recipes[state.recipe].parameters.contains(free)) {
            named.extend(self.ends(&self.interpreter.get(variable)).map(|ends| (core.names[variable].clone(), ends)));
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

    pub fn strategy(&self, call: &Call, solved: &Decisions) -> Findings {
        let (decisions, core) = (self.decisions.take().unwrap_or_default(), self.interpreter.core);
        let mut stretches = Vec::new();
        for first in decisions.iter().filter(|decision| !decision.is_part) {
            let mut choice = &first.options[solved.choices[first.term]];
            while let Label::Earlier(earlier) = choice {
                choice = &decisions[*earlier].options[solved.choices[decisions[*earlier].term]];
            }
            let arguments = &first.state.arguments[..core.recipes[first.state.recipe].arity];
            let arguments = arguments.iter().map(|it| [it.clone(), it.clone()]);
            let values = Vec::from_iter(arguments.chain(first.rolled.iter().map(|roll| roll.1.clone())));
            stretches.push(Stretch { first, values, choice });
        }
        let starts = |it: &Stretch| Vec::from_iter(it.values.iter().map(|ends| faces(&ends[0])));
        stretches.sort_by_cached_key(|it| (it.first.place.start, starts(it)));
        stretches.dedup_by(|next, kept| kept.takes_in(next));
        let (name, size) = (self.name_of(call), self.unknowns.borrow().len());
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
        let (passage, journal) =
            (Passage::Chain([Step::say(heading)].into_iter().chain(lines).collect()), Journal::default());
        journal.apart(|| journal.tell(passage)).1
    }

    fn written(&self, Stretch { first, values, choice }: &Stretch) -> String {
        let text = |[first, last]: &Ends| if first == last { first.to_string() } else { format!("{first}..{last}") };
        let (core, texts) = (self.interpreter.core, Vec::from_iter(values.iter().map(text)));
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
        let is_alike =
            (self.first.place, self.choice, self.values.len()) == (next.first.place, next.choice, next.values.len());
        let (Some(([_, end], front)), Some(([start, last], others))) =
            (self.values.split_last_mut(), next.values.split_last())
        else {
            return is_alike;
        };
        let follows = end == last || end.as_number().is_some_and(|end| Some(&(end + Ratio::ONE)) == start.as_number());
        let joins = is_alike && follows && front == others;
        if joins {
            end.clone_from(last);
        }
        joins
    }
}

/// To sort by.
fn faces(value: &Value) -> Vec<Face> {
    let members = value.handful().as_known().cloned().unwrap_or_default();
    members.into_iter().flat_map(|(face, copies)| (0..copies.min(100)).map(move |_| face.clone())).collect()
}
