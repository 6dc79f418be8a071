//! Programs that would answer another question than the one meant, their near misses, and the ways out.

use oddsmith::{Advice, Context, Program, Solution, Trials};

use crate::support::{plain, run, snapshot};

/// The one answer of a program.
fn answer(source: &str) -> String {
    let answers = Program::parse(source).and_then(|program| program.answer(&Context::new()));
    let shown = |solution: &Solution| solution.as_fraction().map_or(format!("{solution:?}"), ToString::to_string);
    let answers = answers.unwrap_or_else(|error| panic!("{source}: {error}"));
    Vec::from_iter(answers.iter().map(|answer| shown(answer.solution()))).join(" ")
}

fn corrected(source: &str, advice: Option<&Advice>) -> Vec<String> {
    let replacements = advice.map_or(&[][..], Advice::replacements);
    replacements.iter().map(|replacement| answer(&replacement.apply(source))).collect()
}

/// Each program is refused, and its replacements, applied in turn, give these answers.
fn are_refused(name: &str, cases: &[(&str, &[&str])]) {
    let mut transcript = Vec::new();
    for (source, answers) in cases {
        let result = Program::parse(source).and_then(|program| program.answer(&Context::new()));
        assert_eq!(corrected(source, result.expect_err(source).advice()), *answers, "{source}");
        let run = run(&[source]);
        run.refusal(2);
        transcript.push(run.to_string());
    }
    snapshot(name, transcript.join("\n"));
}

/// Each program has this answer, and no note.
fn are_answered(cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        assert_eq!(answer(source), *expected, "{source}");
        assert_eq!(Program::parse(source).unwrap().notes(), [], "{source}");
    }
}

#[test]
fn a_test_that_can_never_pass_is_refused() {
    are_refused(
        "misread_tests",
        &[
            (r#"let h = draw(1, {"Plains": 1, "Island": 3}); count(h, "plains") >= 1"#, &["1/4"]),
            (r#"coin == "heads""#, &["1/2"]),
            (r#""T " != coin"#, &["1/2"]),
            (r#"let r = coin until ends(r, "hth"); mean(size(r))"#, &["10"]),
            (r#"def f(x) = if x > 4 then "hit" else "miss"; f(d6) == "Hit""#, &["1/3"]),
            (r#"mean(match(d{"hit", "miss"}, "hti" -> 1, else -> 0))"#, &["1/2"]),
            (r#"d{"J", "Q", "K"} in {"J", "A"}"#, &[]),
            (r#"let lands = {"Swamp", "island"}; draw(1, {"Swamp", "Island", "x"}) in lands"#, &["2/3"]),
            (r#"def has(h, c) = c in h; let h = draw(1, {"ace", "king"}); has(h, "ace") or has(h, "knig")"#, &["1"]),
            (r#"size(without({"ace": 2, "x"}, "Ace"))"#, &["2"]),
            (r#"let (_, suit) = d{(1, "C"), (2, "D")}; suit == "c""#, &["1/2"]),
            (r#"def die(w) = if w == "axe" then 12 else 4; die("Axe")"#, &["12"]),
            (r#"draw(1, {"ace", "x"}) == c for c in {"x", "aces"}"#, &["1/2 1/2"]),
            (r#"mean(count(5d6, "6"))"#, &["5/6"]),
            (r#"mean(count(3d6, ">4"))"#, &["1"]),
            (r#"d6 + 1 == "seven""#, &[]),
            (r#"d{"1", "2"} == 1"#, &["1/2"]),
            ("coin == 1", &[]),
            ("coin == d2", &[]),
            ("d6 + 1 in (1, 2, 3)", &["1/3"]),
            ("mean(count(3d6, (5, 6)))", &["1"]),
            ("(d6, d6) == 7", &[]),
            (r#"count(draw(2, {(r, s) for r in 1..2, s in {"C", "D"}}), "C")"#, &[]),
            ("d6 <= n for n in (1, 2)", &["1/6 1/3"]),
            ("mean(draw(1, (1, 2, 3)))", &["2"]),
            ("d100 <= 65%", &["13/20"]),
            ("d100 <= 0.65", &["13/20"]),
            ("P(d6 > 1) >= 80", &["1"]),
            ("mean(2d6 + 1 - 50%)", &["4", "15/2"]),
            ("let skill = 55%\nd100 > skill + 10", &["7/20"]),
            ("mean(count(2d100, <= 30%))", &["3/5"]),
            ("min(n for n in 1..5 if P((n)d6 >= 28) >= 0.5)", &[]),
            ("def least(p) = min({n for n in 1..3 if P((n)d6 >= 28) >= p}); least(0.5) + d6", &[]),
            ("let ns = {n for n in 1..3 if n > k}; max(ns) for k in 2..3", &[]),
            ("d4 + max(x for x in 3d6 if x > 6)", &[]),
        ],
    );
}

#[test]
fn a_test_that_only_fails_here_is_answered() {
    are_answered(&[
        (r#"def die(w) = match(w, "axe" -> 12, "sword" -> 8); die("axe")"#, "12"),
        (r#"let mode = "tier1"; if mode == "tier2" then 1 else 2"#, "2"),
        (r#"def pure(g) = g == "AA" or g == "aa"; pure("Aa")"#, "0"),
        (r#"let w = "club"; w in {"axe", "sword"}"#, "0"),
        (r#"def run(last, n) = n == 0 or (let c = coin; c != last and run(c, n - 1)); run("none", 3)"#, "1/4"),
        (r#"def walk(s) = match(s, "start" -> walk(coin), "H" -> 1, "T" -> 0); walk("H")"#, "1"),
        (r#"let red = {"Bolt", "Shock"}; draw(1, {"Bolt", "x"}) in red"#, "1/2"),
        (r#"draw(1, {"ace": 0, "x": 3}) == "ace""#, "0"),
        (r#"d{"A", 2..4} == "A" or d{"A", 2} == 2"#, "5/8"),
        ("d20 >= 21", "0"),
        ("2d{(0, 1), (1, 0)} == (1, 1) and (d2, 1) + (1, 1) == (2, 2) and (1, 1) in {(1, 1), (2, 1)}", "1/4"),
        ("count(4d2, 1) / 4 >= 50% and P(d6 > 2) > 50%", "11/16"),
        ("chance(100% - 30% * 2) and 7 % -2 == -1 and 7%2 == 1", "2/5"),
        ("min(n for n in 1..9 if P((n)d6 >= 28) >= 0.5)", "8"),
        ("def v = max(mean(x * v / 2 + d2) for x in 0..1 if x < 2); v", "3"),
        ("min(n - 1 for n in 1..3 if n < 3)", "0"),
        ("max(x for x in 2d2 if x > 1) == 0", "1/4"),
        ("max(x for x in d2 if x > k) == 0 for k in 1..2", "1/2 1"),
        ("def f(h) = max(x for x in h if x > 1); f(2d2) == 0", "1/4"),
        ("def v(n) = 1 + max(v(k) for k in 1..n - 1); v(3)", "3"),
        ("let ns = {n for n in 1..3 if n > 5}; if any(ns) then min(ns) else -1", "-1"),
    ]);
    let nothing = Program::parse("min(n for n in 1..3 if n > 3)").unwrap();
    assert!(nothing.roll(Trials::new(1), &Context::new()).is_err());
    assert_eq!(plain(&["max(sqrt(n) for n in 1..3 if n < 3) > 1.4"]), "1");
}

#[test]
fn hands_from_one_deck_share_no_card() {
    const DECK: &str = "let deck = {1: 2, 0: 2}";
    let with_deck = |rest: &str| format!("{DECK}; {rest}");
    let programs = [
        "let a = draw(1, deck); let b = draw(1, deck); a + b == 2",
        "let a = draw(1, deck); let b = draw(1, deck); mean(a * b)",
        "let a = count(draw(2, deck), 1); let b = draw(1, deck); a + b == 3",
        "let a = draw(1, deck); let b = draw(1, without(deck, a)); let c = draw(1, without(deck, b)); a + b + c == 3",
        "def game = let a = draw(1, deck); let b = draw(1, deck); a + b == 2\ngame",
        "let r = draw(1, deck) until last(r) == 1; mean(size(r))",
        "let r = draw(2, deck) until last(r) == 2; mean(size(r))",
    ]
    .map(with_deck);
    let answers: [&[&str]; 7] =
        [&["1/6", "1/4"], &["1/6", "1/4"], &["1/12"], &["0"], &["1/6", "1/4"], &["5/3", "2"], &[]];
    are_refused("misread_decks", &Vec::from_iter(programs.iter().map(String::as_str).zip(answers)));
    for (rest, expected) in [
        ("let a = draw(1, deck); let b = draw(2, deck); a == 1; b == 2; P(a == 1) * P(b == 2)", "1/2 1/6 1/12"),
        ("def hand = draw(1, deck); let a = hand; let b = hand; a + b == 2", "1/4"),
        ("def f = let a = draw(1, deck); a\ndef g = let b = draw(1, deck); b\nf + g == 2", "1/4"),
        ("let a = draw(1, deck); let rest = without(deck, a); let b = draw(1, rest); a + b == 2", "1/6"),
        ("let a = draw(1, deck); a + draw(1, without(deck, a)) == 2", "1/6"),
        ("let other = deck; let a = draw(1, deck); let b = draw(1, other); a + b == 2", "1/4"),
    ] {
        are_answered(&[(&with_deck(rest), expected)]);
    }
}

#[test]
fn a_meaning_that_nobody_wants_is_refused() {
    are_refused(
        "misread_spellings",
        &[
            ("def best(x) = max(x, x); mean(best(d20))", &["553/40", "21/2"]),
            ("let bonus = 1; def worst(x) = min(x, x); mean(worst(d2 + bonus))", &["9/4", "5/2"]),
            ("def twice(x, more) = x + x + more; var(twice(d2, 1))", &["1/2", "1"]),
            ("def sum3(n, x) = if n == 0 then 0 else x + sum3(n - 1, x); var(sum3(3, d2))", &["9/4"]),
            ("let r = d4; mean(min(r, r))", &["15/8", "5/2"]),
            ("mean(d{0, {1, 2}})", &["3/4", "3/2"]),
            ("let h = {1, 2}; mean(d{h})", &["3/2", "3"]),
            ("let h = {2, 4}; mean(2d(h))", &["6", "7"]),
            ("let evens = {2 * k for k in 1..3}; mean(d{evens})", &["4", "12"]),
            ("let low = {1, 2}; mean(draw(1, {low, 0: 2}))", &["3/4", "1"]),
            ("mean(draw(1, {1: {1..2}, 0: 2}))", &["1/3 1/2", "5/12", "3/5"]),
            ("let deck = {1: 1..2, 0: 2}\nmean(draw(1, deck)) as \"aces\"", &["1/3 1/2", "5/12", "3/5"]),
            ("d4 >= 2..3", &["3/4 1/2", "5/8", "0"]),
            ("d4 == 2..3", &["1/2", "1/4 1/4", "1/4", "0"]),
            ("let n = 1..2; mean((n)d6)", &["7/2 7", "21/4", "21/2"]),
            ("mean({1..6})", &["1 2 3 4 5 6", "7/2", "21"]),
            ("let a = d4; let b = d4; let t = a + b; var(mean(a given a + b == t))", &["5/8"]),
            ("let a = d4; let t = a + d4; let b = t - a; mean((a - mean(a given t == t))^2) + P(mean(3d6) > 4)", &[]),
            ("let a = d4; let b = d4; let t = a + b; mean((a - mean(a given a + b == t))^2)", &["5/8"]),
            ("max(d6!) >= 8", &["5/36", "0"]),
            ("let r = 2d2!; highest(r) >= 3", &["3/4", "0"]),
        ],
    );
    are_answered(&[
        ("let r = 2d2!; max(r) == 2 and sum(r) > 4", "1/2"),
        ("let h = 2d2; mean(d{0, h})", "3/2"),
        ("mean(draw(1, 1..3)) + mean(count(6d6, 2..4))", "5"),
        ("let deck = 1..4; mean(draw(2, deck))", "5"),
        ("let a = d6; mean((a - mean(a))^2)", "35/12"),
    ]);
}

#[test]
fn a_hint_gives_the_corrected_text() {
    are_refused(
        "misread_hints",
        &[
            ("avg(d6)", &["7/2"]),
            ("let bonus = 2; mean(d4 + bonsu)", &["9/2"]),
            ("mean(nd6) for n in 1..2", &["7/2 7"]),
            ("let s = 4; mean(2ds)", &["5"]),
            ("def hit = d2; var(3hit)", &["9/4", "3/4"]),
            ("var(3x max(2d2))", &["27/16", "9/16"]),
            ("let x = d2; var(3 x)", &["9/4"]),
            ("mean(2 d6)", &["7"]),
            ("mean(2d2 kh1)", &["7/4"]),
            ("mean(2W6)", &["7"]),
            ("d2 > 1&&d2 > 1", &["1/4"]),
            ("d6 => 3", &["2/3"]),
            ("d6 = 3", &["1/6"]),
            ("x = d2; x == x", &["1", "1/2"]),
            ("lett x = d2; x == 1", &["1/2"]),
            ("d6 in 1 to 3", &["1/2"]),
            ("d20 >= 11 lucky shot", &["1/2"]),
            ("mean(2d2r1)", &["7/2", "4"]),
            ("chance(30)", &["3/10"]),
            ("mean(if 30% then 1 else 0)", &["3/10"]),
            ("let deck = {1, 2}; let h = draw(1, deck); mean(h * draw(1, deck - h))", &["2"]),
            ("mean(highest(d2 + d4, 1))", &["21/8"]),
            ("let r = d2 until r >= 2; mean(size(r))", &["3/2", "2", "2"]),
        ],
    );
}

#[test]
fn a_note_gives_the_text_of_the_other_meaning() {
    for (source, own, others) in [
        ("mean(d4!>=3)", "5", &["1/2"][..]),
        ("mean(2d4>=3)", "15/16", &["1"]),
        ("mean(d4ro<2)", "23/8", &["3"]),
        ("mean(d4!=3)", "3/4", &["10/3"]),
        ("mean(2d(2d2))", "4", &["6"]),
        ("2d2!kh1 > 2", "0", &["3/4"]),
        ("def hit = d4; hit >= 2 and hit <= 3", "9/16", &["1/2"]),
        ("def hand = 2d2; 1 > count(hand, 1) or count(hand, 1) > 1", "7/16", &["1/2"]),
        ("mean(d{1: 0.2, 2: 0.3, 3: 0.4})", "20/9", &[]),
        ("let deck = {1, 0}; all(draw(1, deck) == 1 for player in 1..2)", "1/4", &[]),
        ("d2 == 1 for land in 1..2", "1/2 1/2", &[]),
        ("mean(choose(50% -> 1, 1/3 -> 0))", "3/5", &[]),
        ("let deck = {1, 0}; draw(1, deck) + draw(1, deck) == 2", "1/4", &[]),
    ] {
        let program = Program::parse(source).unwrap();
        let [note] = program.notes() else { panic!("{source}: {:?}", program.notes()) };
        assert_eq!(answer(source), own, "{source}");
        assert_eq!(corrected(source, Some(note.advice())), others, "{source}");
    }
    are_answered(&[
        ("mean(d{1..2: 0.25, 3: 0.5}) + mean(d{0: 1.5, 5: 1})", "17/4"),
        ("def hit = d4; hit >= 2 and hit >= 3", "3/8"),
        ("let x = d4; def y = x + 1; y >= 3 and y <= 4", "1/2"),
    ]);
}

#[test]
fn a_for_reaches_what_its_query_uses() {
    let cases = [
        ("let deck = {1: n, 0: 4 - n}; let card = draw(1, deck); card == 1 for n in 1..3", "1/4 1/2 3/4"),
        ("let n = 2; let r = (n)d6; max(r) == 6 for n in 1..3; mean(r)", "1/6 11/36 91/216 7"),
        ("def hits = d4 >= ac; def both = hits and hits; both for ac in 2..4", "9/16 1/4 1/16"),
        ("def n = 9; def r = (n)d2; mean(r) for n in 1..2", "3/2 3"),
        ("symbol n; let r = (n)d2; mean(r) for n in 1..2", "3/2 3"),
        ("let x = d(s); def high = x > mean(x); high for s in 2..3", "1/2 1/3"),
        ("def f(k) = if k >= goal then 0 else 1 + f(k + d2); mean(f(0)) for goal in 1..3", "1 3/2 9/4"),
        ("let r = d2 until sum(r) >= goal; mean(size(r)) for goal in 1..3", "1 3/2 9/4"),
        ("def v(k) = if k == 0 then 0 else mean(max(d(s), v(k - 1))); v(2) for s in 2..3", "7/4 7/3"),
        ("let r = (a)d(b); mean(r) for (a, b) in {(1, 4), (2, 2)}", "5/2 3"),
        ("let (a, b) = (1, 10); let c = a + b; c for a in 2..3", "12 13"),
        ("let top = n + 1; 10 * n + k for n in 1..2, k in top..top", "12 23"),
        ("let n = 2; n for n in 1..n", "1 2"),
        ("let r = (size)d2; mean(r) for size in 1..2", "3/2 3"),
        ("def hit = if lucky then 1 else 0; hit for lucky in {true, false}", "1 0"),
    ];
    are_answered(&cases);
    for (source, _) in cases {
        let (program, context) = (Program::parse(source).unwrap(), Context::new());
        let simulations = program.simulate(Trials::new(2000), &context).unwrap();
        for (exact, trials) in program.answer(&context).unwrap().iter().zip(simulations) {
            let (exact, estimate) = (exact.solution().as_fraction().unwrap().to_f64(), trials.estimate().unwrap());
            assert!((exact - estimate.value).abs() < 0.25, "{source}: {exact}, {estimate:?}");
        }
    }
    are_refused(
        "misread_sweeps",
        &[
            ("let n = 9; let r = (n)d6; min(n for n in 1..9 if P(r >= 7) > 1/2)", &[]),
            ("let r = (n)d6; min(n for n in 1..9 if P(r >= 7) > 1/2)", &[]),
            ("let r = (n)d6; mean(r) for n in 1..2; r", &[]),
            ("def f = d(sidse); mean(f) for sides in 2..2", &["3/2"]),
        ],
    );
}

#[test]
fn one_roll_of_a_let_serves_all_queries_but_those_that_sweep_it() {
    let program = Program::parse("let x = d1000; let y = (n)d1; x; x + y - n for n in 1..2; x").unwrap();
    let rolls = program.roll(Trials::new(1), &Context::new()).unwrap();
    assert!(rolls.len() == 4 && rolls.iter().all(|roll| roll.outcome == rolls[0].outcome), "{rolls:?}");
}

#[test]
fn a_number_may_have_an_exponent() {
    are_answered(&[("chance(3.03e-005)", "303/10000000"), ("2E+3 - 1e3 + .5e1", "1005"), ("1e1%", "1/10")]);
    run(&["1e99999"]).refusal(3);
}

#[test]
fn counting_subsets_says_that_like_ones_count_once() {
    let note = |source: &str| crate::support::run(&[source]).stderr.contains("like handfuls only once");
    assert!(note("sum(sum(x) == 15 for x in subsets({5, 5, 10}))"));
    assert!(note("count({sum(x) for x in subsets(3d6)}, 7)"));
    assert!(!note("any(sum(x) == 7 for x in subsets(3d6))"));
    // The best hand in cribbage has eight fifteens and six pairs.
    let best =
        "let h = {5: 4, 10}; (sum(sum(x) == 15 for x in combinations(h)), sum(sets(x) for x in combinations(h, 2)))";
    assert_eq!(plain(&[best]), "(8, 6)");
}

#[test]
fn one_value_is_not_taken_for_its_members() {
    are_refused(
        "misread_members",
        &[
            ("let hands = [3d6 for i in 1..2]; 6 in hands[1]", &["91/216"]),
            ("let hands = [3d6 for i in 1..2]; any(largest_set(h) >= 2 for h in hands)", &["56/81"]),
            (r#"size({s for s in "CDHS"})"#, &["4"]),
            ("sum([s for s in 4])", &["10"]),
            ("let (a, b) = draw(2, {(1, 5), (2, 0)}); a < b", &["1"]),
            ("let (a, b) = shuffle(1..3)[1..2]; a < b", &[]),
            ("longest_straight(draw(2, {(r, s) for r in 1..3, s in 1..2}))", &[]),
            ("count([[1, 2], [3, 4]], [1, 2])", &[]),
            (r#"let x = [coin for i in 1..4]; x[1] == "heads""#, &["1/2"]),
            ("let r = d2 until last(r, 3) == [1, 2, 1]; mean(size(r))", &["10"]),
            (r#"let r = coin until last(r, 2) == "HH"; mean(size(r))"#, &["6"]),
            ("let x = d6 in x > 4", &["1/3"]),
            ("def at(n) = after(n, [[0.9, 0.1], [0.5, 0.5]], 1); at(1) == 1 and at(2) == 1", &[]),
        ],
    );
    are_answered(&[
        ("let t = (d6, d8); t[1] == 6", "1/6"),
        ("all(c[1] == 3 for c in draw(2, {(r, s) for r in 1..3, s in 1..2}))", "1/15"),
        ("let a = chance(0.1); let b = chance(0.2); a given b", "1/10"),
        ("binomial(3, 0.0) == 0", "1"),
        ("binomial(3, 0)", "1"),
        ("nth({(1, 2), (3, 4)}, 1) == (3, 4)", "1"),
        (r#"max((d2, "b"), (d2, "a")) == (2, "b")"#, "1/2"),
        ("let x = max(Uniform(0, 1), Uniform(0, 1)); x > mean(x)", "5/9"),
    ]);
}
