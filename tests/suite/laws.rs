//! Named laws, uniform numbers and searches.

use oddsmith::{Context, Program, Solution, Trials};

use crate::support::{plain, snapshot_runs};

fn float(source: &str) -> f64 {
    match Program::parse(source).unwrap().answer(&Context::new()).expect(source)[0].solution() {
        Solution::EnclosedChance(bounds) | Solution::Value(oddsmith::Outcome::Between(bounds)) => bounds.low().to_f64(),
        exact => exact.as_fraction().expect(source).to_f64(),
    }
}

/// `U` stands for a uniform number from 0 to 1.
const UNIFORM: &[(&str, &str)] = &[
    ("P(abs(U - U) <= 1/4)", "7/16"),
    ("P(U + U + U < 1)", "1/6"),
    ("let x = U; let y = U; P(x > 2 * y given x + y < 1)", "1/3"),
    ("let x = U; let y = U; mean(max(x, y) * min(x, y))", "1/4"),
    ("mean(nth(repeat(3, U), 1) - nth(repeat(3, U), 2))", "1/4"),
    ("let x = U; P(chance(x) and not chance(x * x))", "1/4"),
    ("P(floor(3 * U) + d2 == 3)", "1/3"),
    ("let s = sort(repeat(2, U)); P(s[2] - s[1] > 1/2)", "1/4"),
];

#[test]
fn uniform_numbers_are_the_limit_of_dice_and_agree_with_trials() {
    for (question, answer) in UNIFORM {
        let source = question.replace('U', "Uniform(0, 1)");
        assert_eq!(plain(&[&source]).trim(), *answer, "{source}");
        let gap = |sides: u32| {
            (float(&question.replace('U', &format!("sum((d{sides} - 1/2) / {sides})"))) - float(&source)).abs()
        };
        // Both dice have their faces alike about the quarters, so neither is near by luck.
        assert!(gap(24) < 0.04 && gap(24) <= gap(8) + 1e-12, "{question}: {} and {}", gap(8), gap(24));
        let trials = Program::parse(&source).unwrap().simulate(Trials::new(4000).seed(1), &Context::new()).unwrap();
        assert!((trials[0].estimate().unwrap().value - float(&source)).abs() < 0.03, "{source}");
    }
}

#[test]
fn bounds_hold_what_floats_find() {
    let near = |source: &str, wanted: f64| assert!((float(source) - wanted).abs() < 1e-10, "{source}");
    near("Poisson(3) <= 2", 8.5 * (-3f64).exp());
    near("Poisson(1) + Poisson(2) == 1", 3.0 * (-3f64).exp());
    near("Binomial(Poisson(4), 1/4) == 0", (-1f64).exp());
    near("mean(log(d6))", 720f64.ln() / 6.0);
    near("mean(max(Poisson(1), 1))", 1.0 + (-1f64).exp());
    near("solve(P(chance(p) and chance(p)) == 1/2 for p between 0 and 1)", 0.5f64.sqrt());
    near("argmax(p - p^3 for p between 0 and 1)", 3f64.powf(-0.5));
    near("argmax(P(Poisson(m) == 3) for m in 0.5..6:0.5)", 3.0);
    near("solve(P(Poisson(m) == 0) == 0.05 for m between 0 and 9)", 20f64.ln());
    near("solve(exp(-t / 1000) == 0.9 for t between 0 and 10000)", -1000.0 * 0.9f64.ln());
    near("argmax(P(Poisson(m) in 2..3) for m between 0 and 10)", 6f64.sqrt());
    near("argmax(P(Poisson(m) == 3) for m between 0 and 10)", 3.0);
    near("var(Binomial(Poisson(10), 0.3))", 3.0);
    near("var((Poisson(2))d6)", 2.0 * 91.0 / 6.0);
}

#[test]
fn formulas_of_urns_hold_at_numbers() {
    let questions = [
        "Hypergeometric(a, b, c) == 2",
        "Hypergeometric(a, b, c) in 1..2",
        "Hypergeometric(a, b, 3) >= 2",
        "var(Hypergeometric(a, b, c))",
        "let urn = {\"red\": a, \"blue\": b, \"green\": 2}; distinct(draw(3, urn)) == 2",
        "var(draw(c, {1: a, 5: b}))",
    ];
    for question in questions {
        let formula = plain(&[&format!("symbol a, b, c; {question}")]);
        let with_numbers = |text: &str| plain(&[&format!("let a = 11; let b = 4; let c = 5; {text}")]);
        assert_eq!(with_numbers(formula.trim()), with_numbers(question), "{question}: {formula}");
    }
}

#[test]
fn the_binomial_tail_is_that_of_its_table() {
    let questions = [
        ("Binomial(30, 2/7)", "<= 4"),
        ("Binomial(30, 2/7)", "== 21"),
        ("5 - 9d{2: 1, 7: 4}", "> -40.5"),
        ("Binomial(9, 0.1)", "< 99"),
        ("Binomial(300, 0.1)", "in 20..31"),
        ("50d6", "not in 170..180"),
    ];
    for (total, test) in questions {
        assert_eq!(
            plain(&[&format!("{total} {test}")]),
            plain(&[&format!("count({{{total}}}, {test}) == 1")]),
            "{total}"
        );
    }
}

#[test]
fn answers() {
    snapshot_runs(
        "laws_answers",
        &[
            &["mean(Geometric(1/4)); mean(NegativeBinomial(3, 1/4))"],
            &["symbol n, p, m; var(Binomial(n, p)); Binomial(n, p) == 2; var(Poisson(m))", "--format", "plain"],
            &["symbol m, k; Poisson(m) == k; let x = Poisson(m); x == 2 given x >= 1", "--format", "plain"],
            &["symbol m; Poisson(m) <= 1", "--format", "latex"],
            &["argmax(P(Poisson(3) == k) for k in 0..10)"],
            &["Poisson(1/10)"],
            &["max(Uniform(0, 5), Uniform(0, 5))"],
            &["Uniform(0, 1)", "--format", "csv"],
            &["Binomial(12, 1 - q) >= 9 for q in 0.00013..0.3:0.2"],
            &["argmax(P(count((n)d6, 6) == 1) for n in 1..20)"],
        ],
    );
}

#[test]
fn errors() {
    let programs = [
        "Binomial(10, 30)",
        "let p = 0.3; binomial(10, p)",
        "Poisson(-1)",
        "Uniform(2, 1)",
        "Uniform(1, 6) == 3",
        "Uniform(0, 1) * Uniform(0, 1) < 1/2",
        "let r = Uniform(0, 1) until sum(r) > 1; size(r)",
        "chance(Uniform(0, 2))",
        "log(d6 - 1)",
        "Normal(0, 1) > 1",
        "Exponential(2) > 1",
        "solve(P(Binomial(2, p) == 1) == 3/8 for p between 0 and 1)",
        "solve(P(chance(p)) == 2 for p between 0 and 1)",
        "solve(P(chance(p)) == 1/2 for p between 0 and 2)",
        "solve(P(d20 >= n) >= 0.65 for n in 1..20)",
        "solve(log(x) == 1 for x between 1 and 9)",
        "Binomial(0.3, 10)",
        "Hypergeometric(5, 52, 4)",
        "argmax((n)d6 for n in 1..3)",
        "chance(p) for p in 0..1:0",
    ];
    snapshot_runs("laws_errors", &Vec::from_iter(programs.iter().map(std::slice::from_ref)));
}
