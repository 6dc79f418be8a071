//! Lists, shuffles and Markov chains, at sizes that no count of every order reaches.

use num_bigint::BigInt;
use num_rational::BigRational;

use crate::support::{plain, snapshot_runs};

fn chance(source: &str) -> BigRational {
    plain(&[source]).trim().parse().unwrap()
}

fn ratio(top: i64, bottom: i64) -> BigRational {
    BigRational::new(top.into(), bottom.into())
}

#[test]
fn long_rows_follow_their_laws() {
    let (mut derangements, mut orders) = (BigInt::from(1), BigInt::from(1));
    for n in 1..=60 {
        (derangements, orders) = (derangements * n + if n % 2 == 0 { 1 } else { -1 }, orders * n);
    }
    assert_eq!(chance("let p = shuffle(1..60); all(p[i] != i for i in 1..60)"), BigRational::new(derangements, orders));
    let too_long: BigRational = (16..=30).map(|length| ratio(1, length)).sum();
    assert_eq!(chance("max(cycles(shuffle(1..30))) > 15"), too_long);
    assert_eq!(
        chance("let p = shuffle(1..12); mean(sum(p[i] > p[j] for i in 1..12 for j in i + 1..12))"),
        ratio(33, 1)
    );
    assert_eq!(chance("let r = [d6 for i in 1..50]; all(r[i] != r[i + 1] for i in 1..49)"), ratio(5, 6).pow(49));
    // The 8 girls go into the 13 gaps beside the 12 boys: C(13, 8) of C(20, 8).
    let apart = r#"let p = shuffle({"girl": 8, "boy": 12}); all("boy" in p[i..i + 1] for i in 1..19)"#;
    assert_eq!(chance(apart), ratio(1287, 125_970));
}

#[test]
fn the_longest_and_the_shortest_cycle_are_those_of_a_count() {
    for (end, tests) in [("max", ["> 3", ">= 3", "< 3", "<= 3"]), ("min", ["> 1", ">= 3", "< 2", "<= 2"])] {
        for test in tests {
            // Reading a card as well makes it go through the orders.
            let counted =
                chance(&format!("let p = shuffle(1..6); p[1] > 0 * p[2] + p[1] - 1 and {end}(cycles(p)) {test}"));
            assert_eq!(chance(&format!("{end}(cycles(shuffle(1..6))) {test}")), counted, "{end} {test}");
        }
    }
}

#[test]
fn only_the_row_that_comes_up_is_rolled() {
    let (table, arms) =
        ("[1..10: 0, 11..18: 2d6 + d4, 19..20: 10 * d100]", "1..10 -> 0, 11..18 -> 2d6 + d4, else -> 10 * d100");
    let wanted = chance(&format!("def loot = match(d20, {arms}); loot + loot >= 12"));
    assert_eq!(chance(&format!("def loot = {table}; loot[d20] + loot[d20] >= 12")), wanted);
    assert_eq!(chance(&format!("let loot = {table}; mean(loot[d20])")), ratio(543, 10));
}

#[test]
fn slices_are_hands_from_one_deck() {
    let drawn = "let a = draw(5, deck); let b = draw(5, without(deck, a))";
    let sliced = "let cards = shuffle(deck); let a = cards[1..5]; let b = cards[20..24]";
    let [drawn, sliced] =
        [drawn, sliced].map(|hands| chance(&format!("let deck = {{1..13: 4}}; {hands}; max(a) > max(b)")));
    assert_eq!(drawn, sliced);
}

#[test]
fn the_long_run_balances() {
    // A walk with these odds is twice as often in each state as in the next.
    assert_eq!(
        chance("def step(s) = clamp(s + d{-1, -1, 1}, 1, 40); stationary(step, 7) == 40"),
        ratio(1, (1 << 40) - 1)
    );
    assert_eq!(chance("def step(s) = if s in {0, 5} then s else s + d{-1, 1}; stationary(step, 2) == 5"), ratio(2, 5));
    assert_eq!(
        chance("def step(s) = if s == 0 then d{1, 3} else if s == 3 then 3 else 3 - s; stationary(step, 0) == 2"),
        ratio(1, 4)
    );
}

#[test]
fn answers() {
    snapshot_runs(
        "order_answers",
        &[
            &["shuffle({1: 2, 2})"],
            &["let die = [\"dagger\": 4, \"axe\": 12]; mean(d(die[weapon])) for weapon in die"],
            &["symbol a, b; stationary([[1 - a, a], [b, 1 - b]]) == 1", "--explain"],
            &["symbol n; after(n, [[0.9, 0.1], [0.5, 0.5]], 1) == 1", "--format", "plain"],
            &["stationary([[0.9, 0.1], [0.5, 0.5]]) == 1", "--simulate", "1000", "--seed", "1"],
            &["let r = [d6!, d6!, d6!]; r[1] > r[2] and sum(r) > 9", "--format", "plain"],
        ],
    );
}

#[test]
fn errors() {
    let programs = [
        "[1, 2][0]",
        "[1, 2][d3]",
        "[\"axe\": 12][\"ax\"]",
        "[\"a\": 1, \"a\": 2][\"a\"]",
        "[\"a\": 1, 2]",
        "let x = [1, 2]; x[0:1]",
        "let p = 3d6; p[1]",
        "[x for x in 3d6]",
        "[{1, 2}, {3, 4}]",
        "let r = [3d6, 3d6]; max(r[1])",
        "[d6, d6] >= 7",
        "max([\"a\": 1])",
        "let r = d6 until size(r) == 3; nth(r, 1)",
        "let r = d6 until last(r) == 6; r[2]",
        "position([d6, d6], 6)",
        "max(cycles([2, 2, 1]))",
        "shuffle(1..52)",
        "stationary([[0.5, 0.5], [1]])",
        "stationary([[0.9, 0.01], [0.5, 0.5]])",
        "stationary([\"a\": [\"b\": 1]])",
        "stationary([[1, 0], [0, 1]])",
        "def flip(s) = 1 - s; stationary(flip)",
        "def flip(s) = 1 - s; after(-1, flip, 0)",
        "pick([\"hit\": 0.3, \"miss\": 0.7]) == \"Hit\"",
        "let t = [1..3: \"miss\", 4..6: \"hit\"]; t[d6] == \"crit\"",
        "let w = [\"sun\": [\"rain\": 1], \"rain\": [\"sun\": 1]]; stationary(w) == 1",
        "let w = [\"sun\": [\"rain\": 1], \"rain\": [\"sun\": 1]]; after(2, w, \"sun\") == \"Rain\"",
        "mean(cycles(shuffle(1..4)))",
        "shuffle(52)[1]",
        "let loot = [1..3: 0, 4..6: d6]; loot[d6] + loot[d6]",
        "stationary([[0.9, 0.1], [0.5, 0.5]]) == 0",
        "stationary([[0.9, 0.1], [0.5, 0.5]])[1]",
        "stationary([[0.9, 0.5], [0.1, 0.5]])",
        "after(0, [[0.9, 0.1], [0.5, 0.5]], 7)",
        "after(1, [[0.9, 0.1], [0.5, 0.5]], [0.5, 0.5])",
        "let m = [[0.5, 0.5], [0.1, 0.9]]; after(1, m, 1) == 2 and after(2, m, 1) == 2",
        "let m = [[0.5, 0.5], [0.1, 0.9]]; after(2, m, 1) == 2 given after(1, m, 1) == 2",
        "let x = [d6, d6]; last(x)",
        "let p = shuffle(1..5); count(p[i] == i for i in 1..5)",
        "let x = [1..6]; x[1..6:2]",
        "mean([1, 2, 6])",
        "let t = [\"a\": 1]; d(t)",
        "[0..100:10]",
        "argmax(P(Binomial(7, p) == 2) for p in 0..1)",
    ];
    snapshot_runs("order_errors", &Vec::from_iter(programs.iter().map(std::slice::from_ref)));
}

#[test]
fn notes() {
    let programs = [
        "let m = [[0.5, 0.5], [0.1, 0.9]]; let a = after(1, m, 1); let b = after(2, m, 1); a == 2 and b == 2",
        "let hit = [\"axe\": d8, \"club\": d4]; mean(repeat(2, hit[d{\"axe\", \"club\"}]))",
        "let m = [[0.5, 0.5], [0.1, 0.9]]; all(after(t, m, 1) == 1 for t in 1..3)",
        "let m = [[0.5, 0.5], [0.1, 0.9]]; let a = after(1, m, 1); a == 2 and after(1, m, a) == 2",
        "all(shuffle(1..4)[i] != i for i in 1..4)",
        "d{0..100:10} == 50",
    ];
    snapshot_runs("order_notes", &Vec::from_iter(programs.iter().map(std::slice::from_ref)));
}
