//! Roll a die until it shows an odd face. What is the chance that every even face came first?

use crate::program::Program;
use crate::support::error::{Error, Result};

const QUESTION: &str = "symbol m; let r = d(2 * m) until odd(last(r)); P(distinct(r, even) == m)";

/// The evens puzzle for one die. It is two short programs, and nothing in the solver knows of it.
///
/// ```
/// use oddsmith::{Context, Evens, Outcome, Solution};
/// let context = Context::new();
/// let die = Evens::new(6)?;
/// for program in [die.program(), die.rolling_program()] {
///     assert_eq!(program.answer(&context)?[0].solution().as_fraction().unwrap().to_string(), "1/20");
/// }
/// let answers = Evens::formula_program().answer(&context)?;
/// let Solution::Value(Outcome::Formula(formula)) = answers[0].solution() else { panic!() };
/// assert_eq!(formula.to_string(), "1/binomial(2*m, m)");
/// assert!(Evens::new(7).is_err());
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Evens {
    pub(crate) sides: u64,
}

impl Evens {
    /// The puzzle for a die of so many sides, an even number from 2 up.
    pub fn new(sides: u64) -> Result<Evens> {
        if sides == 0 || sides % 2 == 1 {
            return Err(Error::bad_input(format!("the die needs an even number of sides, 2 or more, not {sides}")));
        }
        Ok(Evens { sides })
    }

    /// The program that derives the formula in `m`, half the number of sides.
    pub fn formula_program() -> Program {
        Program::parse(QUESTION).expect("the program is sound")
    }

    /// The same program, with m set for this die.
    pub fn program(&self) -> Program {
        Evens::formula_program().at("m", (self.sides / 2).into()).expect("the program has that symbol")
    }

    /// The puzzle as it is played, roll by roll: for simulating, or for solving without the formula.
    pub fn rolling_program(&self) -> Program {
        let source = format!("let r = d{} until odd(last(r)); distinct(r, even) == {}", self.sides, self.sides / 2);
        Program::parse(&source).expect("the program is sound")
    }
}
