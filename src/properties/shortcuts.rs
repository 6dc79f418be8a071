//! Fast paths that only larger questions reach, against the general method.

use super::judge::rows;
use crate::{Context, Program, Solution};

const DUEL: &str = "def f(a, b) = if a <= 0 then false else if b <= 0 then true else";

fn hold(source: &str) {
    let program = Program::parse(source).unwrap();
    let [quick, general] = [Context::new(), Context::new().without_shortcuts()].map(|it| program.answer(&it).unwrap());
    assert!(rows(&quick[0]) == rows(&general[0]), "{source}");
}

#[test]
fn compiled_lets() {
    hold("let a = d20; let b = d20; let c = d20; a + b > c and a + c > b and b + c > a");
    hold("let a = d20 - 10; let b = d30 - 9; (a * b) % 7 + a // (2 * b - 1) + abs(b)^(a % 3) + (a != b)");
    hold("let a = d20; let b = d20; if b == a then 0 else a // (b - a)");
    hold("let a = d20; let b = d20 * 10^8; max(a * b * b * b, b - a) / 3");
    hold("let a = d12; let b = d{1..20: 10^30, 21}; (a > b, if odd(a + b) then \"odd\" else \"even\") given a != b");
    hold("let p = shuffle(1..4); p[4] - p[1] in p[1..2]");
    hold("let p = sort(4d3); (if 2 in p then position(p, 2) else 0) not in pool(p)");
    hold("let a = d6; let b = d6; (d20 > a) + (d20 > b) + (d20 > a + b) + 2d4 + d4 + a");
    hold("let a = 3d6; let b = 3d6; let c = 3d6; max(a) <= max(min(b), min(c)) or max(c) <= min(a) + min(b)");
}

#[test]
fn compiled_recipes() {
    hold(&format!("{DUEL} f(a - (if d20 > 10 then 2d6 else 0), b - (if d20 > 8 then d8 else 0)); f(15, 15)"));
    hold(&format!("{DUEL} not f(b - d{{0, 0, 1, 3}}, a); f(12, 12)"));
    hold("def f(n, t) = if n == 0 then t else choose(n -> f(n - 1, t + 1/2), 1/3 -> 2 - f(n - 1, t)); f(30, 0)");
    hold(
        "def f(n, run, best) = if n == 0 then best else if d3 == 1 then f(n - 1, 0, best) else f(n - 1, run + 1, max(best, run + 1)); f(40, 0, 0)",
    );
    hold(
        "def f(n, x) = if n == 40 then x else if n == 35 and d2 == 1 then f(30, 0) else f(n + 1, max(x + dF, 0) % 5); f(0, 0)",
    );
    hold("def f(deck, t) = if t > 6 then t else (let c = draw(1, deck); f(without(deck, c), t + c)); f({1..4: 3}, 0)");
    hold("def f(n) = if n == 1 then 0 else 1 + f(d(n)); var(f(70))");
    hold("def f(t) = if t >= 150 then 0 else 1 + f(t + d70); var(f(0))");
    hold("def f(t) = if t >= 150 then t else f(t + d70 - 1); f(0)");
    hold("def f(r, b) = if r == 0 then b else if chance(r / (r + b)) then f(r - 1, b) else f(r, b - 1); f(12, 12)");
}

#[test]
fn a_die_in_stages() {
    hold("let r = d101 until sum(r) >= 150; size(r)");
    hold("let r = d64 until sum(r) > 100 or last(r) == 7; var(sum(r) - count(r, > 40))");
    hold("let r = d50 / 2 until sum(r) >= 40; sum(r)");
}

#[test]
fn a_long_table_is_read_from_its_marks() {
    let program = Program::parse("let r = d200 until last(r) == 1; 2 * size(r)").unwrap();
    let answers = program.answer(&Context::new()).unwrap();
    let Solution::Distribution(table) = answers[0].solution() else { panic!() };
    // It takes 4,135 misses in a row to get under one chance in a billion.
    let last = 4135;
    let misses = |count: usize| num_traits::pow(num_rational::BigRational::new(199.into(), 200.into()), count);
    assert_eq!((table.outcomes().len(), table.outcomes()[last].to_string()), (last + 1, format!(">={}", 2 * last + 2)));
    assert_eq!(table.median().unwrap().to_string(), "278");
    let exact = |chance: &crate::Exact| num_rational::BigRational::from(chance.as_fraction().unwrap().clone());
    let (chances, at_least, at_most) = (table.chances(), table.at_least(), table.at_most());
    for row in [0, 1, 15, 16, 255, 256, 257] {
        assert_eq!(exact(&at_least[row]), misses(row));
        assert_eq!(exact(&chances[row]), misses(row) - misses(row + 1));
        assert_eq!(exact(&at_most[row]), misses(0) - misses(row + 1));
        assert_eq!(exact(&table.chance_between(row..300)), misses(row) - misses(300));
    }
    assert_eq!(chances[last], table.chance_between(last..last + 5));
    assert_eq!((&chances[last], at_most[last].to_string()), (&at_least[last], "1".into()));
}

#[test]
fn a_large_die_in_bins() {
    for game in [
        "max(d600, mean(v) - 1)",
        "min(2d300, mean(v) + 3/2)",
        "max(d{1..599, 900: 20}, 0.99 * mean(v), 550)",
        "let x = d600; if x >= mean(v) - 2 then x else v - 2",
        "let x = d600; if x > 450 then max(x, mean(v) + 10) / 2 else max(x, mean(v) - 5)",
        "let x = d600; max(abs(x - 200), mean(v) - 1)",
        "let x = d600; max(x % 7 + x, mean(v) - 1)",
        "let x = d600; let again = mean(v) - 1; mean(max(x + (if d2 == 1 then 9 else 0), again))",
        "if d2 == 1 then max(d600, mean(v) - 1) else min(d700, mean(v) + 1)",
        "max(d600, mean(v))",
        "let x = d600; if x in 1..10 then 0 else max(x, mean(v) - 5)",
        "let x = d600; max(max(pool(x, 7)) + count({1, 2}, x), mean(v) - 5)",
        "let x = d600; if chance(x / 600) then max(x, mean(v) - 5) else (x % 2)d2",
        "let x = d600; max(max(x / k + 100 * k for k in 1..3), mean(v) - 5)",
    ] {
        hold(&format!("def v = {game}; mean(v)"));
    }
    hold("def v(n) = max(d600 - 20 * n, mean(v((n + 1) % 3)) - 1); mean(v(0))");
}
