//! From the core form to terms. Comprehensions are written out, and whatever does not touch a row is left to the
//! interpreter, whose outcomes make one more atom.

use super::term::{Action, Dealer, Form, Id, Origin, Term};
use crate::dice::{Face, count};
use crate::eval::core::{Gather, Node, Op, Place, Primitive, Want};
use crate::eval::model::{Cases, Flow, Value, World};
use crate::exact::{Odds, Ratio};
use crate::support::stack::deep;
use crate::syntax::tree::{Function, Listing, VariableId};

/// The room that a card takes in a shuffle.
const BYTES_A_CARD: u128 = 1000;

impl<'n> Dealer<'n> {
    /// So much of its value is read.
    fn term(&mut self, node: &'n Node, want: Want) -> Flow<Id> {
        if let Op::Variable(variable) = node.op {
            return Ok(self.name(variable));
        }
        match self.values(node).filter(|_| !node.has_rows) {
            Some(values) => self.whole(node, values, want),
            None => deep(|| self.rows(node, want)),
        }
    }

    fn name(&mut self, variable: VariableId) -> Id {
        let bound = self.names.iter().rfind(|name| name.0 == variable).map(|name| name.1);
        bound.unwrap_or_else(|| self.known(self.interpreter.get(variable)))
    }

    fn names_in(&mut self, node: &Node) -> Vec<Id> {
        node.free.iter().map(|&free| self.name(free)).collect()
    }

    /// Those of its variables, if they are known.
    fn values(&mut self, node: &Node) -> Option<Vec<Value>> {
        self.names_in(node).into_iter().map(|term| self.value(term).cloned()).collect()
    }

    fn with<T>(&mut self, names: impl IntoIterator<Item = (VariableId, Id)>, body: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.names.len();
        self.names.extend(names);
        let result = body(self);
        self.names.truncate(scope);
        result
    }

    fn serial(&self) -> usize {
        self.serial.replace(self.serial.get() + 1) + 1
    }

    fn terms(&mut self, parts: &'n [Node]) -> Flow<Vec<Id>> {
        parts.iter().map(|part| self.term(part, Want::Order)).collect()
    }

    /// The term of a node that makes or reads a row.
    pub fn rows(&mut self, node: &'n Node, want: Want) -> Flow<Id> {
        let (core, parts, span) = (self.interpreter.core, &node.parts[..], node.span);
        let (form, operands) = match &node.op {
            Op::Let(_) if let Some(hands) = self.as_hands(node, want)? => return Ok(hands),
            Op::Let(variable) => {
                let roll = self.term(&parts[0], core.wants[*variable])?;
                return if self.fails(roll) {
                    Ok(roll)
                } else {
                    self.with([(*variable, roll)], |it| it.term(&parts[1], want))
                };
            }
            Op::If | Op::Choose => return self.branches(node, want),
            Op::Call(recipe, _) if !core.recipes[*recipe].recursive => {
                let (recipe, mut arguments) = (&core.recipes[*recipe], Vec::new());
                for (part, &parameter) in parts.iter().zip(&recipe.parameters) {
                    arguments.push((parameter, self.term(part, core.wants[parameter])?));
                }
                let failure = arguments.iter().map(|argument| argument.1).find(|&argument| self.fails(argument));
                return failure.map_or_else(|| self.with(arguments, |it| it.term(&recipe.body, want)), Ok);
            }
            Op::Sum => {
                let terms = self.terms(parts)?.into_iter().map(|term| self.apply(Action::Summand, span, vec![term]));
                (Form::Sum, terms.collect::<Flow<_>>()?)
            }
            Op::Member => return self.terms(parts).and_then(|total| self.apply(Action::Member, span, total)),
            Op::Each(..) if !parts[0].is_subsets() => {
                let serial = if core.reaches([&parts[1]], Node::is_roll) { self.serial() } else { 0 };
                (Form::Each(node, serial), [self.terms(&parts[..1])?, self.names_in(node)].concat())
            }
            Op::Primitive(Primitive::Total) => {
                let dice = self.term(&parts[0], Want::Total)?;
                return self.apply(Action::Primitive(Primitive::Total), span, vec![dice]);
            }
            Op::Primitive(Primitive::Function(Function::Pool)) => (Form::Pool, self.terms(parts)?),
            _ if node.listing() == Some(Listing::List) => (Form::List, self.terms(parts)?),
            _ if node.listing() == Some(Listing::InOrder)
                && let Some(members) = self.members(&parts[0])? =>
            {
                (Form::List, members)
            }
            Op::Primitive(primitive) if !node.is_roll() && !matches!(primitive, Primitive::Rework(_)) => {
                return self
                    .terms(parts)
                    .and_then(|operands| self.apply(Action::Primitive(primitive.clone()), span, operands));
            }
            Op::Primitive(_) | Op::Roll | Op::Call(..) => (Form::Roll(node, self.serial(), want), self.terms(parts)?),
            // The interpreter would hand this node straight back.
            _ if node.has_rows && self.values(node).is_some() => {
                let values = self.values(node).expect("they are known");
                let interpreter = self.interpreter;
                let cases = interpreter.with_values(&node.free, values, || interpreter.by_parts(node, &World::EMPTY));
                return self.drawn_from(cases, want, node);
            }
            _ => (Form::Whole(node, self.serial(), want), self.names_in(node)),
        };
        self.make(form, operands)
    }

    fn branches(&mut self, node: &'n Node, want: Want) -> Flow<Id> {
        let (choosing, branches) = node.parts.split_at(node.branches().start);
        let (mut operands, mut branches) = (self.terms(choosing)?, Vec::from_iter(branches));
        match node.op {
            Op::If => branches.reverse(),
            _ => operands = vec![self.make(Form::Roll(node, self.serial(), Want::Total), operands)?],
        }
        match self.chosen(operands[0]) {
            Some(place) => return self.term(branches[place - 1], want),
            None if self.fails(operands[0]) => return Ok(operands[0]),
            None => {}
        }
        for branch in branches {
            operands.push(self.term(branch, want)?);
        }
        self.make(Form::Case, operands)
    }

    /// The term of a `let` that touches no other row, if its shuffle is only cut into a few hands.
    fn as_hands(&mut self, node: &Node, want: Want) -> Flow<Option<Id>> {
        let (interpreter, roll) = (self.interpreter, &node.parts[0]);
        let Some(values) = self.values(node).filter(|_| roll.listing() == Some(Listing::Shuffle)) else {
            return Ok(None);
        };
        let certain = |node: &Node| Some(interpreter.eval(node, &World::EMPTY).ok()?.only()?.value.clone());
        let position = |node: &Node| if let Value::Plain(face) = certain(node)? { Some(face) } else { None };
        let cases = interpreter.with_values(&node.free, values, || {
            let cards = count(certain(&roll.parts[0])?.handful().as_known()?);
            let hands = interpreter.core.as_hands(node, cards as usize, &position)?;
            Some(interpreter.eval_wanted(want, &hands, &World::EMPTY))
        });
        cases.map(|cases| self.drawn_from(cases, want, node)).transpose()
    }

    /// What a comprehension makes, in order, if its sources and conditions are known.
    fn members(&mut self, node: &'n Node) -> Flow<Option<Vec<Id>>> {
        let parts = &node.parts[..];
        let lists = deep(|| {
            Flow::Ok(match &node.op {
                Op::Let(variable) => {
                    let roll = self.term(&parts[0], self.interpreter.core.wants[*variable])?;
                    if self.fails(roll) {
                        vec![Some(vec![roll])]
                    } else {
                        vec![self.with([(*variable, roll)], |it| it.members(&parts[1]))?]
                    }
                }
                Op::If => {
                    let condition = self.term(&parts[0], Want::Total)?;
                    vec![self.chosen(condition).map(|place| self.members(&parts[3 - place])).transpose()?.flatten()]
                }
                Op::Each(variable, Gather::Dice) => {
                    let source = self.term(&parts[0], Want::Order)?;
                    let Some(places) = self.known_members(source) else { return Ok(vec![None]) };
                    let made = |place: Id| self.with([(*variable, place)], |it| it.members(&parts[1]));
                    places.into_iter().map(made).collect::<Flow<_>>()?
                }
                Op::Primitive(Primitive::Tuple) => vec![Some(self.terms(&parts[parts.len() - 1..])?)],
                Op::Member | Op::Primitive(Primitive::Total | Primitive::Function(Function::Pool)) => {
                    parts.iter().map(|part| self.members(part)).collect::<Flow<_>>()?
                }
                _ => vec![None],
            })
        })?;
        Ok(lists.into_iter().collect::<Option<Vec<_>>>().map(|lists| lists.concat()))
    }

    fn known_members(&mut self, handful: Id) -> Option<Vec<Id>> {
        let members = self.value(handful)?.handful().as_known()?.clone();
        let copies = |(face, copies): (Face, u64)| std::iter::repeat_n(self.known(Value::Plain(face)), copies as usize);
        Some(members.into_iter().flat_map(copies).collect())
    }

    /// A comprehension, written out for each member of its source that stands by itself.
    pub fn each(&mut self, node: &'n Node, serial: usize, operands: Vec<Id>) -> Flow<Id> {
        let Op::Each(variable, gather) = node.op else { unreachable!("it is a comprehension") };
        let source = operands[0];
        let names = Vec::from_iter(node.free.iter().copied().zip(operands[1..].iter().copied()));
        let want = if gather == Gather::Total { Want::Total } else { Want::Order };
        let mut made = Vec::new();
        for &part in self.operands(source, &Form::Pool).as_deref().unwrap_or(&[source]) {
            let is_one = |value: &Id| self.value(*value).and_then(|it| it.handful().as_known().map(count)) == Some(1);
            let is_one = self.facts[part].values.is_some_and(|values| self.tables[values].iter().all(is_one))
                || matches!(self.terms[part], Term::Of(Form::Apply(action), _) if self.actions[action].0 == Action::Member);
            let members = match self.known_members(part) {
                Some(members) => members,
                None if is_one => {
                    let member = self.apply(Action::Member, node.span, vec![part])?;
                    vec![self.apply(Action::Primitive(Primitive::Total), node.span, vec![member])?]
                }
                None if part == source => return self.compound(Form::Each(node, serial), operands, None),
                None => {
                    let serial = if serial == 0 { 0 } else { self.serial() };
                    made.push(self.compound(Form::Each(node, serial), [&[part], &operands[1..]].concat(), None)?);
                    continue;
                }
            };
            for member in members {
                let names = names.iter().copied().chain([(variable, member)]);
                made.push(self.with(names, |it| it.term(&node.parts[1], want))?);
            }
        }
        let all = self.make(if gather == Gather::Total { Form::Sum } else { Form::Pool }, made)?;
        if let Gather::End(end) = gather { self.apply(Action::Best(end), node.span, vec![all]) } else { Ok(all) }
    }

    /// The node's outcomes, where its variables have these values.
    pub fn whole(&mut self, node: &Node, values: Vec<Value>, want: Want) -> Flow<Id> {
        let interpreter = self.interpreter;
        let work = || interpreter.with_repeating(true, || interpreter.eval_wanted(want, node, &World::EMPTY));
        self.drawn_from(interpreter.with_values(&node.free, values, work), want, node)
    }

    /// The node's outcomes, where its parts have these values. Those of a `choose` are the places of its branches.
    pub fn rolled(&mut self, node: &Node, operands: &[Value], want: Want) -> Flow<Id> {
        let (interpreter, world) = (self.interpreter, &World::EMPTY);
        let cases = match &node.op {
            _ if node.listing() == Some(Listing::Shuffle) => return self.shuffled(&operands[0]),
            Op::Primitive(primitive) => interpreter.primitive(primitive, operands, world, 0),
            Op::Roll => interpreter.roll(&operands[0], operands[1].die(), world, 0),
            Op::Call(recipe, _) => {
                let arguments = Odds::certain((operands.to_vec(), World::EMPTY));
                interpreter.recursion.call(interpreter, *recipe, arguments, Place::Apart, world)
            }
            _ => interpreter
                .picks(operands, world)
                .map(|it| it.relabel(|it| Value::from(Ratio::from(it as u64)).alone())),
        };
        self.drawn_from(cases, want, node)
    }

    fn shuffled(&mut self, deck: &Value) -> Flow<Id> {
        let (kinds, deck) = (deck.handful().as_known().expect("nothing is hidden").clone(), self.decks.len() as u32);
        self.interpreter.context.reserve(BYTES_A_CARD * u128::from(count(&kinds)), "this shuffle")?;
        let faces = kinds.iter().map(|kind| self.known(Value::Plain(kind.0.clone()))).collect();
        let (table, mut cards) = (self.table(faces), Vec::new());
        for _ in 0..count(&kinds) {
            let atom = self.atom(Origin::Card(deck));
            cards.push(self.read(atom, table)?);
        }
        self.decks.push(kinds);
        let list = self.make(Form::List, cards)?;
        self.shuffles.insert(list, deck);
        Ok(list)
    }

    /// A new roll with these outcomes.
    fn drawn_from(&mut self, cases: Flow<Cases>, want: Want, node: &Node) -> Flow<Id> {
        let interpreter = self.interpreter;
        let values = cases.and_then(|cases| {
            let cases = if want <= Want::Total { interpreter.infer().totals(cases)? } else { cases };
            interpreter.infer().observe(cases, &mut |value, world| interpreter.made_known(value, want, world))
        });
        let values = match values {
            Ok(values) => values,
            Err(halt) => return self.attempt(Err(halt), node.span),
        };
        let mut terms = Vec::new();
        let weights = values.relabel(|value| {
            terms.push(self.known(value));
            terms.len() as u32 - 1
        });
        if let [only] = terms[..] {
            return Ok(only);
        }
        let (atom, table) = (self.atom(Origin::Die(weights.into())), self.table(terms));
        self.read(atom, table)
    }
}
