//! AnyDice's grammar.

use std::collections::BTreeSet;

use super::token::{Token, tokens};
use super::tree::{
    Arithmetic, Comparison, Expr, Form, Function, Kind, Operator, Prefix, Script, SequenceEntry, Setting, Shape,
    Statement, Uses, Variable,
};
use crate::support::error::{Error, Result, Span};
use crate::support::stack::deep;
use crate::support::suggestions::nearest;

const DEEPEST: usize = 200;
const KEYWORDS: [&str; 6] = ["output", "function", "loop", "if", "set", "result"];
const SETTINGS: [&str; 3] = ["maximum function depth", "explode depth", "position order"];

pub fn parse(source: &str) -> Result<Script> {
    let tokens = tokens(source)?;
    let mut parser =
        Parser { source, tokens, next: 0, depth: 0, script: Script::default(), uses: None, assigned: BTreeSet::new() };
    while parser.peek() != Token::End {
        let statement = parser.statement()?;
        parser.script.statements.push(statement);
    }
    Ok(parser.script)
}

/// Whether more lines could complete it.
pub fn is_unfinished(source: &str) -> bool {
    let is_open = |span: std::ops::Range<usize>| span.start == source.len() || source[span] == *"\\";
    parse(source).is_err_and(|error| error.span().is_some_and(is_open))
}

struct Parser<'a> {
    source: &'a str,
    tokens: Vec<(Token<'a>, Span)>,
    next: usize,
    depth: usize,
    script: Script,
    /// Of the function that is being read, if any.
    uses: Option<Uses>,
    /// The variables that it is sure to have assigned by here.
    assigned: BTreeSet<Variable>,
}

/// With its level: the higher, the tighter.
fn operator(token: Token) -> Option<(Operator, u8)> {
    let Token::Sign(sign) = token else { return None };
    let arithmetic = |arithmetic, level| (Operator::Arithmetic(arithmetic), level);
    let comparison = |less, equal, greater| (Operator::Compare(Comparison([less, equal, greater])), 1);
    Some(match sign {
        "&" => arithmetic(Arithmetic::And, 0),
        "|" => arithmetic(Arithmetic::Or, 0),
        "!=" => comparison(true, false, true),
        "=" | "<" | "<=" | ">" | ">=" => comparison(sign.contains('<'), sign.contains('='), sign.contains('>')),
        "+" => arithmetic(Arithmetic::Plus, 2),
        "-" => arithmetic(Arithmetic::Minus, 2),
        "*" => arithmetic(Arithmetic::Times, 3),
        "/" => arithmetic(Arithmetic::Over, 3),
        "^" => arithmetic(Arithmetic::Power, 4),
        "@" => (Operator::At, 5),
        "d" => (Operator::Dice, 6),
        _ => return None,
    })
}

impl<'a> Parser<'a> {
    fn statement(&mut self) -> Result<Statement> {
        let (token, span) = self.tokens[self.next];
        match (token, self.uses.is_some()) {
            (Token::Variable(name), _) => {
                self.next += 1;
                if !self.takes(Token::Sign(":")) {
                    let help = format!("write `{name}: ...` to assign it, or `output {name}` to see it");
                    return Err(self.expected("`:`").with_help(help));
                }
                let value = self.expression()?;
                Ok(Statement::Assign(self.assign(name), value))
            }
            (Token::Word(word @ ("output" | "set" | "function")), true) => {
                Err(Error::bad_input(format!("`{word}` cannot stand inside a function")).at(span))
            }
            (Token::Word("result"), false) => Err(Error::bad_input("`result` can only stand inside a function")
                .with_help("to see a value, write `output` before it")
                .at(span)),
            (Token::Word(keyword), _) if KEYWORDS.contains(&keyword) => {
                self.next += 1;
                match keyword {
                    "output" => self.output(),
                    "function" => self.function(),
                    "loop" => self.repetition(),
                    "if" => self.choice(),
                    "set" => self.setting().map(Statement::Set),
                    _ => self.result(),
                }
            }
            _ => {
                let help = match token {
                    Token::Word(word) if let Some(near) = nearest(word, KEYWORDS) => format!("did you mean `{near}`?"),
                    Token::Word(_) => "AnyDice's variables are in capitals, and its calls in square brackets".into(),
                    _ => "to see a value, write `output` before it".into(),
                };
                Err(self.expected("a statement").with_help(help))
            }
        }
    }

    fn output(&mut self) -> Result<Statement> {
        self.script.has_output = true;
        let value = self.expression()?;
        let name = if self.takes(Token::Word("named")) { Some(self.text()?.into()) } else { None };
        Ok(Statement::Output(value, name))
    }

    fn result(&mut self) -> Result<Statement> {
        self.expect(":")?;
        let value = self.expression()?;
        if self.peek() != Token::Sign("}") {
            return Err(self.expected("`}`").with_help("`result` comes last in its block"));
        }
        Ok(Statement::Result(value))
    }

    fn repetition(&mut self) -> Result<Statement> {
        let Token::Variable(name) = self.peek() else { return Err(self.expected("a variable, in capitals")) };
        self.next += 1;
        self.expect("over")?;
        let (members, before) = (self.expression()?, self.assigned.clone());
        let (variable, body) = (self.assign(name), self.block()?);
        self.assigned = before;
        Ok(Statement::Loop(variable, members, body))
    }

    fn choice(&mut self) -> Result<Statement> {
        let (mut branches, mut otherwise) = (Vec::new(), Vec::new());
        let (before, mut by_all) = (self.assigned.clone(), None::<BTreeSet<Variable>>);
        loop {
            branches.push((self.expression()?, self.block()?));
            let by_this = std::mem::replace(&mut self.assigned, before.clone());
            by_all = Some(by_all.map_or(by_this.clone(), |by_all| &by_all & &by_this));
            if !self.takes(Token::Word("else")) {
                break;
            } else if !self.takes(Token::Word("if")) {
                otherwise = self.block()?;
                break;
            }
        }
        self.assigned = &self.assigned & &by_all.unwrap_or_default();
        Ok(Statement::If(branches, otherwise))
    }

    fn setting(&mut self) -> Result<Setting> {
        let (span, name) = (self.span(), self.text()?);
        self.expect("to")?;
        match name {
            "maximum function depth" => self.expression().map(Setting::FunctionDepth),
            "explode depth" => self.expression().map(Setting::ExplodeDepth),
            "position order" => match (self.span(), self.text()?) {
                (_, order @ ("highest first" | "lowest first")) => Ok(Setting::LowestFirst(order == "lowest first")),
                (span, _) => Err(Error::bad_input(r#"the order is "highest first" or "lowest first""#).at(span)),
            },
            _ => Err(Error::bad_input(format!("{name:?} is not a setting"))
                .with_help(format!("the settings are {}", SETTINGS.map(|name| format!("{name:?}")).join(", ")))
                .at(span)),
        }
    }

    fn function(&mut self) -> Result<Statement> {
        self.expect(":")?;
        (self.uses, self.assigned) = (Some(Uses::default()), BTreeSet::new());
        let (mut words, mut parameters, mut kinds) = (Vec::new(), Vec::new(), Vec::new());
        while self.peek() != Token::Sign("{") {
            match self.peek() {
                Token::Word(word) => {
                    self.next += 1;
                    words.push(word);
                }
                Token::Variable(name) => {
                    self.next += 1;
                    words.push("?");
                    parameters.push(self.assign(name));
                    kinds.push(if self.takes(Token::Sign(":")) { self.kind()? } else { Kind::Any });
                }
                _ => return Err(self.expected("a word, a parameter or `{`")),
            }
        }
        let (shape, body) = (self.shape(&words), self.block()?);
        let uses = self.uses.take().unwrap_or_default();
        self.script.functions.push(Function { shape, parameters, kinds, body, uses });
        Ok(Statement::Define(self.script.functions.len() - 1))
    }

    fn kind(&mut self) -> Result<Kind> {
        let kind = match self.peek() {
            Token::Word("n") => Kind::Number,
            Token::Word("s") => Kind::Sequence,
            Token::Sign("d") => Kind::Dice,
            Token::Sign("?") => Kind::Any,
            _ => return Err(self.expected("`n`, `s` or `d`")),
        };
        self.next += 1;
        Ok(kind)
    }

    fn block(&mut self) -> Result<Vec<Statement>> {
        self.expect("{")?;
        let mut statements = Vec::new();
        while !self.takes(Token::Sign("}")) {
            if self.peek() == Token::End {
                return Err(self.expected("`}`"));
            }
            statements.push(self.nested(Parser::statement)?);
        }
        Ok(statements)
    }

    fn expression(&mut self) -> Result<Expr> {
        self.chain(0)
    }

    /// Operands, joined by operators of this level or tighter ones.
    fn chain(&mut self, loosest: u8) -> Result<Expr> {
        let mut left = self.nested(Parser::operand)?;
        while let Some((_, level)) = operator(self.peek()).filter(|&(_, level)| level >= loosest) {
            let mut links = Vec::new();
            while let Some((operator, _)) = operator(self.peek()).filter(|&(_, other)| other == level) {
                self.next += 1;
                links.push((operator, self.chain(level + 1)?));
            }
            left = Expr { span: self.since(left.span), form: Form::Chain(left.into(), links) };
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expr> {
        let (token, start) = self.tokens[self.next];
        let missing = |parser: &Parser| parser.expected("a value");
        if token == Token::End {
            return Err(missing(self));
        }
        self.next += 1;
        let mut prefix = |prefix| self.nested(Parser::operand).map(|operand| Form::Prefix(prefix, operand.into()));
        let form = match token {
            Token::Sign("d") => prefix(Prefix::Die)?,
            Token::Sign("-") => prefix(Prefix::Minus)?,
            Token::Sign("+") => prefix(Prefix::Plus)?,
            Token::Sign("!") => prefix(Prefix::Not)?,
            Token::Sign("#") => prefix(Prefix::Length)?,
            Token::Number(number) => Form::Number(number),
            Token::Variable(name) => Form::Variable(self.read(name)),
            Token::Sign("(") => {
                let inside = self.expression()?;
                self.expect(")")?;
                inside.form
            }
            Token::Sign("{") => self.sequence()?,
            Token::Sign("[") => self.call()?,
            Token::Word("legacy") => {
                return Err(Error::bad_input("`legacy` is not read: its old notation has no full description")
                    .with_help("write the roll out, as in `[highest 3 of 4d6]` for \"4d6h3\"")
                    .at(start));
            }
            _ => {
                self.next -= 1;
                return Err(missing(self));
            }
        };
        Ok(Expr { form, span: self.since(start) })
    }

    fn sequence(&mut self) -> Result<Form> {
        let mut parts = Vec::new();
        while !self.takes(Token::Sign("}")) {
            let mut part = SequenceEntry { first: self.expression()?, last: None, repeats: None };
            if self.takes(Token::Sign(".")) {
                self.expect(".")?;
                part.last = Some(self.expression()?);
            }
            if self.takes(Token::Sign(":")) {
                part.repeats = Some(self.expression()?);
            }
            parts.push(part);
            if !self.takes(Token::Sign(",")) && self.peek() != Token::Sign("}") {
                return Err(self.expected("`,` or `}`"));
            }
        }
        Ok(Form::Sequence(parts))
    }

    fn call(&mut self) -> Result<Form> {
        let (mut words, mut arguments) = (Vec::new(), Vec::new());
        while !self.takes(Token::Sign("]")) {
            match self.peek() {
                Token::Word(word) if !matches!(self.tokens[self.next + 1].0, Token::Text(_)) => {
                    self.next += 1;
                    words.push(word);
                }
                Token::End | Token::Sign(")" | "}" | "," | ":") => return Err(self.expected("`]`")),
                _ => {
                    words.push("?");
                    arguments.push(self.expression()?);
                }
            }
        }
        let shape = self.shape(&words);
        if let Some(uses) = &mut self.uses {
            uses.calls.insert(shape);
        }
        Ok(Form::Call(shape, arguments))
    }

    fn shape(&mut self, words: &[&str]) -> Shape {
        self.script.shapes.insert_full(words.join(" ")).0
    }

    fn read(&mut self, name: &str) -> Variable {
        let variable = self.script.variables.insert_full(name.into()).0;
        if let Some(uses) = &mut self.uses
            && !self.assigned.contains(&variable)
        {
            uses.inherits.insert(variable);
        }
        variable
    }

    fn assign(&mut self, name: &str) -> Variable {
        let variable = self.script.variables.insert_full(name.into()).0;
        if let Some(uses) = &mut self.uses {
            uses.assigns.insert(variable);
            self.assigned.insert(variable);
        }
        variable
    }

    fn nested<T>(&mut self, read: fn(&mut Parser<'a>) -> Result<T>) -> Result<T> {
        if self.depth == DEEPEST {
            return Err(Error::bad_input(format!("this is nested more than {DEEPEST} deep")).at(self.span()));
        }
        self.depth += 1;
        let result = deep(|| read(self));
        self.depth -= 1;
        result
    }

    fn text(&mut self) -> Result<&'a str> {
        let Token::Text(text) = self.peek() else { return Err(self.expected("words in double quotes")) };
        self.next += 1;
        Ok(text)
    }

    fn peek(&self) -> Token<'a> {
        self.tokens[self.next].0
    }

    fn span(&self) -> Span {
        self.tokens[self.next].1
    }

    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.next - 1].1)
    }

    fn takes(&mut self, token: Token) -> bool {
        let is_next = self.peek() == token;
        self.next += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        let is_taken = self.takes(Token::Sign(text)) || self.takes(Token::Word(text));
        if is_taken { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn expected(&self, what: &str) -> Error {
        let found = match self.tokens[self.next] {
            (Token::End, _) => "the end".into(),
            (Token::Text(_), _) => "words in quotes".into(),
            (_, span) => format!("`{:.40}`", &self.source[span.start..span.end]),
        };
        Error::bad_input(format!("expected {what}, but found {found}")).at(self.span())
    }
}
