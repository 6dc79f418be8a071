//! A formula is true wherever it claims to be.

use oddsmith::{Answer, Context, Exact, Formula, Fraction, Outcome, Program, Solution};

use crate::support::{plain, run, snapshot_runs};

const THRESHOLD: &str = "def f(k) = k == 0 or (chance(if k > 6 then 1/3 else 3/4) and f(k - 1)); f(n)";
const GEOMETRIC: &str = "def f(k) = if k == 0 then 0 else 1 + 2 * p * f(k - 1); f(n)";
const CANCELLED: &str = "def f(k) = if k == 0 then 0 else chance(k / n) + f(k - 1); mean(f(n))";

fn answer(source: &str) -> Answer {
    Program::parse(source).unwrap().answer(&Context::new()).unwrap().remove(0)
}

fn formula(source: &str) -> Formula {
    match answer(source).solution() {
        Solution::Chance(Exact::Formula(formula)) | Solution::Value(Outcome::Formula(formula)) => formula.clone(),
        other => panic!("{source} gives {other:?}"),
    }
}

/// The formula, and the program with these values set, both give what the program gives with the values written in.
fn assert_true(question: &str, points: &[Vec<(&str, Fraction)>]) {
    let names = Vec::from_iter(points[0].iter().map(|it| it.0)).join(", ");
    let (source, context) = (format!("symbol {names}; {question}"), Context::new());
    let formula = formula(&source);
    for point in points {
        let written: String = point.iter().map(|(name, value)| format!("def {name} = {value}; ")).collect();
        let expected = answer(&(written + question)).solution().as_fraction().cloned();
        assert_eq!(formula.at(point, &context).ok(), expected, "{question} is {formula} at {point:?}");
        let set = point.iter().try_fold(Program::parse(&source).unwrap(), |it, (name, to)| it.at(name, to.clone()));
        let got = set.unwrap().answer(&context).unwrap()[0].solution().as_fraction().cloned();
        assert_eq!(got, expected, "{question} at {point:?}");
    }
}

#[test]
fn every_count_from_zero_up() {
    let sum = |term: &str, query: &str| format!("def f(k) = if k <= 0 then 0 else {term} + f(k - 1); {query}");
    let points = Vec::from_iter((0..=12).map(|n| vec![("n", Fraction::from(n))]));
    for question in [
        THRESHOLD.into(),
        CANCELLED.into(),
        sum("(if k == 4 then 9 else 2)", "f(n)"),
        sum("(if k > 8 then d4 else if k > 3 then d6! else 1)", "var(f(n))"),
        sum("(2 * k == 7) + (2 * k < 11) + (3 >= k)", "f(n)"),
        sum("chance(k / n)", "var(f(n))"),
        sum("max(k, 5)", "f(n - 2) + 2 * f(n)"),
        sum("min(k, 5)", "f(2 * n)"),
        sum("abs(k - 4)", "f(10 - n)"),
        sum("abs(k - 4)", "f(n^2)"),
        sum("1", "f(2^n)"),
        sum("(if k > 100 then 2 else if k > 3 then 3 else 1)", "f(20 * n)"),
        sum("d6", "mean(f(n)^2)"),
        "def f(k) = if k == 0 then 1 else k * f(k - 1) + 1; f(n)".into(),
        sum("(k < 5 and odd(k))", "f(n) + n"),
        sum("min(k, 2)", "def g(j) = if j == 0 then 0 else f(j) + g(j - 1); g(n)"),
        sum("(let q = (k - 9)^2 / ((k - 9)^2 + 1); if chance(q) then 1 / q else 0)", "mean(f(n))"),
        "def f(k) = if k <= 3 then d2 else 1 + f(k - 1); mean(f(n))".into(),
        "def f(k) = if k > 2 then d4 else if k == 0 then 0 else 1 + f(k - 1); var(f(n))".into(),
        "def f(k) = if k <= 3 then k^2 else 1 + f(k - 1); f(n)".into(),
        "def f(k) = if k > 5 then 0 else if k == 0 then 1 else 2 * f(k - 1); f(n)".into(),
    ] {
        assert_true(&question, &points);
    }
}

#[test]
fn poles_and_vanishing_weights() {
    let chances = || [0, 1, 2, 4].map(|quarters| ("p", Fraction::new(quarters, 4)));
    let points = Vec::from_iter((0..5).flat_map(|n| chances().map(|p| vec![("n", Fraction::from(n)), p])));
    for question in [
        GEOMETRIC,
        "def f(k) = if k == 0 then 0 else (if k > 2 then 1 else 2) + 2 * p * f(k - 1); f(n)",
        "def f(k) = if k > 0 and chance(p) then 1 + f(k - 1) else 0; mean(f(n))",
        "def f(k) = k == 0 or (chance(if k > 2 then p else 1/3) and f(k - 1)); f(n)",
        "def wait = if chance(p) then 1 else 1 + wait; mean(if chance(p) then wait else 0)",
        "mean(if chance(p) then 1 / p else 0)",
    ] {
        assert_true(question, &points);
    }
}

#[test]
fn two_counts() {
    let points = Vec::from_iter((0..25).map(|it| vec![("n", Fraction::from(it / 5)), ("m", Fraction::from(it % 5))]));
    for query in ["f(n - m)", "f(n + m)", "f(n + 2 * m + 1)", "f(n) * f(m)"] {
        assert_true(&format!("def f(k) = if k <= 0 then 0 else min(k, 3) + f(k - 1); {query}"), &points);
    }
}

#[test]
fn a_pole_that_cancels_for_one_count_is_still_a_pole() {
    let point = |it: i32| vec![("n", Fraction::from(it / 5 + 1)), ("m", Fraction::from(it % 5))];
    assert_true("let r = d(n) until count(r, odd) == 3; size(r) < m", &Vec::from_iter((0..20).map(point)));
}

#[test]
fn a_bound_that_changes_nothing_makes_no_piece() {
    assert_eq!(plain(&["symbol n; def f(k) = if k <= 2 then k else 1 + f(k - 1); f(n)"]), "n");
    assert_eq!(
        plain(&["symbol n; def f(k) = if k == 0 then 0 else (if k > 40 then 2 else 2) + f(k - 1); f(n)"]),
        "2*n"
    );
}

#[test]
fn no_piece_relies_on_a_sum_that_runs_backwards() {
    let program = "symbol n; def f(k) = if k <= 2 then 0 else 1 / (k^2 + 1) + f(k - 1); f(n)";
    assert_eq!(plain(&[program]), "Piecewise((0, n <= 2), (Sum(1/(k^2 + 1), (k, 3, n)), True))");
}

#[test]
fn nothing_is_claimed_outside_the_range() {
    let source = "symbol n; def f(k) = k == 3 or choose(1 -> f(k - 1), 8 - k -> false); f(n)";
    assert_eq!(answer(source).range()[0].to_string(), "whole n from 3 to 8");
    let has_value = |n: i32| formula(source).at(&[("n", n.into())], &Context::new()).is_ok();
    assert_eq!([2, 3, 8, 9].map(has_value), [false, true, true, false]);
}

#[test]
fn nothing_is_claimed_where_a_loop_may_never_stop() {
    for result in ["1", "d2"] {
        for (recipe, start, stops_at) in [
            ("if k == 0 then END else if d2 == 1 then f(k, 1 - j) else f(k, j)", "n", 0),
            ("if k == 0 then END else if d2 == 1 then f(k - 2, j) else f(k, j)", "n", 4),
            ("if k <= 0 then END else if d3 == 1 then f(k - 1, j) else f(k + 1, j)", "n", 0),
            ("if k <= 0 then END else if j == 1 then f(k, j) else if d2 == 1 then f(k - 1, 0) else f(k, 1)", "n", 0),
            ("if k <= 0 or k >= n then END else if k == 5 then f(k, j) else f(k + d{-1, 1}, j)", "1", 4),
            ("if k <= 0 then END else if k == 1 then f(k, j) else f(k - 2, j)", "n", 4),
        ] {
            let source = format!("symbol n; def f(k, j) = {}; P(f({start}, 0) >= 1)", recipe.replace("END", result));
            let (program, context) = (Program::parse(&source).unwrap(), Context::new());
            let at = |n: i64| program.clone().at("n", n.into()).unwrap().answer(&context);
            assert!(at(stops_at).is_ok() && at(7).is_err() && at(301).is_err(), "{source}");
            if let Ok(answers) = program.answer(&context) {
                let most = answers[0].range().first().and_then(|range| range.most());
                assert!(most.is_some_and(|most| *most < 7.into()), "{source}");
            }
        }
    }
}

#[test]
fn a_division_that_has_cancelled_is_still_refused() {
    for query in ["f(n) / n", "f(n) * n^-1", "let x = g(n); x given x"] {
        let program = format!(
            "symbol n; def f(k) = if k == 0 then 0 else 1 + f(k - 1); def g(k) = k > 0 and (d6 == 6 or g(k - 1)); {query}"
        );
        assert_eq!(plain(&[&program, "--at", "n=2"]), "1");
        assert!(!run(&[&program, "--at", "n=0"]).refusal(2).is_empty(), "{query}");
    }
}

#[test]
fn pieces_in_each_format() {
    let [threshold, cancelled] = [THRESHOLD, CANCELLED].map(|question| format!("symbol n; {question}"));
    let geometric = format!("symbol n, p; {GEOMETRIC}");
    let nested = "symbol n, p; def f(k) = k == 0 or (chance(if k > 2 then p else 1/3) and f(k - 1)); f(n); f(2)";
    let labels = r#"symbol n; def f(k) = if k == 0 then "home" else choose(min(k, 3) -> f(k - 1), 1 -> "lost"); f(n)"#;
    let swept = "symbol n; def f(k, end) = if k == end then 0 else 1 + f(k - 1, end); f(n, end) for end in 1..2";
    snapshot_runs(
        "formula_pieces",
        &[
            &[&threshold, "--explain"],
            &[&threshold, "--format", "plain"],
            &[&threshold, "--format", "latex"],
            &[&cancelled, "--explain"],
            &[&geometric, "--format", "json"],
            &[nested],
            &[labels],
            &[swept],
        ],
    );
}

#[test]
fn sizes_agree_with_the_numeric_solver() {
    let points = Vec::from_iter((1..=9).map(|n| vec![("n", Fraction::from(n))]));
    for question in [
        "let r = d(2 * n) until odd(last(r)); distinct(r, even) == n",
        "let r = d(n) until distinct(r) == n; var(size(r))",
        "let r = d(n) until chance(1/2); var(distinct(r))",
        "let r = d2 until streak(r) == n; var(distinct(r, == n - 1))",
        "let a = d(n); let b = d(n); let c = d(n); a + b > c and a + c > b and b + c > a",
        "mean(4d(n)kh3)",
        "3d(n) % 3 == 0",
        "d(n) + 3 > 2d6",
        "mean(max((n)d6))",
        "count((n)d6, 6) >= 2",
        "distinct((n)d(n)) == n",
        "def lands(k) = if k <= 0 then k == 0 else lands(k - d3); lands(n)",
        "def f(k) = if k <= 0 or k >= 9 then 1 else f(k + dF) / 2; mean(f(n))",
    ] {
        assert_true(question, &points);
    }
}

#[test]
fn textbook_formulas_are_as_short_as_in_a_textbook() {
    let bets = "def bets(i) = if i == 0 or i == n then 0 else 1 + bets(i + d{-1, 1}); mean(bets(k))";
    for (question, expected) in [
        ("var(d(n))", "(n - 1)*(n + 1)/12"),
        ("var(repeat(n, chance(p)))", "n*p*(1 - p)"),
        ("let r = d(n) until distinct(r) == n; mean(size(r))", "n*harmonic(n)"),
        ("distinct((n)d(n)) == n", "factorial(n)/n^n"),
        (bets, "k*(n - k)"),
    ] {
        assert_eq!(plain(&[&format!("symbol k, n, p; {question}")]), expected);
    }
}

#[test]
fn derivations_and_refusals() {
    let ruin = "def f(i) = if i == 0 or i == n then i == n else choose(p -> f(i + 1), 1 - p -> f(i - 1)); f(k)";
    snapshot_runs(
        "formula_sizes",
        &[
            &["symbol n; mean(max(2d(n)))", "--explain"],
            &["symbol k; mean(max((k)d6))", "--explain"],
            &["symbol n; largest_set((n)d365) >= 2"],
            &["symbol n; even(d(n))", "--format", "latex"],
            &[&format!("symbol k, n, p; {ruin}"), "--explain"],
            &["symbol n; def fib(k) = if k < 2 then k else fib(k - 1) + fib(k - 2); fib(n)", "--format", "plain"],
            &["symbol n; mean(max((n)d(n)))"],
            &["symbol n; mean(max(draw(2, {0..n})))"],
        ],
    );
}

#[test]
fn a_guess_is_marked_in_every_format() {
    let question = "symbol n; mean(max(draw(2, {0..n})))";
    let lines = ["table", "plain", "json", "csv", "latex"].map(|format| [question, "--guess", "--format", format]);
    for line in &lines {
        assert!(run(line).to_string().contains("not proved"), "{line:?}");
    }
    let mut lines = Vec::from_iter(lines.iter().map(|line| &line[..]));
    lines.push(&["symbol n; mean(max((n)d(n)))", "--guess"]);
    lines.push(&["symbol n, m; mean(max(draw(2, {m..n})))", "--guess"]);
    snapshot_runs("formula_guesses", &lines);
}

#[test]
fn a_guess_is_not_made_for_values_that_leave_their_formula() {
    // The median keeps the formula from being derived.
    let question = |term: &str| format!("symbol n; {term} + 0 * median(d(n + 1))");
    assert_eq!(plain(&[&question("n"), "--guess"]), "n");
    for last in [30, 75] {
        let run = run(&[&question(&format!("min(n, {last})")), "--guess"]);
        assert!(run.refusal(2).contains("no formula fits"), "{last}");
    }
}
