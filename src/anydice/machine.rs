//! Runs statements, and evaluates expressions.

use std::ops::ControlFlow;
use std::rc::Rc;

use indexmap::IndexSet;

use super::built_in::BuiltIn;
use super::call::{Callee, Nesting};
use super::die::Die;
use super::memory::{Entry, Inputs, Memory, Work};
use super::remark::Remark;
use super::tree::{Expr, Form, Script, SequenceEntry, Setting, Statement, Variable};
use super::value::Value;
use super::{Output, Take};
use crate::support::context::{Context, Lease};
use crate::support::error::{Error, Result, Span};
use crate::support::stack::deep;
use crate::support::suggestions::nearest;

/// The budget is looked at once in so many steps.
const STEPS_A_CHECK: u64 = 1 << 10;

pub struct Machine<'a> {
    pub script: &'a Script,
    pub context: &'a Context,
    /// The innermost value of each. A call puts back those that it assigns.
    pub variables: Vec<Option<Value>>,
    /// What each shape calls.
    pub callees: Vec<Option<Callee>>,
    /// For each function that has been slow enough to remember: the variables that it or its callees inherit.
    pub inherited: Vec<Option<Rc<[Variable]>>>,
    pub memory: Memory<'a>,
    pub nesting: Nesting,
    pub explode_depth: u64,
    pub lowest_first: bool,
    pub steps: u64,
    /// The operation at hand.
    pub place: Span,
    remarks: IndexSet<(Remark, Span)>,
    /// How many of them have been handed over.
    told: usize,
    outputs: usize,
    /// What the variables hold.
    lease: Lease<'a>,
    /// Outputs before this byte are passed over.
    start: usize,
    take: &'a mut Take<'a>,
}

/// How a block ends early: with a function's result, or with none if no more outputs are wanted.
type Exit = ControlFlow<Option<Value>>;

impl<'a> Machine<'a> {
    pub fn new(script: &'a Script, start: usize, context: &'a Context, take: &'a mut Take<'a>) -> Machine<'a> {
        Machine {
            script,
            context,
            variables: vec![None; script.variables.len()],
            callees: script.shapes.iter().map(|shape| BuiltIn::of_shape(shape).map(Callee::BuiltIn)).collect(),
            inherited: vec![None; script.functions.len()],
            memory: Memory::new(context),
            nesting: Nesting::new(10),
            explode_depth: 2,
            lowest_first: false,
            steps: 0,
            place: Span::default(),
            remarks: IndexSet::new(),
            told: 0,
            outputs: 0,
            lease: context.lease(),
            start,
            take,
        }
    }

    pub fn run(&mut self, statements: &[Statement]) -> Result<Exit> {
        for statement in statements {
            if let exit @ Exit::Break(_) = self.statement(statement)? {
                return Ok(exit);
            }
        }
        Ok(Exit::Continue(()))
    }

    fn statement(&mut self, statement: &Statement) -> Result<Exit> {
        self.step()?;
        match statement {
            Statement::Assign(variable, value) => self.variables[*variable] = Some(self.eval(value)?),
            Statement::Result(value) => return Ok(Exit::Break(Some(self.eval(value)?))),
            Statement::If(branches, otherwise) => {
                for (condition, block) in branches {
                    match self.eval(condition)? {
                        Value::Number(0) => {}
                        Value::Number(_) => return deep(|| self.run(block)),
                        other => {
                            let help = "to test each roll, pass the die to a function's `:n` parameter, and test that";
                            return Err(wrong_kind("`if` needs a number", &other, condition).with_help(help));
                        }
                    }
                }
                return deep(|| self.run(otherwise));
            }
            Statement::Loop(variable, over, block) => {
                let members = match self.eval(over)? {
                    Value::Sequence(members) => members,
                    other => {
                        let help = "put it in braces, as in `{1..N}` or `{d6}`";
                        return Err(wrong_kind("`loop` needs a sequence", &other, over).with_help(help));
                    }
                };
                for &member in members.iter() {
                    self.step()?;
                    self.variables[*variable] = Some(Value::Number(member));
                    if let exit @ Exit::Break(_) = deep(|| self.run(block))? {
                        return Ok(exit);
                    }
                }
            }
            Statement::Output(value, name) if value.span.start >= self.start => return self.output(value, name),
            Statement::Output(..) => {}
            Statement::Set(setting) => {
                match setting {
                    Setting::FunctionDepth(depth) => self.nesting = Nesting::new(self.depth(depth)?),
                    Setting::ExplodeDepth(depth) => self.explode_depth = self.depth(depth)?,
                    Setting::LowestFirst(lowest_first) => self.lowest_first = *lowest_first,
                }
                self.memory.clear();
            }
            Statement::Define(function) => {
                let callee = Some(Callee::Function(*function));
                if std::mem::replace(&mut self.callees[self.script.functions[*function].shape], callee) != callee {
                    self.memory.clear();
                    self.inherited.fill(None);
                }
            }
        }
        Ok(Exit::Continue(()))
    }

    fn depth(&mut self, depth: &Expr) -> Result<u64> {
        match self.eval(depth)? {
            Value::Number(depth @ 1..) => Ok(depth as u64),
            _ => Err(Error::bad_input("a depth is a number, 1 or more").at(depth.span)),
        }
    }

    fn output(&mut self, expr: &Expr, name: &Option<String>) -> Result<Exit> {
        let die = match self.eval(expr)? {
            Value::Sequence(faces) => Die::of_faces(faces.iter().copied()),
            value => self.sum(&value).map_err(|error| error.at(expr.span))?,
        };
        if !die.slack.is_zero() {
            self.remarks.insert((Remark::Rounded, expr.span));
        }
        self.outputs += 1;
        let name = name.as_ref().map_or_else(|| format!("output {}", self.outputs), |name| self.filled_in(name));
        let remarks = self.remarks[std::mem::replace(&mut self.told, self.remarks.len())..].iter().copied().collect();
        Ok((self.take)(Output { name, span: expr.span, die: &die, remarks }).map_break(|()| None))
    }

    /// With the value of each variable that stands in square brackets.
    fn filled_in(&self, name: &str) -> String {
        let mut pieces = name.split('[');
        let mut filled = pieces.next().unwrap_or_default().to_string();
        for piece in pieces {
            let value = |name| self.variables[self.script.variables.get_index_of(name)?].as_ref();
            filled += &match piece.split_once(']').and_then(|(name, rest)| Some((value(name)?, rest))) {
                Some((value, rest)) => format!("{value}{rest}"),
                None => format!("[{piece}"),
            };
        }
        filled
    }

    #[inline]
    pub fn eval(&mut self, expr: &Expr) -> Result<Value> {
        match &expr.form {
            Form::Number(number) => Ok(Value::Number(*number)),
            Form::Variable(variable) if let Some(value) = &self.variables[*variable] => Ok(value.clone()),
            _ => deep(|| self.eval_compound(expr)).map_err(|error| error.at(expr.span)),
        }
    }

    fn eval_compound(&mut self, expr: &Expr) -> Result<Value> {
        match &expr.form {
            Form::Number(number) => Ok(Value::Number(*number)),
            Form::Variable(variable) => Err(self.unknown(*variable)),
            Form::Sequence(parts) => {
                let mut members = Vec::new();
                for part in parts {
                    self.append(part, &mut members)?;
                }
                Ok(Value::Sequence(members.into()))
            }
            Form::Call(shape, arguments) => {
                let arguments = arguments.iter().map(|argument| self.eval(argument)).collect::<Result<_>>()?;
                self.place = expr.span;
                self.call(*shape, arguments)
            }
            Form::Prefix(prefix, operand) => {
                let operand = self.eval(operand)?;
                self.place = expr.span;
                self.prefix(*prefix, operand)
            }
            Form::Chain(first, links) => {
                let mut left = self.eval(first)?;
                for (operator, operand) in links {
                    let right = self.eval(operand)?;
                    self.place = first.span.to(operand.span);
                    left = self.operate(*operator, left, right).map_err(|error| error.at(self.place))?;
                }
                Ok(left)
            }
        }
    }

    fn append(&mut self, part: &SequenceEntry, members: &mut Vec<i64>) -> Result<()> {
        let start = members.len();
        if let Some(last) = &part.last {
            let (first, last) = (self.bound(&part.first)?, self.bound(last)?);
            self.make_room(start as i128 + i128::from(last) - i128::from(first))?;
            members.extend(first..=last);
        } else {
            match self.eval(&part.first)? {
                dice @ Value::Dice(_) => members.extend(self.sum(&dice)?.rows.iter().map(|row| row.0)),
                other => members.extend_from_slice(other.members().unwrap_or_default()),
            }
        }
        let repeats = part.repeats.as_ref().map_or(Ok(1), |repeats| self.bound(repeats))?.max(0);
        let length = members.len() - start;
        self.make_room(start as i128 + length as i128 * i128::from(repeats))?;
        members.resize(start + length * repeats as usize, 0);
        for place in start + length..members.len() {
            members[place] = members[place - length];
        }
        Ok(())
    }

    fn bound(&mut self, bound: &Expr) -> Result<i64> {
        let value = self.eval(bound)?;
        value.number().ok_or_else(|| wrong_kind("a range or a repeat needs a number", &value, bound))
    }

    /// For a sequence of so many members, twice over.
    fn make_room(&mut self, members: i128) -> Result<()> {
        if members > STEPS_A_CHECK.into() {
            self.context.reserve(16 * members as u128, "this sequence")
        } else {
            Ok(())
        }
    }

    fn unknown(&self, variable: Variable) -> Error {
        let names = self.script.variables.iter().zip(&self.variables);
        let name = &self.script.variables[variable];
        let help = match nearest(name, names.filter(|(_, value)| value.is_some()).map(|(name, _)| name.as_str())) {
            Some(near) => format!("did you mean `{near}`?"),
            None if name == "D" => "a die's `d` is in lower case".into(),
            None => format!("give it a value first, as in `{name}: 3`"),
        };
        Error::bad_input(format!("the variable `{name}` has no value")).with_help(help)
    }

    #[inline]
    pub fn step(&mut self) -> Result<()> {
        self.steps += 1;
        if self.steps.is_multiple_of(STEPS_A_CHECK) { self.check() } else { Ok(()) }
    }

    fn check(&mut self) -> Result<()> {
        self.lease.set(self.variables.iter().flatten().map(Value::bytes).sum());
        self.context.check()
    }

    pub fn remark(&mut self, remark: Remark) {
        self.remarks.insert((remark, self.place));
    }

    /// The result of work on dice, which is done once for the same inputs.
    pub fn remembered(
        &mut self,
        work: Work,
        inputs: Inputs,
        run: &dyn Fn(&mut Self, &[Value]) -> Result<Value>,
    ) -> Result<Value> {
        let key = (work, inputs);
        if let Some(entry) = self.memory.recall(&key, 0) {
            return Ok(entry.result.clone());
        }
        // That makes the call around it worth remembering too.
        self.steps += STEPS_A_CHECK;
        self.check()?;
        let result = run(self, &key.1)?;
        self.memory.keep(key, Entry { result: result.clone(), room: 0..=u64::MAX });
        Ok(result)
    }
}

fn wrong_kind(need: &str, value: &Value, expr: &Expr) -> Error {
    Error::bad_input(format!("{need}, but this is {}", value.kind())).at(expr.span)
}
