//! Games, `stops`, and answers between bounds.

use oddsmith::Fraction;

use crate::support::{plain, run, snapshot_runs};

const WALK: &str = "let r = dF until last(r) == 0; sum(r) == 0";
const REROLL: &str = "def v = max(d100, mean(v) - 1); mean(v)";

fn bounds(words: &[&str]) -> [Fraction; 2] {
    let answer = plain(words);
    let (low, high) = answer.split_once("..").unwrap_or_else(|| panic!("{answer}"));
    [low, high].map(|end| end.parse().unwrap())
}

#[test]
fn bounds_in_every_format() {
    snapshot_runs(
        "bounds",
        &[
            &[WALK, "sd(d6)"],
            &[WALK, "--digits", "20"],
            &[WALK, "--simulate", "1000"],
            &[WALK, "--format", "plain"],
            &[WALK, "--format", "json"],
            &[WALK, "d2", "--format", "csv"],
            &[WALK, "--format", "latex"],
            &[WALK, "--format", "markdown"],
            &["min(largest_set(2d4!), 3)"],
            &["d6! > d6!", "--approx"],
            &["def f = if d9 == 1 then 2 * f else 1; f", "--format", "plain"],
        ],
    );
}

#[test]
fn roots_lie_between_their_bounds() {
    let (one, width) = (Fraction::from(1), Fraction::new(1, 10u64.pow(12)));
    // Each is the root of the square, less the shift.
    let roots = [
        (WALK, Fraction::new(1, 5), 0),
        ("sd(d6)", Fraction::new(35, 12), 0),
        ("def f = repeat(d{0..3}, f); stops(f)", 2.into(), 1),
    ];
    for (program, square, shift) in roots {
        let [low, high] = bounds(&[program]).map(|end| end + Fraction::from(shift) * &one);
        assert!(&low * &low < square && square < &high * &high && high - low <= width, "{program}");
    }
}

#[test]
fn approximate_games_hold_their_exact_values() {
    let pig = include_str!("../../examples/pig.odds").replace(">= 20", ">= 5");
    for game in [REROLL, "def v = max(d30 * 100000, mean(v) - 70000); mean(v)", &pig] {
        let exact: Fraction = plain(&[game]).parse().unwrap();
        for (places, width) in [("2", "1e-12"), ("30", "1e-30")] {
            let [low, high] = bounds(&[game, "--approx", "--digits", places]);
            assert!(low <= exact && exact <= high && high - low <= width.parse().unwrap(), "{game}");
        }
    }
}

#[test]
fn the_best_choices_are_told() {
    snapshot_runs(
        "strategies",
        &[
            &[REROLL, "--explain"],
            &["def g = let r = d6; if r >= mean(g) - 1 then r else g - 1; mean(g)", "--explain"],
            &["def f(s) = max(s, mean(f(clamp(s + d{-1, 2}, 0, 4))) - 1/4); f(0)", "--explain"],
        ],
    );
}

#[test]
fn what_has_no_value_or_no_bounds() {
    let programs: [&[&str]; _] = [
        &["def v = max(d6, mean(v) + 1); mean(v)"],
        &["def v = 1 - mean(v); v"],
        &["def v = max(d6!, mean(v) * mean(v) / 10); mean(v)"],
        &["def pot = if d2 == 1 then 2 * pot else 1; mean(pot)"],
        &["def line = repeat(d{0, 2: 2}, line); mean(line)"],
        &["def f = if d2 == 1 then f + f else 1; f == 3"],
        &["mean(2 ^ d6!)"],
    ];
    programs.iter().for_each(|words| _ = run(words).refusal(2));
    snapshot_runs("bounds_refused", &programs);
}

#[test]
fn a_limit_on_a_loop_suggests_bounds() {
    let help = |program: &str| run(&[program, "--max-memory", "20MB", "--exact"]).refusal(3).contains("--approx");
    let walk = "def f(a, b) = if a > 3000 or b > 3000 then a else f(a + d2, b + d{-1, 2} * (b > 0) + d2)";
    assert!(help(&format!("{walk}; f(0, 0) > 3000")));
    // A mean needs the exact chain under `--approx` too.
    assert!(!help(&format!("{walk}; mean(f(0, 0))")));
    assert!(!help("1000000d1000"));
}

#[test]
fn a_symbol_is_in_the_way_only_of_the_queries_that_use_it() {
    for query in ["sqrt(2)", "def f = if d3 == 1 then f + f else 1; stops(f)", "def v = max(d6, mean(v) - 1); mean(v)"]
    {
        assert_eq!(crate::support::plain(&["symbol p", query]), crate::support::plain(&[query]));
    }
}
