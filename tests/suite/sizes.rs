//! Questions at their real sizes: endless walks, digits before fractions, shared events and large dice.

use oddsmith::{Context, Fraction, Outcome, Program, Solution};

use crate::support::{plain, run, snapshot_runs};

/// The two ends of an answer, which are the same for a fraction.
fn ends(source: &str) -> [Fraction; 2] {
    match Program::parse(source).unwrap().answer(&Context::new()).expect(source)[0].solution() {
        Solution::EnclosedChance(it) | Solution::Value(Outcome::Between(it)) => [it.low().clone(), it.high().clone()],
        exact => [(); 2].map(|()| exact.as_fraction().expect(source).clone()),
    }
}

fn walk(step: &str) -> String {
    format!("def t(x) = if x <= 0 then 0 else 1 + t(x + {step})")
}

#[test]
fn endless_chains_hold_their_closed_forms() {
    let tennis = "def game(a, b) = if max(a, b) >= 4 and abs(a - b) >= 2 then a > b \
                  else if chance(p) then game(a + 1, b) else game(a, b + 1)";
    for (source, formula) in [
        // Wald's identities, and the gambler's ruin.
        (walk("d{-1: 3, 1}") + "; mean(t(5))", "5 / (1/2)"),
        (walk("d{-1: 3, 1}") + "; variance(t(2))", "2 * (3/4) / (1/2)^3"),
        (walk("d{-1: 3, 1}") + "; mean(t(d6!))", "mean(d6!) / (1/2)"),
        ("let r = d6 until count(r, > 2) > count(r, <= 2); mean(size(r))".into(), "1 / (1/3)"),
        ("let r = d6 until count(r, > 1) - 2 * count(r, 1) >= 3; mean(sum(r))".into(), "3 / (1/2) * 7/2"),
        // A quarter ends after 2 steps, an eighth after 4, 5/64 after 6, and 7/128 after 8.
        (walk("d{-1, 1}") + "; median(t(2))", "8"),
        (walk("d{-1, 1: 2}") + "; stops(t(3))", "(1/2)^3"),
        (walk("dF") + "; stops(t(3))", "1"),
        (walk("Binomial(2, 0.3) - 1") + "; mean(t(1))", "1 / (1 - 0.6)"),
        (
            "def top(x, m) = if x == 0 then m else top(x + d{-1: 3, 1}, max(m, x)); top(1, 0) >= 3".into(),
            "(3 - 1) / (3^3 - 1)",
        ),
        // The Catalan numbers count first passages.
        (walk("d{-1, 1}") + "; t(1) == 7", "5 / 2^7"),
        ("let r = d{-1: 2, 1} until sum(r) == -4; mean(size(r))".into(), "4 / (1/3)"),
        (
            "def all_born(n) = if n == 0 then 0 else n + all_born((n)d{0: 3, 1, 2}); mean(all_born(2))".into(),
            "2 / (1 - 3/5)",
        ),
        (
            format!("let p = 3/5; {tennis}; game(0, 0)"),
            "let p = 3/5; let q = 2/5; p^4 * (1 + 4*q + 10*q^2) + 20*p^5*q^3 / (1 - 2*p*q)",
        ),
    ] {
        let ([low, high], [exact, _]) = (ends(&source), ends(formula));
        assert!(low <= exact && exact <= high && (high - low).to_f64() < 1e-11, "{source}");
    }
}

#[test]
fn a_walk_that_returns_step_by_step_has_an_exact_mean() {
    assert_eq!(plain(&[&(walk("d{-1: 20, 1: 18}") + "; mean(t(100))")]), "1900");
    assert_eq!(plain(&[&(walk("d{-1: 9, 0, 3, 5}") + "; mean(t(d4))")]), "30");
    assert_eq!(plain(&["let r = d{-1: 2, 1} until sum(r) == -4; mean(size(r))"]), "12");
}

#[test]
fn endless_chains_are_the_limit_of_capped_ones() {
    for (program, cap) in [
        ("def t(x) = if x <= 0 then 0 else 1 + t(CAP(x + d6 - 5)); mean(t(4))", 60),
        ("def t(hp) = if hp <= 0 then 0 else 1 + t(hp - d8); mean(t(CAP(2d6!)))", 150),
        ("def t(n) = if n == 0 then 0 else 1 + t(CAP((n)d{0: 4, 1, 2})); mean(t(2))", 24),
    ] {
        let [low, _] = ends(&program.replace("CAP", ""));
        let [capped, _] = ends(&program.replace("CAP(", &format!("min({cap}, ")));
        assert!((low - capped).to_f64().abs() < 1e-7, "{program}");
    }
}

#[test]
fn a_mean_that_is_infinite_is_refused() {
    for step in ["d{-1, 1}", "d{-1, 1: 2}"] {
        assert!(run(&[&(walk(step) + "; mean(t(1))")]).refusal(3).contains("endlessly many"));
    }
    let odd_steps = "def t(x) = if x == 0 then 0 else x % 2 + t(x + d{-1, 1}); mean(t(1))";
    assert!(run(&[odd_steps]).refusal(3).contains("endlessly many"));
    let plane = "def t(x, y) = if x * y == 0 then 0 else 1 + t(x + d{-1, 1}, y + d{-1, 1}); mean(t(1, 1))";
    assert!(run(&[plane]).refusal(3).contains("endlessly many"));
}

const BATTLE: &str =
    "def battle(a, b) = if a <= 0 or b <= 0 then a > 0 else battle(max(0, a - (b)d6cs<=2), max(0, b - (a)d6cs<=2))";

#[test]
fn digits_before_fractions_are_those_of_the_fraction() {
    let mut rounded = 0;
    for question in ["battle(21, 20)", "not battle(24, 15)", "battle(24, 1)"] {
        for digits in ["2", "15"] {
            let source = format!("{BATTLE}; {question}");
            let figure = |flag: &str| {
                let run = run(&[&source, "--digits", digits, flag]);
                let figure = run.answer().split_whitespace().find(|word| word.ends_with('%')).unwrap().to_owned();
                (figure, run.stderr.contains("rounded arithmetic"))
            };
            let (quick, exact) = (figure("--stats"), figure("--exact"));
            assert_eq!(quick.0, exact.0, "{question}");
            rounded += usize::from(quick.1);
        }
    }
    assert!(rounded >= 2);
    assert!(plain(&[&format!("{BATTLE}; battle(21, 20)")]).contains('/'));
}

#[test]
fn large_dice_need_no_table() {
    for (source, formula) in [
        ("d(10^9) > d(10^9)", "(10^9 - 1) / (2 * 10^9)"),
        ("let x = d(10^9); let y = d(10^9); abs(x - y) <= 10", "(21 * 10^9 - 110) / 10^18"),
        ("let k = d8; k == 1 given all(d8 >= k for i in 1..300)", "8^300 / sum(j^300 for j in 1..8)"),
        ("any(d100 == 1 for i in 1..2000)", "1 - (99/100)^2000"),
        ("mean(product(20d20))", "(21/2)^20"),
        // Keep a roll from 99,554 up.
        ("def v = max(d100000, mean(v) - 1); mean(v)", "(sum({99554..100000}) - 99553) / 447"),
    ] {
        assert_eq!(ends(source), ends(formula), "{source}");
    }
}

#[test]
fn a_ring_of_shared_events_follows_the_lucas_numbers() {
    let lets: String = (0..60).map(|part| format!("let e{part} = chance(1/2); ")).collect();
    let pairs = Vec::from_iter((0..60).map(|part| format!("(e{part} and e{})", (part + 1) % 60)));
    assert_eq!(ends(&format!("{lets}not ({})", pairs.join(" or "))), ends("3461452808002 / 2^60"));
}

#[test]
fn seven_cards_have_the_published_counts() {
    let hand = "let h = draw(7, {(r, s) for r in 2..14, s in 1..4})";
    // Flushes, and straight flushes, of all 133,784,560 hands.
    assert_eq!(
        ends(&format!("{hand}; largest_set({{s for (_, s) in h}}) >= 5")),
        ends("(4047644 + 41584) / 133784560")
    );
}

#[test]
fn bridge_hands_have_their_shapes() {
    let hand = "let h = draw(13, {(r, s) for r in 2..14, s in 1..4})";
    for length in ["count({s for (_, s) in h}, t)", "sum(s == t for (_, s) in h)"] {
        let flat = format!("{hand}; let lengths = {{{length} for t in 1..4}}; min(lengths) == 3");
        assert_eq!(ends(&flat), ends("4 * binomial(13, 4) * binomial(13, 3)^3 / binomial(52, 13)"));
    }
    let pair =
        "let h = draw(2, {(r, s) for r in 2..14, s in 1..4}); any(r == q and s != t for (r, s) in h, (q, t) in h)";
    assert_eq!(ends(pair), ends("3/51"));
}

#[test]
fn how_they_are_shown() {
    let (battle, queue) = (format!("{BATTLE}; battle(21, 20)"), walk("d{-1: 3, 1}") + "; variance(t(1))");
    snapshot_runs(
        "real_sizes",
        &[&[&battle], &[&queue], &[&queue, "--format", "csv"], &[&(walk("dF") + "; mean(t(1))")]],
    );
}
