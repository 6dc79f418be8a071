//! Spelling must not matter. Random questions are written in several ways, which must agree, and take about as many
//! steps as each other.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

use super::bounds::is_enclosed;
use super::judge::{Rows, rows};
use super::patience::steps;
use crate::Program;

const SPELLINGS: u64 = 6;
/// The costliest spelling may take so many times the steps of the cheapest, and a few more.
const FACTOR: u64 = 5;
const SLACK: u64 = 500;
const MOST_STEPS: u64 = 200_000;

const ROLLS: &[&str] = &["d20", "3d6", "d100", "12d6", "4d6kh3", "2d20kl1", "d6!", "d8!!", "x", "y", "x", "y", "3"];
const READINGS: &[&str] = &["sum(#)", "max(#)", "min(#)", "count(#, >= 5)", "distinct(#)", "largest_set(#)"];
const POOLS: &[&str] = &["5d6", "8d10", "20d6", "4d6!!", "draw(5, {1..13: 4})"];

/// All its numbers are whole.
enum Phrase {
    Written(&'static str),
    /// A reading of a pool.
    Read(&'static str, &'static str),
    /// Its operands may change places.
    Both(Box<Phrase>, &'static str, Box<Phrase>),
    Less(Box<Phrase>, Box<Phrase>),
    Exceeds(Box<Phrase>, Box<Phrase>),
}

struct Dice(Xoshiro256PlusPlus);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0.next_u64() as usize % bound
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.below(choices.len())]
    }

    fn number(&mut self, depth: usize) -> Box<Phrase> {
        Box::new(match self.below(if depth == 0 { 3 } else { 9 }) {
            0 | 1 => Phrase::Written(self.pick(ROLLS)),
            2 => Phrase::Read(self.pick(READINGS), self.pick(POOLS)),
            3 => Phrase::Less(self.number(depth - 1), self.number(depth - 1)),
            _ => {
                Phrase::Both(self.number(depth - 1), self.pick(&["+", "+", "*", "max", "min"]), self.number(depth - 1))
            }
        })
    }

    fn condition(&mut self) -> Box<Phrase> {
        let bound =
            if self.below(2) == 0 { Phrase::Written(self.pick(&["8", "15", "40"])).into() } else { self.number(0) };
        Box::new(Phrase::Exceeds(self.number(2), bound))
    }

    fn question(&mut self) -> (&'static str, Box<Phrase>) {
        match self.below(6) {
            0 | 1 => ("", self.condition()),
            2 => ("", Phrase::Both(self.condition(), self.pick(&["and", "or"]), self.condition()).into()),
            _ => (self.pick(&["", "mean", "mean", "var"]), self.number(2)),
        }
    }
}

struct Speller {
    dice: Dice,
    statements: Vec<String>,
}

impl Speller {
    fn spell(&mut self, part: &Phrase) -> String {
        let (swaps, adds_one) = (self.dice.below(2) == 0, self.dice.below(2) == 0);
        let text = match part {
            Phrase::Written(text) => text.to_string(),
            Phrase::Read(reading, pool) => reading.replace('#', &self.named(pool.to_string())),
            Phrase::Both(a, operator, b) => {
                let [a, b] = if swaps { [b, a] } else { [a, b] }.map(|part| self.spell(part));
                if operator.starts_with('m') {
                    format!("{operator}({a}, {b})")
                } else {
                    format!("({a} {operator} {b})")
                }
            }
            Phrase::Less(a, b) if swaps => format!("(-{} + {})", self.spell(b), self.spell(a)),
            Phrase::Less(a, b) => format!("({} - {})", self.spell(a), self.spell(b)),
            Phrase::Exceeds(a, b) => match (self.spell(a), self.spell(b), swaps, adds_one) {
                (a, b, false, false) => format!("({a} > {b})"),
                (a, b, false, true) => format!("({a} >= {b} + 1)"),
                (a, b, true, false) => format!("({b} < {a})"),
                (a, b, true, true) => format!("(not {a} <= {b})"),
            },
        };
        self.named(text)
    }

    /// Perhaps by a `let` or a `def`.
    fn named(&mut self, text: String) -> String {
        let name = format!("part{}", self.statements.len());
        let (statement, call) = match self.dice.below(8) {
            0 | 1 => (format!("let {name} = {text}"), name),
            2 => (format!("def {name} = {text}"), name),
            3 => (format!("def {name}(it) = it"), format!("{name}({text})")),
            _ => return text,
        };
        self.statements.push(statement);
        call
    }
}

struct Spelled<'a> {
    source: &'a str,
    steps: u64,
    /// Those of an exact answer.
    rows: Option<Rows>,
    has_bounds: bool,
}

struct Likeness {
    is_answered: bool,
    /// The cheapest and the costliest spelling, if they are too far apart.
    uneven: Option<String>,
}

/// Holds programs that ask the same to the same answer.
fn hold_alike(sources: &[String]) -> Likeness {
    let mut all = Vec::new();
    for source in sources {
        let program = Program::parse(source).unwrap_or_else(|error| panic!("{source}: {error}"));
        let (answers, steps) = steps(MOST_STEPS, |context| program.answer(&context));
        let has_bounds = answers.as_ref().is_ok_and(|it| is_enclosed(&it[0]));
        all.push(Spelled {
            source,
            steps,
            has_bounds,
            rows: answers.ok().filter(|_| !has_bounds).map(|it| rows(&it[0])),
        });
    }
    all.sort_by_key(|it| it.steps);
    let (cheapest, costliest) = (&all[0], &all[all.len() - 1]);
    // `and` and `or` stop at a first operand that settles them, though the other be costly or have only bounds.
    let is_certain = cheapest.rows.as_ref().is_some_and(|rows| rows.len() == 1);
    for other in &all {
        let is_excused = is_certain && other.has_bounds || other.rows.is_none() && other.steps == MOST_STEPS;
        assert!(
            other.rows == cheapest.rows || is_excused,
            "these disagree:\n  {}\n  {}",
            cheapest.source,
            other.source
        );
    }
    let is_uneven = !is_certain && costliest.steps > FACTOR * cheapest.steps + SLACK;
    let uneven =
        is_uneven.then(|| [cheapest, costliest].map(|it| format!("{} steps: {}", it.steps, it.source)).join("\n"));
    Likeness { is_answered: cheapest.rows.is_some(), uneven }
}

/// The order of operands does change the cost of a few questions, so one in a hundred may be uneven.
fn hold_respelled(seeds: std::ops::Range<u64>) {
    let (count, mut uneven, mut answered) = (seeds.end - seeds.start, 0, 0);
    for seed in seeds {
        let (statistic, question) = Dice(Xoshiro256PlusPlus::seed_from_u64(seed)).question();
        let spelling = |way: u64| {
            let dice = Dice(Xoshiro256PlusPlus::seed_from_u64(seed * SPELLINGS + way));
            let mut speller = Speller { dice, statements: vec!["let x = d20; let y = 2d6".into()] };
            let query = speller.spell(&question);
            format!("{}; {statistic}({query})", speller.statements.join("; "))
        };
        let likeness = hold_alike(&Vec::from_iter((0..SPELLINGS).map(spelling)));
        answered += u64::from(likeness.is_answered);
        if let Some(costs) = likeness.uneven {
            println!("seed {seed}: {costs}\n");
            uneven += 1;
        }
    }
    assert!(uneven * 100 <= count, "{uneven} questions cost far more in one spelling");
    assert!(answered * 10 >= 8 * count, "only {answered} questions were answered");
}

#[test]
fn respelled() {
    hold_respelled(0..40);
}

#[test]
#[ignore = "long"]
fn long_respelled() {
    let seeds = super::long_seeds();
    hold_respelled(seeds.start..seeds.start + (seeds.end - seeds.start) / 10);
}

#[test]
fn an_until_costs_about_what_its_recursion_does() {
    let mut dice = Dice(Xoshiro256PlusPlus::seed_from_u64(0));
    for _ in 0..20 {
        let (die, goal) = (dice.pick(&["d6", "2d6", "d20", "d100", "d{0, 1, 5}"]), 20 + dice.below(200));
        let question = dice.pick(&["mean(#)", "var(#)", "# <= 10", "# % 2"]);
        let ask = |rolls: &str| question.replace('#', rolls);
        let likeness = hold_alike(&[
            format!("let r = {die} until sum(r) >= {goal}; {}", ask("size(r)")),
            format!("let r = {die} until {goal} - 1 < sum(r); let n = size(r); {}", ask("n")),
            format!("def f(t) = if t >= {goal} then 0 else 1 + f(t + {die}); {}", ask("f(0)")),
            format!(
                "def f(left, n) = if left <= 0 then n else f(left - {die}, n + 1); {}",
                ask(&format!("f({goal}, 0)"))
            ),
            format!("def f(t) = (let u = t + {die}; if u < {goal} then f(u) + 1 else 1); {}", ask("f(0)")),
        ]);
        assert_eq!(likeness.uneven, None);
    }
}
