//! What the evaluator refuses, how it explains itself, and laws that its answers obey.

use std::cell::Cell;

use oddsmith::{Context, ErrorKind, Fraction, Program, Solution};

use crate::support::{plain, run, snapshot};

fn snapshot_programs(name: &str, flags: &[&str], programs: &[&str]) {
    let runs = programs.iter().map(|program| run(&[flags, &[program]].concat()).to_string());
    snapshot(name, runs.collect::<Vec<_>>().join("\n"));
}

/// The two programs are different ways to ask the same thing.
fn agree(pairs: &[(&str, &str)]) {
    for (first, second) in pairs {
        assert_eq!(plain(&[first]), plain(&[second]), "{first}");
    }
}

#[test]
fn values_that_make_no_sense() {
    let programs = [
        "2d(d2 - 1)",
        "(d3 - 2)d6",
        "(d4 / 2)d6",
        "6 / (d6 - 1)",
        "2 ^ (d2 / 2)",
        "def f(x) = x + 1; f(coin)",
        "d{1: d2 - 2, 2: 1}",
        "choose(0 -> 1, 0 -> 2)",
        "chance(d3 / 2)",
        "draw(d4, {1..3})",
        "d{d3..2}",
        "nth(3d6, d2 - 1)",
        "let r = d6 until last(r) < previous(r); size(r)",
        "let r = d6; r given r > 6",
    ];
    snapshot_programs("evaluation_bad_values", &[], &programs);
}

#[test]
fn questions_without_an_exact_answer() {
    let programs = [
        "d1!",
        "let r = d6 until last(r) == 7; size(r)",
        "let r = d2 until sum(r) == 3; size(r)",
        "def f(n) = if n == 0 then 0 else if n == 3 then f(n) else f(n + d{-1, 1}); f(1)",
        "mean(2 ^ d6!)",
        "def f(n) = if n == 0 then 0 else 1 + f(n - d6!); mean(f(10))",
        "symbol n; (n)d6",
        "symbol n; def f(k) = if k <= 0 then 0 else 1 + f(k - 2); f(n)",
        "symbol n; def f(k) = if k == 0 then 1 else 1 / (1 + f(k - 1)); f(n)",
        "symbol n; def f(k) = if k == 0 then 0 else d6 + f(k - 1); f(n) > 9",
    ];
    snapshot_programs("evaluation_no_answers", &[], &programs);
}

#[test]
fn a_formula_is_not_taken_to_differ_from_other_faces() {
    for question in [
        "count(2d2, in {p, 3})",
        "distinct({p, 1})",
        "largest_set(2d{p, 1})",
        "without({p, 1}, {1, 2})",
        "count(d{p, 1}, in 2d2)",
        "(d2, 1) in {(1, p), (2, 1)}",
        "let r = d{p, 1} until streak(r) == 2 or size(r) == 3; size(r)",
        "let r = d{p, 1} until distinct(r) == 2 or size(r) == 3; size(r)",
    ] {
        let program = format!("symbol p between 0 and 3; {question}");
        assert!(run(&[&program]).refusal(2).contains("depends on a symbol"), "{question}");
        assert_eq!(plain(&[&program, "--at", "p=1"]), plain(&[&format!("def p = 1; {question}")]), "{question}");
    }
}

#[test]
fn what_is_not_read_is_still_rolled() {
    assert!(run(&["let r = d6 until last(r) == 7; size(r) * 0"]).refusal(2).contains("never stop"));
    assert!(run(&["let r = d6 until 1 / (last(r) - 1) > 0; sum(r) - sum(r)"]).refusal(2).contains("divide by zero"));
    assert!(run(&["(let x = 1 / (d2 - 1); 3)"]).refusal(2).contains("divide by zero"));
}

#[test]
fn a_long_way_down_to_one_value_is_not_endless() {
    for start in ["300", "301"] {
        assert_eq!(plain(&[&format!("def down(n) = if n == 0 then 0 else 1 + down(n - 1); down({start})")]), start);
    }
}

#[test]
fn endless_states_are_seen_at_once() {
    let programs = [
        "def walk(x) = if x < 0 then true else walk(x + d{1: 2, -1: 1}); walk(0)",
        "def walk(x, y) = if x + y == 0 then 0 else 1 + choose(1 -> walk(x + dF, y), 1 -> walk(x, y + dF)); walk(1, 1)",
        "def a(x) = if x == 0 then 0 else b(x + d{-1, 1}); def b(x) = 1 + a(x); mean(a(1))",
        "def double(x) = if chance(1 / (x + 1)) then x else double(2 * x); double(1) > 4",
        "let r = d{1: 2, -1: 1} until sum(r) == -1; mean(size(r))",
        "let r = coin until count(r, \"H\") > count(r, \"T\"); mean(size(r))",
    ];
    snapshot_programs("evaluation_endless", &[], &programs);
}

#[test]
fn a_far_wall_is_not_taken_for_none() {
    // The gambler's ruin.
    agree(&[
        ("def walk(x) = x > 0 and (x == 1100 or walk(x + d{-1, 1})); walk(1)", "1 / 1100"),
        ("let r = d{-1, 1} until sum(r) == -1 or sum(r) == 299; sum(r) > 0", "1 / 300"),
        ("def climb(x) = if chance(x / 300) then 0 else climb(x + 1); climb(0)", "0"),
    ]);
    let refusal = run(&["--max-memory", "10MB", "def walk(x) = x > 0 and (x == 10^9 or walk(x + dF)); walk(1)"]);
    assert!(refusal.refusal(3).contains("outgrown the memory limit: `walk` has reached x = "), "{refusal}");
}

#[test]
fn the_budget_holds_without_a_meter() {
    for source in [
        "(d1000, d1000, d1000)",
        "let h = 30d30; (distinct(h), sum(h), highest(h, 9), lowest(h, 9), sets(h))",
        "def f(n, x) = if n == 0 then x else max(f(n - 1, 2 * x), f(n - 1, 2 * x + 1)); f(60, 1)",
        "def f(n, x) = if n == 0 then x % 7 else f(n - 1, 6 * x + d6); f(60, 1)",
        "def f(n) = if n == 10^12 then 0 else max(1, f(n + 1)); f(0)",
        "let r = d1000 until sum(last(r, 9)) == 7; size(r)",
    ] {
        let error = Program::parse(source).unwrap().answer(&Context::new().max_memory(3_000_000)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit, "{source}");
    }
}

#[test]
fn a_long_lived_cache_keeps_to_its_share_of_the_budget() {
    let (context, mut most) = (Context::new().max_memory(4_000_000), 0);
    for dice in 1..60 {
        Program::parse(&format!("{dice}d20")).unwrap().answer(&context).unwrap();
        most = most.max(context.cache_stats().bytes);
    }
    assert!((500_000..=1_000_000).contains(&most), "{most}");
}

#[test]
fn a_remembered_result_is_explained_again() {
    let program =
        Program::parse("def f = if d6 == 1 then 0 else 1 + f; mean(d6!); 1 + mean(d6!); f > 2; f > 2").unwrap();
    let context = Context::new();
    for answers in [program.answer(&context).unwrap(), program.answer(&context).unwrap()] {
        assert!(!answers[0].steps().is_empty() && !answers[2].steps().is_empty());
        assert_eq!((answers[0].steps(), answers[2].steps()), (answers[1].steps(), answers[3].steps()));
    }
}

/// The budget may run out at any step, and every error path has to bear that.
#[test]
fn running_out_of_memory_anywhere_is_a_plain_refusal() {
    thread_local!(static LOOKS_LEFT: Cell<u64> = const { Cell::new(0) });
    let meter = || if LOOKS_LEFT.replace(LOOKS_LEFT.get().saturating_sub(1)) == 0 { u64::MAX } else { 0 };
    for source in [
        "def f(x) = if x == 0 then 0 else 1 + f(x - d{0, 1}); mean(f(d3))",
        "let r = d3! until distinct(r, < 3) == 2 and size(r) > 1; (last(r) > 3, size(r) > 4)",
        "symbol n; def f(k) = if k == 0 then 0 else d2 + f(k - 1); var(f(n))",
        "let h = 3d4; def f = if d6 <= max(h) then min(h) else f; f + 2d2!!kh1 > 4",
    ] {
        let program = Program::parse(source).unwrap();
        let refusals = (0..).map_while(|looks| {
            LOOKS_LEFT.set(looks);
            program.answer(&Context::new().memory_meter(meter)).err()
        });
        assert!(
            refusals.inspect(|error| assert_eq!(error.kind(), ErrorKind::Limit, "{error}")).count() > 10,
            "{source}"
        );
    }
}

#[test]
fn formulas() {
    let counted = |body: &str, queries: &str| format!("symbol n; def f(k) = {body}; {queries}");
    let programs = [
        counted("k == 0 or (chance(k / n) and f(k - 1))", "f(n)"),
        counted("k > 0 and (d6 == 6 or f(k - 1))", "f(n)"),
        counted("k == 0 or (if d6 == 6 then not f(k - 1) else f(k - 1))", "f(n)"),
        counted("k == 0 or (chance((2*k - 1) / (2*k)) and f(k - 1))", "f(n)"),
        counted("k == 0 or (chance(1 / (k^2 + 1)) and f(k - 1))", "f(n)"),
        counted("k == 0 or (chance(1 / (2*k + n)) and f(k - 1))", "f(n)"),
        counted("if k == 0 then 0 else k^2 + f(k - 1)", "f(n); f(2*n)"),
        counted("if k == 1 then 1 else 2 * f(k - 1) + 1", "f(n)"),
        counted("if k == 0 then 0 else d6! + f(k - 1)", "mean(f(n)); var(f(n))"),
        counted("if k == 0 then 0 else chance(1 / k) + f(k - 1)", "mean(f(n)); var(f(n))"),
        counted("if k == 0 then 0 else chance(1 / (k * (k + 1))) + f(k - 1)", "mean(f(n))"),
        counted("if k == 0 then 0 else chance(1 / (2*k + 1)) + f(k - 1)", "mean(f(n))"),
        counted("if k == 0 then 3 else 2 * (n - k) * f(k - 1) + 1", "f(n)"),
        counted(r#"if k == 0 then "home" else choose(k -> f(k - 1), 1 -> "lost")"#, "f(n)"),
        "symbol p; let r = chance(p) until last(r); size(r)".into(),
    ];
    snapshot_programs("evaluation_formulas", &["--format", "plain"], &programs.each_ref().map(String::as_str));
}

#[test]
fn a_value_comes_from_the_formula_unless_a_weight_would_be_negative() {
    let program = "symbol n; def f(k) = k == 0 or choose(k -> f(k - 1), 40 - k -> false); f(n)";
    assert_eq!(plain(&[program, "--at", "n=3"]), plain(&["1 * 2 * 3 / 40^3"]));
    assert!(run(&[program, "--at", "n=41"]).refusal(2).contains("negative"));
    let long = "symbol n; def f(k) = if k == 0 then 0 else mean(chance(k / 50000)) + f(k - 1); f(n)";
    assert!(run(&[long, "--at", "n=50000", "--explain"]).answer().contains("n*(n + 1)/100000"));
    assert!(run(&[long, "--at", "n=50001"]).refusal(2).contains("a chance lies"));
}

#[test]
fn other_ways_to_ask_agree() {
    agree(&[
        ("def f(t) = (let r = d6; if r == 6 then f(t + r) else t + r); f(0)", "d6!"),
        ("let r = d6 until last(r) < 6; sum(r)", "d6!!"),
        (
            "let r = d20 until distinct(r) == 20; mean(sum(r))",
            "let r = d20 until distinct(r) == 20; mean(size(r)) * 21/2",
        ),
        ("let r = d365 until count(r, last(r)) == 2; size(r) <= 23", "largest_set(23d365) >= 2"),
        ("(if d2 == 1 then d4 > 1 else 1, d2 == 1)", "(chance(7/8) + 0, chance(1/2))"),
        ("let x = d4; repeat(0, x / (d2 - 1))", "0"),
        ("def f(k) = (let x = d2; repeat(k, x + f(k - 1))); mean(f(3))", "45/2"),
        (
            "let x = d6!; if x < 3 then 0 else if x < 8 then 1 else if x < 20 then 2 else 3",
            "let x = min(d6!, 20); (x >= 3) + (x >= 8) + (x >= 20)",
        ),
        ("var(2d6 + d4 - d8)", "35/6 + 5/4 + 21/4"),
        ("3d{1, 2, 4} > 2d{1, 2, 4}", "let x = 3d{1, 2, 4}; let y = 2d{1, 2, 4}; x + x > y + y"),
        ("{d6!, d6!, d6!}kh2", "3d6!!kh2"),
        ("max(d6!, d4!)", "{d6!, d4!}kh1"),
        ("mean((d6!)d4)", "mean(d6!) * mean(d4)"),
        ("d6! * d4! >= 10", "min(d6!, 10) * min(d4!, 10) >= 10"),
        ("def f(hp) = if hp <= 0 then 0 else 1 + f(hp - d6!); f(20)", "let r = d6! until sum(r) >= 20; size(r)"),
        ("let r = d3 until min(count(r, 1), count(r, 2), count(r, 3)) >= 2; mean(size(r))", "347/36"),
        (
            r#"let r = coin until max(count(r, "H"), count(r, "T")) >= 4 and abs(count(r, "H") - count(r, "T")) >= 2
               mean(size(r))"#,
            "def f(a, b) = if a == 3 and b == 3 then 4 else if max(a, b) == 4 then 0
                 else 1 + (if d2 == 1 then f(a + 1, b) else f(a, b + 1))
             mean(f(0, 0))",
        ),
        (
            "def f(h, n) = if n == 0 then h else f(pool(keep(h, 6), (3 - count(h, 6))d6), n - 1); count(f(3d6, 2), 6)",
            "repeat(3, chance(91/216))",
        ),
        ("def f(n) = if n == 0 then 1 else 2 * f(n - 1) % 1009; f(20000)", "2^20000 % 1009"),
    ]);
}

#[test]
fn a_recursive_recipe_reads_earlier_rolls() {
    let run = "let r = d3 until last(r) == 3 or size(r) == 3";
    agree(&[
        // In their order, round a cycle too.
        (&format!("{run}; def f(k) = if k == 0 then last(r) else f(k - 1); f(2)"), &format!("{run}; last(r)")),
        (&format!("{run}; def f = if d6 == 1 then streak(r) else f; f"), &format!("{run}; streak(r)")),
        (
            &format!("{run}; def f(h, k) = if k == 0 then last(h) else 1 + f(h, k - 1); f(r, 500)"),
            &format!("{run}; last(r) + 500"),
        ),
        // Without a bound.
        ("let x = d6!; def f = if d2 == 1 then x >= 9 else not f; f", "(d6! >= 9) == (d3 <= 2)"),
        ("let x = d6!; def f(k) = if k == 0 then 0 else x + f(k - 1); f(3)", "3 * d6!"),
        ("def f(n) = if n == 0 then 0 else 1 + f(max(0, n - d6!)); f(10)", "let r = d6! until sum(r) >= 10; size(r)"),
        ("def f(h, k) = if k == 0 then 7 else f(4d6!, k - 1); f(2d4!, 200)", "7"),
        // Of far too many hands to list.
        (
            "let h = 60d20; def f = if d100 <= 1 + count(h, 20) then 1 else 1 + f; mean(f)",
            "mean(100 / (1 + 60d20cs20))",
        ),
    ]);
}

#[test]
fn a_die_that_would_never_stop_does_no_harm_unless_it_is_rolled() {
    agree(&[("0d1! + d4", "d4"), ("0d6rr<=6min2 + 1", "1")]);
    assert!(run(&["(d2 - 1)d1!"]).refusal(2).contains("never stops"));
}

#[test]
fn a_simulation_stands_in_for_just_the_queries_without_an_exact_answer() {
    let programs = [
        "mean(d6!); mean(1.1 ^ d6!); d4 > 2",
        "def f(x) = if x <= 0 then 0 else 1 + f(x - 1); f(d6!) > 3",
        "(let r = d4 until last(r) >= 3; P(d4 >= last(r) + 0 * streak(r)) * 4)",
    ];
    snapshot_programs("evaluation_beside_simulation", &["--simulate", "1000"], &programs);
}

#[test]
fn tails_are_exact_and_start_where_a_billionth_is_left() {
    let context = Context::new();
    let answer = |source: &str| Program::parse(source).unwrap().answer(&context).unwrap().remove(0);
    for roll in ["3d6!", "-d4!", "d6! - d8!", "d6! / 7"] {
        let Solution::Distribution(table) = answer(roll).solution().clone() else { panic!("{roll}") };
        let (chances, rows) = (table.chances(), table.outcomes());
        let chance = |row: usize| chances[row].as_fraction().unwrap();
        let is_tail = |row: &usize| rows[*row].to_string().contains('=');
        let tails: Vec<[usize; 2]> =
            [[0, 1], [rows.len() - 1, rows.len() - 2]].into_iter().filter(|it| is_tail(&it[0])).collect();
        let share = Fraction::new(1, 1_000_000_000 * tails.len() as u64);
        for [tail, neighbour] in tails {
            assert_eq!(
                answer(&format!("{roll} {}", rows[tail])).solution().as_fraction(),
                Some(chance(tail)),
                "{roll}"
            );
            assert!(*chance(tail) < share && chance(tail) + chance(neighbour) >= share, "{roll}");
        }
    }
}

#[test]
fn sets_are_the_faces_that_come_up_twice_or_more() {
    agree(&[
        // Two pairs or a full house: 1800 + 300 of the 7776 rolls.
        ("sets(5d6) == 2", "2100 / 7776"),
        // One exploding die can repeat only its top face, which it must roll twice.
        ("mean(sets(d6!))", "1 / 36"),
        ("sets(3d3!)", "let h = 3d3!; (count(h, 1) > 1) + (count(h, 2) > 1) + (count(h, 3) > 1)"),
        ("let r = d6 until sets(r) == 1; size(r)", "let r = d6 until largest_set(r) == 2; size(r)"),
        (
            "let r = d3 until last(r) == 3; sets(r)",
            "let r = d3 until last(r) == 3; (count(r, 1) > 1) + (count(r, 2) > 1)",
        ),
    ]);
}

#[test]
fn a_roll_among_faces_belongs_to_each_die() {
    agree(&[
        ("3d{0, d2}", "3d{0: 2, 1, 2}"),
        ("def f = d2; 2d{f, 3..4: 2}kh1", "2d{1..2, 3..4: 4}kh1"),
        ("2d{1..d2}", "2d{1: 3, 2}"),
        ("2d{0: d2, 1}", "2d{0: 7, 1: 5}"),
        ("2d{0, d2}! > 3", "2d{0: 2, 1, 2}! > 3"),
        ("mean(2d{0, d6!})", "mean(d6!)"),
        ("let k = d2; 2d{0, k}", "d2 * 2d{0, 1}"),
    ]);
}

#[test]
fn a_long_chain_of_names_needs_no_deep_stack() {
    let lets = String::from_iter((1..4000).map(|line| format!("let x{line} = (x{} + d2) % 2\n", line - 1)));
    let run = crate::support::run_with_input(&["--format", "plain"], format!("let x0 = 0\n{lets}x3999 == 0"));
    assert_eq!(run.answer(), "1/2");
}

#[test]
fn a_percent_sign_with_nothing_after_it_is_a_percentage() {
    assert_eq!(
        crate::support::plain(&["chance(30%)", "mean(choose(25% -> 4, 75 % -> 0))", "7 % 4", "12.5%"]),
        "3/10\n1\n3\n1/8"
    );
}
