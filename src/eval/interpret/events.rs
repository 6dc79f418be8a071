//! Many `let`s that are each used in several places, as events for [`crate::events`]. A part that uses none of those names
//! is a module of its own (Dutuit and Rauzy, 1996), which the interpreter works out as one roll.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Interpreter;
use crate::dice::Face;
use crate::eval::core::{Node, Op, Primitive, Want};
use crate::eval::model::{Cases, Flow, Halt, Value, World, add};
use crate::events::{Event, Inquiry, Rule};
use crate::exact::Odds;
use crate::support::error::Error;
use crate::support::stack::deep;
use crate::syntax::tree::{Nature, VariableId};

/// With fewer names for rolls, it is as quick to go through their cases.
const FEWEST_NAMES: usize = 6;
/// A part that chooses or rolls is one event, if the names in it have no more combinations than this.
const FEW_ROWS: usize = 512;
/// No event has more combinations of its parents' states, nor more of those with its own.
const MOST_ROWS: usize = 20_000;
const MOST_CELLS: usize = 1_000_000;
/// Nor have all events together more outcomes in their rows.
const MOST_OUTCOMES: usize = 300_000;

struct Builder<'a> {
    interpreter: &'a Interpreter<'a>,
    events: Vec<Event>,
    /// The value that each state of each event stands for.
    values: Vec<Vec<Value>>,
    names: FxHashMap<VariableId, usize>,
    outcomes: usize,
    /// The `let`s whose rolls have become events.
    entered: Vec<usize>,
}

/// What a question comes to where some of its conditions fail, and those conditions.
#[derive(Default)]
struct Conditions {
    otherwise: Option<Value>,
    given: Vec<usize>,
}

impl Interpreter<'_> {
    /// The cases of a closed node, if it has many names for small rolls.
    pub(super) fn by_events(&self, node: &Node) -> Flow<Option<Cases>> {
        if !matches!(node.op, Op::Let(_))
            || !node.is_random
            || node.recurs
            || self.without_events.borrow().contains(&node.id)
        {
            return Ok(None);
        }
        let mut builder = Builder {
            interpreter: self,
            events: Vec::new(),
            values: Vec::new(),
            names: FxHashMap::default(),
            outcomes: 0,
            entered: vec![node.id],
        };
        let mut conditions = Conditions::default();
        let is_suited = named_rolls(node, FEWEST_NAMES) == FEWEST_NAMES && self.symbols.counter.borrow().is_none();
        let asked = match is_suited.then(|| builder.question(node, &mut conditions)) {
            Some(Ok(asked)) => asked,
            Some(Err(halt)) if !matches!(halt, Halt::Fail(_)) || self.context.check().is_err() => return Err(halt),
            // Every combination has been tried, so an error may lie in one that never comes up.
            _ => {
                self.without_events.borrow_mut().extend(builder.entered);
                return Ok(None);
            }
        };
        let (values, Conditions { otherwise, given }) = (builder.values.swap_remove(asked), conditions);
        let odds = Inquiry { events: builder.events, asked, given }.odds(self.context)?;
        let value = |state: Option<u32>| state.map_or(otherwise.clone(), |state| Some(values[state as usize].clone()));
        Ok(Some(odds.map(|state| value(state).expect("only a condition can fail").alone())))
    }
}

/// How many `let`s of rolls the node holds, up to `enough`.
fn named_rolls(node: &Node, enough: usize) -> usize {
    let (mut open, mut count) = (vec![node], 0);
    while let Some(node) = open.pop().filter(|_| count < enough) {
        count += usize::from(matches!(node.op, Op::Let(_)) && node.parts[0].is_random);
        open.extend(node.parts[node.once()].iter().filter(|part| part.is_random));
    }
    count
}

fn unsuited() -> Halt {
    Error::not_exact("these rolls are no small events").into()
}

/// The state that settles it and its two operands, if the node is an `and` or an `or`.
fn as_gate(node: &Node) -> Option<(u32, [&Node; 2])> {
    let is = |part: &Node, truth: bool| matches!(part.op, Op::Constant(Face::Truth(it)) if it == truth);
    match (&node.op, &node.parts[..]) {
        (Op::If, [a, yes, b]) if is(yes, true) => Some((1, [a, b])),
        (Op::If, [a, b, no]) if is(no, false) => Some((0, [a, b])),
        _ => None,
    }
}

impl Builder<'_> {
    /// The event that is asked for, once the conditions around it are taken off.
    fn question(&mut self, node: &Node, conditions: &mut Conditions) -> Flow<usize> {
        let constant = |node: &Node| match &node.op {
            Op::Rejected => Some(Value::Rejected),
            Op::Constant(face) => Some(Value::Plain(face.clone())),
            _ => None,
        };
        deep(|| match (&node.op, &node.parts[..]) {
            (Op::Let(_), _) if self.events.is_empty() || self.is_open(node) => {
                self.within(node, &mut |it, body| it.question(body, conditions))
            }
            (Op::If, [condition, body, otherwise])
                if self.is_open(node)
                    && let Some(otherwise) = constant(otherwise)
                    && *conditions.otherwise.get_or_insert(otherwise.clone()) == otherwise =>
            {
                let given = self.operands(condition, 0)?;
                conditions.given.extend(given);
                self.question(body, conditions)
            }
            _ => self.event(node, Want::Dice),
        })
    }

    fn is_open(&self, node: &Node) -> bool {
        node.free.iter().any(|free| self.names.contains_key(free))
    }

    /// What `work` makes of the body of a `let`.
    fn within<T>(&mut self, node: &Node, work: &mut dyn FnMut(&mut Self, &Node) -> Flow<T>) -> Flow<T> {
        let (Op::Let(name), interpreter) = (&node.op, self.interpreter) else { unreachable!("it is a `let`") };
        let event = self.event(&node.parts[0], interpreter.core.wants[*name])?;
        self.entered.push(node.id);
        let (outer, result) = match &self.events[event].rule {
            Rule::Table(rows)
                if let ([row], true) = (&rows[..], self.events[event].parents.is_empty())
                    && let Some(&state) = row.only() =>
            {
                let value = self.values[event][state as usize].clone();
                (self.names.remove(name), interpreter.with_values(&[*name], vec![value], || work(self, &node.parts[1])))
            }
            _ => (self.names.insert(*name, event), work(self, &node.parts[1])),
        };
        self.names.remove(name);
        self.names.extend(outer.map(|outer| (*name, outer)));
        result
    }

    /// So much of its value is read.
    fn event(&mut self, node: &Node, want: Want) -> Flow<usize> {
        let (interpreter, parts) = (self.interpreter, &node.parts[..]);
        let is_single = |event: usize| !self.values[event].iter().any(|value| matches!(value, Value::Handful(_)));
        let rows = || node.free.iter().flat_map(|it| self.names.get(it)).map(|&it| self.events[it].states);
        let is_small = || rows().fold(1, usize::saturating_mul) <= FEW_ROWS && named_rolls(node, 2) < 2;
        match &node.op {
            _ if !self.is_open(node) => self.whole(node, want),
            Op::Variable(name) if is_single(self.names[name]) || want > Want::Total => Ok(self.names[name]),
            _ if let Some((state, _)) = as_gate(node)
                && self.is_logical(node) =>
            {
                self.gate(node, state)
            }
            Op::Let(_) | Op::If if is_small() && !self.is_logical(node) => self.whole(node, want),
            Op::Let(_) => deep(|| self.within(node, &mut |it, body| it.event(body, want))),
            Op::If => deep(|| {
                let [condition, yes, no] =
                    [self.event(&parts[0], Want::Total)?, self.event(&parts[1], want)?, self.event(&parts[2], want)?];
                let taken = self
                    .function(&[condition, yes], &|it| Ok(if it[0].truth()? { it[1].clone() } else { Value::Lost }))?;
                self.function(&[taken, no], &|it| Ok(it[usize::from(it[0] == Value::Lost)].clone()))
            }),
            Op::Sum => {
                let mut sum = self.function(&[], &|_| Ok(Value::ZERO))?;
                for part in parts {
                    let term = deep(|| self.event(part, Want::Total))?;
                    sum = self.function(&[sum, term], &|it| Ok(add(&it[0], &it[1])?))?;
                }
                Ok(sum)
            }
            Op::Primitive(primitive)
                if primitive.nature() == Nature::Pure
                    && !matches!(primitive, Primitive::Rework(_))
                    && node.is_total()
                    || matches!(primitive, Primitive::Truth | Primitive::Tuple) =>
            {
                let want = if matches!(primitive, Primitive::Total) { Want::Total } else { Want::Dice };
                let operands = parts.iter().map(|part| deep(|| self.event(part, want))).collect::<Flow<Vec<_>>>()?;
                self.function(&operands, &|operands| interpreter.apply(primitive, operands, &World::EMPTY))
            }
            _ => self.whole(node, want),
        }
    }

    /// Whether it is an `and` or an `or`, and not an `if` with a yes or no for one of its branches.
    fn is_logical(&self, node: &Node) -> bool {
        let is_tested =
            |node: &Node| matches!(node.op, Op::Primitive(Primitive::Truth | Primitive::Not | Primitive::Compare(_)));
        match as_gate(node) {
            _ if matches!(node.op, Op::Let(_)) => deep(|| self.is_logical(&node.parts[1])),
            Some((_, [_, second])) => deep(|| self.is_logical(second)),
            None => is_tested(node),
        }
    }

    fn gate(&mut self, node: &Node, state: u32) -> Flow<usize> {
        let parents = self.operands(node, state)?;
        self.events.push(Event { parents, states: 2, rule: Rule::Gate(state) });
        self.values.push(vec![false.into(), true.into()]);
        Ok(self.events.len() - 1)
    }

    /// Those of a gate, and of the like gates inside it. The modules among them become one.
    fn operands(&mut self, node: &Node, state: u32) -> Flow<Vec<usize>> {
        let (mut parents, mut module) = (Vec::new(), Odds::certain(1 - state));
        self.gather(node, state, &mut parents, &mut module)?;
        if module.only() != Some(&(1 - state)) || parents.is_empty() {
            let module = module.relabel(|state| Value::from(state == 1).alone());
            parents.push(self.table(&[], &|_| Ok(module.clone()))?);
        }
        Ok(parents)
    }

    fn gather(&mut self, node: &Node, state: u32, parents: &mut Vec<usize>, module: &mut Odds<u32>) -> Flow<()> {
        deep(|| match (&node.op, as_gate(node)) {
            _ if !self.is_open(node) => {
                let cases = self.interpreter.eval(node, &World::EMPTY)?;
                let own = Odds::merged(
                    cases
                        .rows
                        .iter()
                        .map(|(case, weight)| Ok((case.value.truth()?.into(), weight.clone())))
                        .collect::<Flow<Vec<_>>>()?,
                );
                let with = &mut |so_far| Flow::Ok(if so_far == state { Odds::certain(state) } else { own.clone() });
                *module = module.clone().then(self.interpreter.context, with)?;
                Ok(())
            }
            (Op::Primitive(Primitive::Truth), _) => self.gather(&node.parts[0], state, parents, module),
            (Op::Let(_), _) if self.is_logical(node) => {
                self.within(node, &mut |it, body| it.gather(body, state, parents, module))
            }
            (_, Some((own, operands))) if own == state && self.is_logical(node) => {
                operands.into_iter().try_for_each(|operand| self.gather(operand, state, parents, module))
            }
            _ => {
                parents.push(self.event(node, Want::Total)?);
                if self.values[parents[parents.len() - 1]] == [false.into(), true.into()] {
                    Ok(())
                } else {
                    Err(unsuited())
                }
            }
        })
    }

    /// The node as one event, which the interpreter works out for each combination of the names in it.
    fn whole(&mut self, node: &Node, want: Want) -> Flow<usize> {
        let (names, parents): (Vec<VariableId>, Vec<usize>) =
            node.free.iter().filter_map(|free| Some((*free, *self.names.get(free)?))).unzip();
        let interpreter = self.interpreter;
        let cases = || interpreter.eval_wanted(want, node, &World::EMPTY);
        self.table(&parents, &|values| interpreter.with_values(&names, values.to_vec(), cases))
    }

    fn function(&mut self, parents: &[usize], value: &dyn Fn(&[Value]) -> Flow<Value>) -> Flow<usize> {
        if let [only] = *parents
            && self.values[only].iter().all(|own| value(std::slice::from_ref(own)).is_ok_and(|it| it == *own))
        {
            return Ok(only);
        }
        self.table(parents, &|values| Ok(value(values)?.certain(&World::EMPTY)))
    }

    fn table(&mut self, parents: &[usize], cases: &dyn Fn(&[Value]) -> Flow<Cases>) -> Flow<usize> {
        let count = parents.iter().map(|&parent| self.events[parent].states).fold(1, usize::saturating_mul);
        let (mut values, mut rows) = (IndexSet::<Value, FxBuildHasher>::default(), Vec::new());
        for mut row in 0..count {
            self.interpreter.context.check()?;
            let mut given = Vec::new();
            for &parent in parents.iter().rev() {
                given.insert(0, self.values[parent][row % self.events[parent].states].clone());
                row /= self.events[parent].states;
            }
            if count > MOST_ROWS || count * values.len() > MOST_CELLS || self.outcomes > MOST_OUTCOMES {
                return Err(unsuited());
            }
            let cases =
                self.interpreter.with_repeating(self.interpreter.repeating.get() || count > 1, || cases(&given))?;
            if !cases.outcomes().all(|case| case.world.is_empty()) {
                return Err(unsuited());
            }
            self.outcomes += cases.rows.len();
            rows.push(cases.relabel(|case| values.insert_full(case.value).0 as u32));
        }
        let mut values = Vec::from_iter(values);
        if let Ok(truths) = values.iter().map(Value::truth).collect::<Result<Vec<bool>, _>>() {
            rows = rows.into_iter().map(|row| row.relabel(|state| truths[state as usize].into())).collect();
            values = vec![false.into(), true.into()];
        }
        self.events.push(Event { parents: parents.to_vec(), states: values.len(), rule: Rule::Table(rows) });
        self.values.push(values);
        Ok(self.events.len() - 1)
    }
}
