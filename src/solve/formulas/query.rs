//! From a query to its rows: traces it, fills in the narrow regions that the methods leave, and checks the whole.

use super::bonus::is_bonus;
use super::law::{Measure, allowed};
use super::path::{Cell, Path, Scope};
use super::pieces::piecewise;
use super::region::{Fact, Form, Region};
use super::tracer::Tracer;
use super::{Break, Traced};
use crate::dice::Face;
use crate::eval::core::Node;
use crate::eval::infer::{Row, Rows, in_order};
use crate::eval::interpret::Interpreter;
use crate::eval::model::{Findings, Passage, Value, rooms};
use crate::exact::{Letter, Map, Odds, Ratio};
use crate::solve::recurrences::{agreement, fresh_calls};
use crate::support::context::Effort;
use crate::support::error::{Cause, Error, ErrorKind, Result, no_formula};
use crate::support::hint::Remedy;
use crate::symbolic::{Proviso, Step};
use crate::syntax::tree::VariableId;

type Cells<'a> = Vec<(&'a Region, &'a Table)>;

/// So often a query is traced again.
const MOST_ATTEMPTS: usize = 60;
/// The numeric solver is asked with symbols up to this.
const MOST_CHECKED: i64 = 200;
/// A value that takes it longer is passed over.
const FOR_A_CHECK: Effort = Effort { steps: 50_000, bytes: 1 << 24 };
/// An explanation names so many of those values.
const MOST_NAMED: usize = 8;

/// A symbol that takes dice from never to always within so many whole values is likelier to be a chance.
const FEW_VALUES: usize = 2;

/// Outcomes with their chances.
type Table = Map<Face, Ratio>;

#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub interpreter: &'a Interpreter<'a>,
    pub subject: &'a Node,
}

/// What tracing has found.
#[derive(Default)]
struct Found {
    cells: Vec<Cell<Table>>,
    passages: Vec<Vec<Step>>,
    has_recurred: bool,
}

impl Query<'_> {
    /// The interpreter's answer, or else one that is derived here.
    pub fn rows(self) -> Result<(Rows, Findings)> {
        let refusal = match self.interpreter.rows(self.subject) {
            Err(error) if error.wants_numbers() => error,
            rows => return rows,
        };
        let before = self.interpreter.symbols.alphabet().meanings[..self.symbols()].to_vec();
        let (derived, findings) = self.interpreter.journal.apart(|| self.derive(refusal));
        let Ok((rows, mut own)) = derived else {
            self.interpreter.symbols.alphabet().meanings[..self.symbols()].clone_from_slice(&before);
            return derived.map_err(|error| error.at(self.subject.span));
        };
        let alphabet = self.interpreter.symbols.alphabet().clone();
        let is_symbol = |letter: &Letter| alphabet.name(*letter).is_some() && *letter >= self.symbols();
        let traced = Vec::from_iter((0..alphabet.meanings.len()).filter(is_symbol));
        // What is taken for granted about a die's letter says nothing about the symbols.
        let is_own =
            |it: &Proviso| !traced.iter().any(|&letter| it.over.is_empty() && alphabet.depends_on(&it.value, letter));
        let (provisos, others): (Vec<Proviso>, Vec<Proviso>) = findings.provisos.into_iter().partition(is_own);
        own.provisos.extend(provisos);
        own.has_gaps = others.iter().any(|it| !it.is_divisor() || alphabet.may_hide_a_root(it.value.numerator()));
        Ok((rows, own))
    }

    /// The program's symbols are the letters below this.
    fn symbols(self) -> Letter {
        self.interpreter.symbols.letters
    }

    /// The same query, with values for some symbols.
    pub fn with<T>(self, values: &[(Letter, Ratio)], work: impl FnOnce(Query) -> T) -> T {
        let outer = self.interpreter;
        let inner = outer.afresh(fresh_calls(outer.context));
        for slot in inner.slots.borrow_mut().iter_mut() {
            for (symbol, value) in values {
                if let Some(number) =
                    slot.as_number().and_then(|it| inner.symbols.alphabet().substitute(it, *symbol, value))
                {
                    *slot = number.into();
                }
            }
        }
        let result = work(Query { interpreter: &inner, ..self });
        std::mem::swap(&mut *outer.symbols.alphabet(), &mut *inner.symbols.alphabet());
        result
    }

    fn derive(self, refusal: Error) -> Result<(Rows, Findings)> {
        let (found, has_sizes) = self.traced(&self.region(true));
        let is_only_compared = !has_sizes && !found.as_ref().is_err_and(|it| !it.is_unanswerable());
        let mut found = if is_only_compared { self.with_thresholds(refusal)? } else { found? };
        found.cells = self.filled_in(found.cells)?;
        let checked = self.check(&mut found.cells)?;
        let (cells, range) = self.claimed(&found)?;
        let signed = Vec::from_iter(self.counts().into_iter().filter(|&it| is_only_compared || self.is_bonus(it)));
        let (rows, journal) = (self.tabulated(&cells)?, &self.interpreter.journal);
        let mut alphabet = self.interpreter.symbols.alphabet();
        let answered =
            Vec::from_iter(found.cells.iter().map(|cell| (&cell.region, Ratio::whole(cell.value.is_ok().into()))));
        let answered = piecewise(&mut alphabet, &answered);
        let ((), findings) = journal.apart(|| {
            for form in &range {
                journal.assume(Proviso::count(form.ratio()));
            }
            for &letter in &signed {
                journal.assume(Proviso::whole(Ratio::letter(letter)));
            }
            journal.assume_nonzero(&answered);
            journal.tell(Passage::Derivation(found.passages.concat().into_iter().chain(checked).collect()));
        });
        Ok((rows, findings))
    }

    fn is_bonus(self, letter: Letter) -> bool {
        let Interpreter { core, symbols, .. } = self.interpreter;
        let is_its = |&symbol: &VariableId| self.interpreter.get(symbol).as_number() == Some(&Ratio::letter(letter));
        symbols.variables.iter().any(|symbol| is_its(symbol) && is_bonus(*symbol, self.subject, core))
    }

    /// Where the symbols lie. Those that have no declared range are 0 or more if they `are_sizes`, but for a bonus.
    fn region(self, are_sizes: bool) -> Region {
        let (mut naturals, mut facts) = (Vec::new(), Vec::new());
        for (letter, range) in self.interpreter.symbols.ranges.iter().enumerate() {
            let Some(range) = range.as_ref().filter(|range| range.is_whole) else {
                naturals.extend((are_sizes && !self.is_bonus(letter)).then_some(letter));
                continue;
            };
            facts.extend(rooms(letter, range).iter().filter_map(Form::of).map(|(room, _)| Fact::natural(room)));
        }
        Region::all(naturals).with(&facts).expect("they have letters")
    }

    /// Where symbols are only compared, as in `d20 + b >= 15`. One without a range is taken to be whole, unless it seems
    /// to be a chance: it is a weight, or next to no whole value of it leaves the dice a say.
    fn with_thresholds(self, refusal: Error) -> Result<Found> {
        let Interpreter { journal, symbols, .. } = self.interpreter;
        let (found, findings) = journal.apart(|| self.traced(&self.region(false)).0);
        let found = match found {
            Err(error) if error.is_unanswerable() => return Err(refusal),
            found => found?,
        };
        let bounded = found.cells.iter().filter(|cell| cell.region.facts.len() > 1);
        let values: usize = bounded.map(|cell| cell.region.strips().map_or(FEW_VALUES + 1, |it| it.1.len())).sum();
        let is_threshold =
            self.subject.is_random && values > FEW_VALUES && found.cells.iter().all(|cell| cell.value.is_ok());
        let may_be_whole = |&letter: &Letter| match &symbols.ranges[letter] {
            Some(range) => range.is_whole,
            None => is_threshold && findings.provisos.iter().all(|it| it.is_divisor() || !it.value.mentions(letter)),
        };
        if let Some(letter) = self.counts().into_iter().find(|letter| !may_be_whole(letter)) {
            let name = symbols.alphabet().name(letter).cloned().unwrap_or_default();
            let help = format!(
                "if it is whole, say so, as in `symbol {name} in 0..20`; for numbers, use {{}} or sweep with `for`"
            );
            return Err(refusal.with_help(Remedy::Values.advise(&help)));
        }
        journal.enter(&findings);
        Ok(found)
    }

    /// And whether any symbol is a size.
    fn traced(self, region: &Region) -> (Result<Found>, bool) {
        let tracer = Tracer::new(self.interpreter);
        let mut scope = Scope {
            tracer: &tracer,
            region: region.clone(),
            depth: 0,
            lists_dice: false,
            recursion: None,
            running: None,
        };
        let listed = |path: &mut Path, value: Value| match value.as_number() {
            Some(number) if path.letters.iter().any(|letter| tracer.depends_on(&value, letter.0)) => {
                Ok(path.exactly(number)?.into())
            }
            _ => Ok(value),
        };
        let mut failure = no_formula("this has too many parts that cannot be taken apart");
        for _ in 0..MOST_ATTEMPTS {
            tracer.forget();
            let laws: Traced<_> = scope.cells(&mut |path| path.laws_of(self.subject, &listed));
            match laws.map(|mut cells| cells.remove(0).value) {
                Ok(Ok(laws)) => {
                    let cell = |cell: &Cell<_>| Cell {
                        region: cell.region.clone().simplified(),
                        value: cell.value.clone().and_then(table),
                    };
                    let passages = tracer.passages.take();
                    let has_sizes = tracer.has_sizes.get();
                    let has_recurred = tracer.has_recurred.get();
                    return (Ok(Found { cells: laws.iter().map(cell).collect(), passages, has_recurred }), has_sizes);
                }
                Err(Break::Again) => {}
                Err(Break::Stuck(_)) if !scope.lists_dice => {
                    scope.lists_dice = true;
                    tracer.wholes.take();
                }
                Ok(Err(error)) | Err(Break::Stuck(error) | Break::Halt(error) | Break::Fail(error)) => {
                    failure = error;
                    break;
                }
                Err(_) => unreachable!("each `until` ends its own steps"),
            }
        }
        (Err(failure), tracer.has_sizes.get())
    }

    /// A narrow region that has no value is gone through value by value.
    fn filled_in(self, cells: Vec<Cell<Table>>) -> Result<Vec<Cell<Table>>> {
        let mut filled = Vec::new();
        for cell in cells {
            let is_empty =
                |(letter, values): &(Letter, Vec<Form>)| values.iter().all(|it| cell.region.at(*letter, it).is_none());
            let Some((letter, values)) = cell.region.strips().filter(|strips| cell.value.is_err() || is_empty(strips))
            else {
                filled.push(cell);
                continue;
            };
            for (value, rest) in values.iter().flat_map(|value| Some((value, cell.region.at(letter, value)?))) {
                let inner =
                    self.with(&[(letter, value.ratio())], |query| query.filled_in(query.traced(&rest).0?.cells));
                let inner = match inner {
                    Err(error) if error.is_unanswerable() => vec![Cell { region: rest, value: Err(error) }],
                    inner => inner?,
                };
                let restored = |Cell { region, value: table }| {
                    Some(Cell { region: region.and_equal(letter, value)?.simplified(), value: table })
                };
                filled.extend(inner.into_iter().filter_map(restored));
            }
        }
        Ok(filled)
    }

    fn counts(self) -> Vec<Letter> {
        self.interpreter.symbols.alphabet().counts().filter(|&letter| letter < self.symbols()).collect()
    }

    /// Holds each cell against the numeric solver at its corners. One where that finds no answer loses its value.
    fn check(self, cells: &mut [Cell<Table>]) -> Result<Option<Step>> {
        let (counts, mut agreed) = (self.counts(), Vec::new());
        for Cell { region, value } in cells {
            let Ok(table) = &*value else { continue };
            let (mut refusal, before) = (None, agreed.len());
            for point in region
                .corners(&counts)
                .into_iter()
                .filter(|point| point.iter().all(|it| it.1 <= Ratio::whole(MOST_CHECKED)))
            {
                let numeric = || self.with(&point, |query| query.interpreter.rows(query.subject));
                let Some(numeric) = FOR_A_CHECK.attempt(numeric) else { continue };
                match numeric {
                    Ok((rows, _)) if self.at(table, &point)?.is_some_and(|own| Some(own) == self.at_rows(&rows)) => {
                        agreed.push(point)
                    }
                    Ok(_) => return Err(no_formula("what was derived does not agree with the numeric solver")),
                    Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
                    Err(error) if has_no_answer(&error) || error.cause() == Some(Cause::Endless) => {
                        refusal = Some(error)
                    }
                    Err(_) => {}
                }
            }
            if let Some(refusal) = refusal.filter(|_| agreed.len() == before) {
                *value = Err(refusal);
            }
        }
        agreed.sort();
        Ok(agreement(&agreed, MOST_NAMED, &self.interpreter.symbols.alphabet()).filter(|_| !counts.is_empty()))
    }

    /// `None` if it has no value there.
    fn at(self, table: &Table, point: &[(Letter, Ratio)]) -> Result<Option<Table>> {
        let (alphabet, mut there) = (self.interpreter.symbols.alphabet(), Table::default());
        let at = |number: &Ratio| alphabet.value_if_any(number, point, self.interpreter.context);
        for (face, chance) in table {
            let (Some(chance), Some(face)) = (at(chance)?, with_numbers(face, &mut |it| at(it).ok()?)) else {
                return Ok(None);
            };
            *there.entry(face.member()).or_default() += chance;
        }
        there.retain(|_, chance| !chance.is_zero());
        Ok(Some(there))
    }

    fn at_rows(self, rows: &Rows) -> Option<Table> {
        let row =
            |(row, chance): (&Row, Ratio)| if let Row::Face(face) = row { Some((face.clone(), chance)) } else { None };
        self.at(&rows.odds.chances().map(row).collect::<Option<_>>()?, &[]).ok()?
    }

    /// The cells for which the formula is claimed, and bounds that keep out those where a value may have been missed.
    fn claimed(self, found: &Found) -> Result<(Cells<'_>, Vec<Form>)> {
        let mut cells =
            Vec::from_iter(found.cells.iter().flat_map(|cell| Some((&cell.region, cell.value.as_ref().ok()?))));
        let failures =
            Vec::from_iter(found.cells.iter().flat_map(|cell| Some((&cell.region, cell.value.as_ref().err()?))));
        let counts = self.counts();
        // With several symbols, a lone point where walls fall together is left out, as a person would leave it.
        if let Some(&(_, main)) = cells.iter().find(|cell| cell.0.strips().is_none()).filter(|_| counts.len() > 1) {
            let origin = Vec::from_iter(counts.iter().map(|&letter| (letter, Ratio::ZERO)));
            let is_origin = |region: &Region| counts.iter().all(|&it| region.ends(&Form::letter(it))[1] == Some(0));
            let others = Vec::from_iter(cells.iter().copied().filter(|cell| !is_origin(cell.0)));
            if self.at(main, &origin)?.is_none() && hull(&others, &counts).iter().any(|form| form.constant < 0) {
                cells = others;
            }
        }
        let range = hull(&cells, &counts);
        let facts = Vec::from_iter(range.iter().cloned().map(Fact::natural));
        let is_missed = |(region, error): &&(&Region, &Error)| {
            let is_beyond_a_wall =
                error.cause() == Some(Cause::Endless) && found.has_recurred && region.and(&facts).is_none();
            !has_no_answer(error) && !is_beyond_a_wall
        };
        let is_wide = |failure: &&(&Region, &Error)| failure.0.strips().is_none();
        let widest = failures.iter().find(is_wide).or(failures.first()).filter(|_| cells.is_empty());
        match failures.iter().find(is_missed).or(widest) {
            Some((_, error)) if error.wants_numbers() || has_no_answer(error) => Err((*error).clone()),
            Some((_, error)) => Err(no_formula(error.message())),
            None if cells.is_empty() => Err(no_formula("this never comes to a result")),
            None => Ok((cells, range)),
        }
    }

    fn tabulated(self, cells: &[(&Region, &Table)]) -> Result<Rows> {
        let mut alphabet = self.interpreter.symbols.alphabet();
        let mut combined =
            |values: Vec<Ratio>| piecewise(&mut alphabet, &Vec::from_iter(cells.iter().map(|cell| cell.0).zip(values)));
        let certain =
            cells.iter().map(|cell| cell.1.keys().next().filter(|_| cell.1.len() == 1)).collect::<Option<Vec<&Face>>>();
        if let Some(face) = certain.and_then(|faces| one_face(&faces, &mut combined)) {
            return Ok(Rows::of(Odds::certain(Row::Face(face)), None));
        }
        let is_numeric = cells.iter().flat_map(|cell| cell.1.keys()).any(|face| matches!(face, Face::Number(_)));
        let listed = |face: &Face| if is_numeric { face.member() } else { face.clone() };
        let faces = cells.iter().flat_map(|cell| cell.1.keys()).map(|face| (Row::Face(listed(face)), 1u64.into()));
        let (mut rows, mut chances) = (Vec::from_iter(in_order(Odds::merged(faces)).outcomes().cloned()), Vec::new());
        if rows.iter().any(Row::is_symbolic) && cells.len() > 1 {
            return Err(no_formula("its outcomes are formulas, so ask for its mean, its variance or one comparison"));
        }
        // The first has the chance that the others leave.
        rows.reverse();
        for row in &rows[..rows.len() - 1] {
            let chance =
                |table: &Table| table.iter().filter(|it| Row::Face(listed(it.0)) == *row).map(|it| it.1.clone()).sum();
            chances.push(combined(cells.iter().map(|cell| chance(cell.1)).collect()));
        }
        Ok(Rows::of(in_order(Odds::with_rest(rows, chances)), None))
    }
}

fn has_no_answer(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::BadInput | ErrorKind::NoAnswer) && !error.wants_numbers()
}

fn table(law: super::law::Law) -> Result<Table> {
    let allowed = allowed(&law)?;
    let row = |(measure, chance): (Measure, Ratio)| match measure {
        Measure::Chance(Value::Plain(face)) if !chance.is_zero() => Some((face, chance / &allowed)),
        _ => None,
    };
    let table = Table::from_iter(law.into_iter().filter_map(row));
    if table.is_empty() { Err(Error::no_answer("this never stops")) } else { Ok(table) }
}

fn with_numbers(face: &Face, change: &mut dyn FnMut(&Ratio) -> Option<Ratio>) -> Option<Face> {
    Some(match face {
        Face::Number(number) => Face::Number(change(number)?),
        Face::Tuple(parts) => Face::Tuple(parts.iter().map(|part| with_numbers(part, change)).collect::<Option<_>>()?),
        _ => face.clone(),
    })
}

/// One number or tuple for the certain values of all the cells.
fn one_face(faces: &[&Face], combined: &mut dyn FnMut(Vec<Ratio>) -> Ratio) -> Option<Face> {
    let Face::Tuple(first) = faces[0] else {
        let number = |face: &&Face| if let Face::Number(number) = face { Some(number.clone()) } else { None };
        return Some(Face::Number(combined(faces.iter().map(number).collect::<Option<_>>()?)));
    };
    let part = |place: usize| {
        let parts = faces.iter().map(|face| if let Face::Tuple(parts) = face { parts.get(place) } else { None });
        one_face(&parts.collect::<Option<Vec<_>>>()?, combined)
    };
    Some(Face::Tuple((0..first.len()).map(part).collect::<Option<_>>()?))
}

/// Bounds that all the regions keep to: on each symbol, and whatever else says more.
fn hull(cells: &[(&Region, &Table)], counts: &[Letter]) -> Vec<Form> {
    let facts = cells.iter().flat_map(|cell| &cell.0.facts).filter(|fact| matches!(fact, Fact::Natural(_)));
    let mut bounds: Vec<Form> = Vec::new();
    for form in counts.iter().map(|&letter| Form::letter(letter)).chain(facts.map(|fact| fact.form().clone())) {
        let least = cells.iter().map(|cell| cell.0.ends(&form)[0]).min().flatten();
        let Some(bound) = least.map(|least| form.shifted(-least)) else { continue };
        let known = Region::all([])
            .with(&Vec::from_iter(bounds.iter().cloned().map(Fact::natural)))
            .expect("they have letters");
        if !known.implies(&Fact::natural(bound.clone())) {
            bounds.push(bound);
        }
    }
    bounds
}
