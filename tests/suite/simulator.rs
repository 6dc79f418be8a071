//! The program simulator, held against figures that were worked out without it.

use oddsmith::{Context, ErrorKind, Estimate, Fraction, Outcome, Program, Remedy, Simulation, Trials};

use crate::support::{plain, setting, snapshot};

fn simulate(source: &str, trials: u64) -> Simulation {
    let program = Program::parse(source).unwrap();
    program.simulate(Trials::new(trials), &Context::new()).unwrap_or_else(|error| panic!("{source}: {error}")).remove(0)
}

/// Within twice the interval's reach, which is four standard errors.
#[track_caller]
fn assert_near(estimate: Estimate, exact: f64, source: &str) {
    let Estimate { value, low, high, .. } = estimate;
    assert!((2.0 * low - value..=2.0 * high - value).contains(&exact), "{source}: {estimate:?} against {exact}");
    assert!(high - low < 0.2 * exact.abs(), "{source}: {estimate:?} is too wide to tell anything");
}

#[test]
fn estimates_are_near_known_values() {
    for (source, exact) in [
        ("2d20kh1 + 5 >= 15", 319.0 / 400.0),
        ("mean(d6!)", 4.2),
        ("var(d6!)", 10.64),
        ("mean(d6!p)", 4.0),
        ("mean(d{1..4: 1, 10: 4})", 6.25),
        ("chance(10^-400 / (10^-400 * 4))", 0.25),
        ("choose(10^400 -> true, 3 * 10^400 -> false)", 0.25),
        (r#"count(draw(2, {"ace": 4, "other": 48}), "ace") >= 1"#, 33.0 / 221.0),
        ("let r = d6 until ends(r, 6, 6); mean(size(r))", 42.0),
        ("let r = d6 until last(r) == 6; mean(size(r) given count(r, odd) == 0)", 1.5),
        ("mean(2d6) / mean(d4) - P(d6 > 3)", 2.3),
        ("let m = mean(d6); m * m", 12.25),
    ] {
        assert_near(simulate(source, 40_000).estimate().unwrap(), exact, source);
    }
}

#[test]
fn rows_and_tails_are_counted() {
    let rolls = simulate("(d2! , d2 == 1)", 40_000);
    let row = |first: Outcome| Outcome::Tuple(vec![first, Outcome::Truth(true)]);
    assert_near(rolls.chance(rolls.hits(&row(Outcome::Number(3.into())))), 0.125, "a row");
    let totals = simulate("d2!", 40_000);
    assert_near(totals.chance(totals.hits(&Outcome::AtLeast(3.into()))), 0.5, "a tail");
    assert_eq!(rolls.outcomes().iter().map(|row| rolls.hits(row)).sum::<u64>(), 40_000);
    assert!(rolls.mean().is_none() && rolls.estimate().is_none());
}

#[test]
fn certain_values_agree_exactly() {
    for (source, exact) in [("let x = d6; x - x + 0.1", "0.1"), ("mean(d1 / 10) * 3", "0.3"), ("2 / 3", "2/3")] {
        assert!(simulate(source, 100).estimate().unwrap().agrees_with(&exact.parse().unwrap()), "{source}");
    }
}

#[test]
fn an_empty_sum_of_tuples_is_the_same_row_as_in_the_exact_table() {
    let table = plain(&["sum((2, x) for x in d3p1)", "--simulate", "1000"]);
    assert!(table.starts_with("(0, 0)\t1/3\t0.3"), "{table}");
}

#[test]
fn sweeps_and_symbols_take_their_values() {
    let program = Program::parse("symbol p; repeat(n, chance(p)) >= k for n in 2..3, k in {n}").unwrap();
    let error = program.simulate(Trials::new(10), &Context::new()).unwrap_err();
    assert_eq!(error.remedy(), Some(&Remedy::ValueFor("p".into())));
    let program = program.at("p", Fraction::new(1, 2)).unwrap();
    let points = program.simulate(Trials::new(40_000), &Context::new()).unwrap();
    assert_eq!(points[1].sweep(), [("n".into(), Outcome::Number(3.into())), ("k".into(), Outcome::Number(3.into()))]);
    assert_near(points[0].estimate().unwrap(), 0.25, "n = 2");
    assert_near(points[1].estimate().unwrap(), 0.125, "n = 3");
}

#[test]
fn a_seed_gives_the_same_bits_on_any_number_of_threads() {
    let program =
        Program::parse("d1000 / 7 + 3d6!kh2; var(d20) / mean(d8); 1 / (d5000 - 1) + 1 / (d5000 - 2)").unwrap();
    let sound = Program::parse("d1000 / 7 + 3d6!kh2; var(d20) / mean(d8)").unwrap();
    let on = |threads: usize, seed: u64| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let run =
            |program: &Program| pool.install(|| program.simulate(Trials::new(30_000).seed(seed), &Context::new()));
        let figures =
            run(&sound).unwrap().iter().map(|it| (it.estimate(), it.mean(), it.variance())).collect::<Vec<_>>();
        (figures, run(&program).unwrap_err())
    };
    assert_eq!(on(1, 5), on(3, 5));
    assert_ne!(on(1, 5).0, on(1, 6).0);
}

#[test]
fn the_step_limit_is_reported() {
    let rare = simulate("if d1000 == 1 then (10^9)d6 > 0 else d2 == 1", 20_000);
    assert!(rare.notes()[0].contains("were cut off"), "{:?}", rare.notes());
    let (allowing, cut_off) = (rare.estimate().unwrap(), 20_000 - rare.estimate().unwrap().trials);
    let ignoring = Estimate::of_chance(rare.hits(&Outcome::Truth(true)), allowing.trials);
    assert!(cut_off > 0 && allowing.low < ignoring.low && allowing.high > ignoring.high);

    for endless in ["mean((10^9)d6)", "def f = 1 + f; f + d2"] {
        let endless = simulate(endless, 100);
        assert!(endless.estimate().is_none() && endless.notes()[0].contains("limit"), "{:?}", endless.notes());
    }
}

#[test]
fn conditions_say_how_many_trials_met_them() {
    let never = simulate("let r = d6; mean(r given r > 6)", 100);
    assert_eq!((never.estimate(), never.notes()), (None, &["0 of 100 trials met the condition".to_string()][..]));
}

#[test]
fn deep_recursion_needs_no_native_stack() {
    let down = "def down(n) = if n == 0 then 0 else 1 + down(n - 1); down(100000)";
    assert_eq!(simulate(down, 1).outcomes(), [Outcome::Number(100_000.into())]);
}

#[test]
fn a_cancelled_simulation_stops() {
    let context = Context::new();
    context.cancel();
    let error = Program::parse("d6").unwrap().simulate(Trials::new(u64::MAX), &context).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Cancelled);
}

#[test]
fn rolls_show_their_dice() {
    let sources = [
        "4d6kh3",
        "3d2!",
        "3d2!!",
        "3d2!p",
        "4d4ro1dl1",
        "3d3rr<=2",
        "4d6min3cs>=5",
        "{d8!, d6!}kh1",
        r#""ace" in draw(3, {"ace": 4, "other": 8})"#,
        "let r = 2d6 until last(r) >= 9; size(r)",
        "let r = d20; r given r >= 19",
        "1 + 1",
        "2d0",
        "d1!",
    ];
    let show = |source: &str| match Program::parse(source).unwrap().roll(Trials::new(2).seed(3), &Context::new()) {
        Ok(rolls) => format!("{source}\n  {}\n  {}\n", rolls[0], rolls[1]),
        Err(error) => format!("{source}\n  {:?}: {error}\n", error.kind()),
    };
    snapshot("simulator_rolls", sources.map(show).concat());
}

/// How many of the 95% intervals from these seeds hold the true value.
fn covered(source: &str, exact: &str, seeds: u64) -> f64 {
    let (program, exact) = (Program::parse(source).unwrap(), exact.parse::<Fraction>().unwrap());
    let holds = |&seed: &u64| {
        let simulations = program.simulate(Trials::new(1000).seed(seed), &Context::new()).unwrap();
        simulations[0].estimate().unwrap().agrees_with(&exact)
    };
    (0..seeds).filter(holds).count() as f64 / seeds as f64
}

fn check_coverage(seeds: u64) {
    for (source, exact) in [
        ("d6 > 4", "1/3"),
        ("d100 == 1", "1/100"),
        ("let x = d6; x == 6 given x > 3", "1/3"),
        ("mean(d6!)", "21/5"),
        ("var(2d6)", "35/6"),
        ("var(d6!)", "266/25"),
        ("let r = d4 until last(r) == 4; mean(size(r))", "4"),
        ("mean(2d6) / mean(d4) - P(d6 > 3)", "23/10"),
    ] {
        // Four standard errors, and a little for counts being whole and tails being long.
        let (covered, slack) = (covered(source, exact, seeds), 4.0 * (0.05 * 0.95 / seeds as f64).sqrt() + 0.02);
        println!("{:.1}% of {seeds} intervals hold {source}", 100.0 * covered);
        assert!((covered - 0.95).abs() < slack && covered < 1.0, "{source}: {covered}");
    }
}

#[test]
fn intervals_hold_the_truth_19_times_in_20() {
    check_coverage(300);
    // The sample variance of a fair coin hardly varies, and its interval errs on the wide side.
    assert!(covered("var(d2)", "1/4", 300) > 0.95);
}

#[test]
#[ignore = "long"]
fn long_interval_coverage() {
    check_coverage(setting("ODDSMITH_CASES", 10_000).max(300));
}
