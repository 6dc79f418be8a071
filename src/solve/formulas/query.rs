//! From a query to its rows: traces it, fills in the narrow regions that the methods leave, and checks the whole.

use super::bonus::is_bonus;
use super::law::{Measure, allowed};
use super::path::{Cell, Path, Scope};
use super::pieces::piecewise;
use super::tracer::Tracer;
use super::{Break, Traced, has_no_answer};
use crate::dice::Face;
use crate::eval::core::Node;
use crate::eval::infer::{Row, Rows, in_order};
use crate::eval::interpret::Interpreter;
use crate::eval::model::{Findings, Passage, Value, rooms};
use crate::exact::{Letter, Map, Odds, Ratio};
use crate::solve::recursion::Calls;
use crate::support::error::{Cause, Error, Result, no_formula};
use crate::support::hint::Remedy;
use crate::symbolic::region::{Fact, Form, Region, hull};
use crate::symbolic::{Meaning, Proviso, Step};
use crate::syntax::tree::VariableId;

type Cells<'a> = Vec<(&'a Region, &'a Table)>;

/// So often a query is traced again.
const MOST_ATTEMPTS: usize = 60;
/// So many single values are shorter than a formula with roots or products in it.
const FEW_PIECES: usize = 6;
/// A symbol that takes dice from never to always within so many whole values is likelier to be a chance.
const FEW_VALUES: usize = 2;

/// Outcomes with their chances.
pub type Table = Map<Face, Ratio>;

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
    starts: Vec<Ratio>,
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
            // A check that ran out of room looks like one that failed.
            self.interpreter.context.check()?;
            return derived.map_err(|error| error.at(self.subject.span));
        };
        let alphabet = self.interpreter.symbols.alphabet().clone();
        let is_symbol = |letter: &Letter| alphabet.name(*letter).is_some() && *letter >= self.symbols();
        let traced = Vec::from_iter((0..alphabet.meanings.len()).filter(is_symbol));
        // What is taken for granted about a die's letter says nothing about the symbols.
        let is_own = |it: &Proviso| !traced.iter().any(|&letter| alphabet.depends_on(&it.value, letter));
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
        let inner = outer.afresh(Calls::new(outer.context));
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
        let checked = self.check(&mut found.cells, &found.starts)?;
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
            let laws: Traced<_> = scope.cells(&mut |path| path.laws_of(self.subject, 0, &listed));
            match laws.map(|mut cells| cells.remove(0).value) {
                Ok(Ok(laws)) => {
                    let cell = |cell: &Cell<_>| Cell {
                        region: cell.region.clone().simplified(),
                        value: cell.value.clone().and_then(table),
                    };
                    let found = Found {
                        cells: laws.iter().map(cell).collect(),
                        passages: tracer.passages.take(),
                        has_recurred: tracer.has_recurred.get(),
                        starts: tracer.starts.take(),
                    };
                    return (Ok(found), tracer.has_sizes.get());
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

    /// A narrow region is gone through value by value if it has no formula, or one that is longer than its values.
    fn filled_in(self, cells: Vec<Cell<Table>>) -> Result<Vec<Cell<Table>>> {
        let mut filled = Vec::new();
        for cell in cells {
            let needs_values = |(letter, values): &(Letter, Vec<Form>)| match &cell.value {
                Ok(table) if values.len() <= FEW_PIECES && self.is_unwieldy(table) => true,
                Ok(_) => values.iter().all(|it| cell.region.at(*letter, it).is_none()),
                Err(_) => true,
            };
            let Some((letter, values)) = cell.region.strips().filter(needs_values) else {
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

    fn is_unwieldy(self, table: &Table) -> bool {
        let alphabet = self.interpreter.symbols.alphabet();
        let is_unwieldy = |meaning: &Meaning| matches!(meaning, Meaning::RootSum(_) | Meaning::Product(_));
        let mut numbers = table.iter().flat_map(|(face, chance)| face.number().into_iter().chain([chance.clone()]));
        numbers.any(|number| alphabet.holds_any(&number, &is_unwieldy))
    }

    pub(super) fn counts(self) -> Vec<Letter> {
        self.interpreter.symbols.alphabet().counts().filter(|&letter| letter < self.symbols()).collect()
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

fn table(law: super::law::Law) -> Result<Table> {
    let allowed = allowed(&law)?;
    let row = |(measure, chance): (Measure, Ratio)| match measure {
        Measure::Chance(Value::Plain(face)) if !chance.is_zero() => Some((face, chance / &allowed)),
        _ => None,
    };
    let table = Table::from_iter(law.into_iter().filter_map(row));
    if table.is_empty() { Err(Error::no_answer("this never stops")) } else { Ok(table) }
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
