//! Questions at the edges of formulas, games and bounds, where a method could answer wrongly in place of refusing.

use crate::support::{plain, run, snapshot, snapshot_runs};

fn are_refused(name: &str, cases: &[(&str, &str)]) {
    let mut transcript = Vec::new();
    for (source, words) in cases {
        let run = run(&[source]);
        assert!(run.refusal(2).contains(words), "{run}");
        transcript.push(run.to_string());
    }
    snapshot(name, transcript.join("\n"));
}

#[test]
fn a_game_has_the_value_of_best_play() {
    for (source, value) in [
        ("def v = min(1/10^400, v); v", "0"),
        ("def v = max(-1, v); v", "0"),
        ("def a = max(a, 1 + b); def b = -2 + a/2; a", "0"),
        ("def a = max(a, (9 + b)/2); def b = (b + e - 3)/3; def e = min((a - 2)/2, e); a", "15/4"),
        ("def v = 1 + 0.75 * mean(v) - 0.5 * mean(v); v", "4/3"),
        ("def v = min(10, 1 + 2 * v); v", "10"),
        ("def v = let r = d6; if r >= mean(v) - 1 then r else v - 1; mean(v)", "4"),
        ("def v = if v < 3 then 1 + v/2 else 0; v", "2"),
    ] {
        assert_eq!(plain(&[source]), value, "{source}");
    }
    are_refused(
        "unproved_games",
        &[("def v = max(v, 6 - v/2); v", "no proof"), ("def v = if v < 1 then (v + 1)/2 else 5; v", "no proof")],
    );
    let never_stops = "def f = if d3 == 1 then max(1, mean(f)) else (f + f)/4; mean(f)";
    assert!(run(&[never_stops, "--approx"]).refusal(2).contains("never stop"));
}

#[test]
fn a_choice_is_named_as_the_program_names_it() {
    let game = "def v(t) = (let roll = mean(if d3 == 1 then v(0) / 2 else v(min(t + 1, 3))); let hold = t; max(roll, hold)); v(0)";
    let told = run(&[game, "--explain"]);
    assert!(told.answer().contains(": roll") && told.answer().contains(": hold"), "{told}");
    snapshot("named_choices", told);
}

#[test]
fn no_error_hides_behind_bounds() {
    are_refused(
        "rare_errors",
        &[
            ("let x = d6!; 1/(x - 199) > 0", "divide by zero"),
            ("let x = d6!; sqrt(150 - x) > 12", "square root"),
            ("let x = d6!; chance(x / 200)", "a chance lies"),
            ("let r = d6 until last(r) == 6; mean(1 / (size(r) - 500))", "divide by zero"),
            ("def f(k) = if d2 == 1 then 1 / (k - 100) else f(k + 1); f(1) > 0", "divide by zero"),
        ],
    );
    // An exploding die never totals 6.
    for source in ["let x = d6!; 1/(x - 6) > 0", "let x = d6!; x == 199 or 1/(x - 199) > 0"] {
        assert!(plain(&[source]).contains(".."), "{source}");
    }
    assert!(plain(&["mean(1/(largest_set(2d6!) + 1))"]).starts_with("0.4552469135"));
}

#[test]
fn a_formula_shows_its_range_in_every_format() {
    let source = "symbol n; let x = d(n); mean((x * x - 400) / (x - 20))";
    for format in ["table", "plain", "csv", "latex", "markdown", "json"] {
        assert!(run(&[source, "--format", format]).to_string().contains("n from 1 to 19"), "{format}");
    }
    snapshot_runs(
        "formula_ranges",
        &[&[source, "--format", "plain"], &[source, "--format", "csv"], &[source, "--format", "latex"]],
    );
    assert!(run(&[source, "--at", "n=201"]).refusal(2).contains("divide by zero"));
    let waits = "symbol n, p; let r = chance(p) until sum(r) >= n; mean(size(r))";
    assert_eq!(plain(&[waits]), "Piecewise((1, Eq(n, 0)), (n/p, True))");
    let down = "symbol n; def f(k) = if k == 0 then 0 else (let q = (k - 900)^2 / ((k - 900)^2 + 1); if chance(q) then 1 / q else 0) + f(k - 1); mean(f(n))";
    assert_eq!([899, 900, 901].map(|n| plain(&[down, "--at", &format!("n={n}")])), ["899", "899", "900"]);
    let far = "symbol n; let q = (n - 1000)^2 / ((n - 1000)^2 + 1); def f(k) = if k == 0 then 0 else (if chance(q) then 1 / q else 0) + f(k - 1); mean(f(n))";
    assert_eq!(plain(&[far]), "Piecewise((0, Eq(n, 1000)), (n, True))");
}

#[test]
fn a_symbol_may_have_a_range_or_be_a_threshold() {
    for (source, formula) in [
        ("symbol b; d20 + b >= 15", "Piecewise((1, b >= 14), ((b + 6)/20, b >= -5), (0, True))"),
        ("symbol ac in 10..25; d20 + 5 >= ac", "(26 - ac)/20"),
        ("symbol b in -5..10, p; chance(p) and d20 + b >= 15", "(b + 6)*p/20"),
        ("symbol n, b; mean(repeat(n, d20 + b >= 15))", "Piecewise((n, b >= 14), (n*(b + 6)/20, b >= -5), (0, True))"),
        ("symbol n in 6..20; d(n) >= 5", "(n - 4)/n"),
        ("symbol p between 0 and 1/2; chance(p) or chance(p)", "p*(2 - p)"),
    ] {
        assert_eq!(plain(&[source]), formula, "{source}");
    }
    are_refused(
        "symbol_ranges",
        &[
            ("symbol p; d100 <= 100 * p", "if it is whole"),
            ("symbol p; chance(p) and d6 > p", "if it is whole"),
            ("symbol p between 0 and 6; d6 > p", "if it is whole"),
            ("symbol a, b in 1..6; a + b", "alone"),
            ("symbol n in 6..1; n", "least"),
            ("symbol n in 0..1/2; n", "whole numbers"),
            ("symbol n in 1..d6; n", "plain numbers"),
        ],
    );
    assert!(run(&["symbol ac in 10..25; d20 >= ac", "--at", "ac=9"]).refusal(2).contains("from 10 to 25"));
}

#[test]
fn a_chain_of_handfuls_keeps_its_dice_apart() {
    let urn = "def s(h) = (let c = draw(1, h); pool(without(h, c), 1 - c))";
    for (source, value) in [
        ("def s(h) = 2d2; max(stationary(s, 2d2)) == 2", "3/4"),
        ("def s(h) = pool(keep(h, 6), (3 - count(h, 6))d6); stationary(s, 3d6) == 18", "1"),
        ("def s(x) = (x % 2 + 1)d2; size(stationary(s, 1)) == 2", "1/2"),
        (&format!("{urn}; stationary(s, {{0, 0, 0}}) == 1"), "3/8"),
    ] {
        assert_eq!(plain(&[source]), value, "{source}");
    }
}

#[test]
fn a_chain_may_settle_elsewhere_at_one_value() {
    let stuck = "stationary([[1 - p, p], [0, 1]], 1)";
    assert_eq!(plain(&[&format!("symbol p; {stuck} == 2")]), "Piecewise((0, Eq(p, 0)), (1, True))");
    assert_eq!(plain(&[&format!("solve(P({stuck} == 1) == 1 - p/2 for p between 0 and 1)")]), "0");
    assert_eq!(plain(&[&format!("argmin(P({stuck} == 2) - p/2 for p between 0 and 1)")]), "0");
    let both = run(&[&format!("solve(P({stuck} == 2) == p for p between 0 and 1)")]);
    assert!(both.refusal(2).contains("several solutions: 0, 1"));
}

#[test]
fn bounds_never_show_a_chance_as_certain() {
    let rare = "def f(n) = if n == 0 then \"lost\" else if d2 == 1 then \"won\" else f(n - 1); f(70)";
    assert!(run(&[rare, "--approx"]).answer().contains(">99.99%"));
}
