//! Formulas are printed for SymPy to read, but it has meanings of its own for some names.

use crate::syntax::tree::VariableKind;
use crate::{Advice, Answer, Exact, Formula, Outcome, Program, Solution};

/// Each of Python's and SymPy 1.14's names for which `sympify(name + " + 1")` is not `Symbol(name) + 1`.
const TAKEN: &str = include_str!("sympy.txt");

/// The program's symbols that SymPy would misread.
pub fn misread(program: &Program) -> Vec<&str> {
    let symbols = program.tree.variables.iter().filter(|variable| variable.kind == VariableKind::Symbol);
    symbols.map(|symbol| &*symbol.name).filter(|&name| TAKEN.split_whitespace().any(|taken| taken == name)).collect()
}

/// A note for each of the `misread` names that this answer shows, which is then struck off.
pub fn notes(answer: &Answer, misread: &mut Vec<&str>) -> Vec<Advice> {
    let shown = misread.extract_if(.., |name| solution_has(answer.solution(), name));
    let note = |name| {
        format!("SymPy has its own meaning for `{name}`, and would misread the formula; for SymPy, rename the symbol")
    };
    shown.map(|name| note(name).into()).collect()
}

fn solution_has(solution: &Solution, name: &str) -> bool {
    let in_chance = |chance: &Exact| matches!(chance, Exact::Formula(formula) if formula_has(formula, name));
    match solution {
        Solution::EnclosedChance(_) | Solution::EnclosedDistribution(_) => false,
        Solution::Chance(chance) => in_chance(chance),
        Solution::Value(outcome) => outcome_has(outcome, name),
        Solution::Distribution(all) => {
            all.outcomes().iter().any(|outcome| outcome_has(outcome, name)) || all.chances().iter().any(in_chance)
        }
    }
}

fn outcome_has(outcome: &Outcome, name: &str) -> bool {
    match outcome {
        Outcome::Formula(formula) => formula_has(formula, name),
        Outcome::Tuple(parts) => parts.iter().any(|part| outcome_has(part, name)),
        _ => false,
    }
}

fn formula_has(formula: &Formula, name: &str) -> bool {
    formula.symbols().iter().any(|symbol| symbol == name)
}
