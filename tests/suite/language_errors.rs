//! Each class of error and note that a program's text can get, as it looks in a terminal.

use oddsmith::{BuiltIn, Context, ErrorKind, Program, Trials};

use crate::support::{run, snapshot};

fn refusals(name: &str, programs: &[&str]) {
    let refusal = |program: &&str| {
        let run = run(&[program]);
        run.refusal(2);
        run.to_string()
    };
    snapshot(name, programs.iter().map(refusal).collect::<Vec<_>>().join("\n"));
}

#[test]
fn text_that_cannot_be_read() {
    refusals(
        "language_syntax",
        &[
            "min(d8, 2",
            "d6 +",
            "d{1,, 2}",
            "d6 as \"hit",
            "if d6 > 3 then 1",
            "d20 + 4 to hit",
            "output 2d8",
            "2 d6",
            "4d6 kh3",
            "4d6zz",
            "4d6cs",
            "4d6cs>=5kh1",
            "{d6, d8}!",
            "2d",
            "d6.5",
            "3(d6)",
            "1,000 + d6",
            "2W6",
            "d6 => 3",
            "x = 3",
            "d6 % * 2",
            "d6 until 6",
            "let p = 3d6; p[1]",
            "count(5d6, > 1 and < 4)",
            "let first = d6\nlet second = first +* 2\nsecond",
            "# nothing but a comment",
        ],
    );
}

#[test]
fn names_that_are_misused() {
    refusals(
        "language_names",
        &[
            "lagrest_set(5d6)",
            "let bonus = 2; d20 + bonsu",
            "avg(d6)",
            "nd6 for n in 1..2",
            "later; let later = d6",
            "(let a = d6; a) + a",
            "let if = 1; 2",
            "def f = 1; def f = 2; f",
            "def f(a, a) = a; f(1, 2)",
            "def f(a, b) = a; f(1)",
            "nth(3d6)",
            "d6 + max",
            "let x = 2; x(3)",
            "let x = f; def f = x; x",
            "d6 for n in d6",
        ],
    );
}

fn help(source: &str) -> String {
    Program::parse(source).expect_err(source).help().unwrap_or("(no help)").to_string()
}

#[test]
fn habits_from_other_languages_are_told_what_to_write() {
    let programs = [
        // The table.
        "2 ability",
        "def stat = 4d6kh3; 6stat",
        "def stat = 4d6kh3; 6dstat",
        "let x = d6; 3 x",
        "6x 4d6kh3",
        "3dice",
        "4d6 drop lowest",
        "4d6dropLowest",
        "d20 with advantage",
        "d20 at least 15",
        "d20 + 5 fort",
        "d20 + mod",
        "d6 mod 2",
        "heads",
        "let p = 4d6; p kh3",
        // AnyDice.
        "[highest 3 of 4d6]",
        "[explode d6]",
        "2@3d6",
        "X: 3d6",
        "loop N over {1..4} { output Nd6 }",
        "set \"explode depth\" to 5",
        // Python.
        "import random",
        "random.randint(1, 6)",
        "d6.mean()",
        "1 if d6 > 3 else 0",
        "map(3d6)",
        "count(5d6, lambda x: x > 3)",
        "def f(x): return x",
        "let x = 1; x += 1",
        "d6 > 3 xor d6 > 3",
        // Spreadsheets.
        "=SUM(3d6)",
        "IF(d6 > 3, 1, 0)",
        "AND(d6 > 3, d8 > 3)",
        "COUNTIF(5d6, 6)",
        // Slips.
        "lett x = d6",
        "let x = d6; x gvien x > 2",
        "mean 3d6",
        "def f(x) = x; f 3",
    ];
    snapshot("language_habits", programs.map(|program| format!("{program}\n    {}\n", help(program))).concat());
}

#[test]
fn another_word_is_not_taken_for_a_slip() {
    for source in ["xor(1, 2)", "map(d6)", "sin(1)", "found(1)", "combin(5, 2)", "dex", "con", "hp", "level"] {
        assert!(!help(source).contains("did you mean"), "{source}: {}", help(source));
    }
    for source in ["d6 d8", "SUM(A1:A3)", "d6 then 2", "let a = d6; d6 a", "3d6 // two words", "d6 for n = 1..3"] {
        assert_eq!(help(source), "(no help)", "{source}");
    }
    for (source, meant) in [("maen(d6)", "mean"), ("mxa(d6)", "max"), ("ture", "true"), ("let hp = 1; HP", "hp")] {
        assert_eq!(help(source), format!("did you mean `{meant}`?"));
    }
}

#[test]
fn what_would_be_a_confident_wrong_answer() {
    refusals(
        "language_surprises",
        &[
            "let d2 = d8; 1",
            "lowest(3d4 + d6, 2)",
            "def hits(p) = count(p, >= 5); hits(3d6 + 2d8)",
            "let p = 2d4; p == {1, 4}",
            "let p = 3d4; {1, 2} in p",
            "let t = 2d12; count(5d12, t)",
            "let t = 2d6; keep(4d6, != t)",
            "let p = 3d6; count(p, p > 3)",
            "let r = d8 until r >= 7; size(r)",
            "let r = d8 until last(r) == 8; mean(r)",
            "let r = d6 until 6; size(r)",
            "last(3d6)",
            "let r = d6; r == 1 or 2",
            "if d4 then 1 else 0",
            "P(coin)",
            "def hit = d6 - 2; mean(hit given hit > 0)",
            "def f(r) = mean(r); f(d6)",
            "(let r = d6; var(r))",
            "chance(30)",
            "d6!>=8",
            "2d6cs>=8",
            "3d8r1",
            "3d4x100",
        ],
    );
}

#[test]
fn what_keeps_its_meaning_with_a_note() {
    let programs = [
        "mean(d8!>=6)",
        "mean(2d6!kh1)",
        "mean(3d(2d6))",
        "d6!=5",
        "6d10>=7",
        "mean(2d6ro<3)",
        "mean(1d4d6)",
        "def card = draw(1, {1: 2, 0: 3}); let r = card until last(r) == 1; mean(size(r))",
        "mean(repeat(3, draw(1, {1..9})))",
        "let deck = {1..9}; draw(1, deck) > draw(1, deck)",
        "d{1: 0.2, 2: 0.3, 3: 0.4}",
        "def hit = d8; hit >= 2 and hit <= 4",
        "var(7)",
    ];
    let noted = |program: &str| {
        let run = run(&[program]);
        assert!(run.status == 0 && run.stderr.starts_with("note:"), "{run}");
        run.stderr
    };
    snapshot("language_notes", programs.map(noted).join("\n"));
}

fn notes(source: &str) -> Vec<String> {
    let program = Program::parse(source).unwrap_or_else(|error| panic!("{source}: {error}"));
    program.notes().iter().map(|note| note.message().to_string()).collect()
}

/// Each of the first programs has one note, which says this, and the others have none.
fn is_noted(saying: &str, noted: &[&str], quiet: &[&str]) {
    for source in noted {
        assert!(matches!(&notes(source)[..], [note] if note.contains(saying)), "{source}: {:?}", notes(source));
    }
    for source in quiet {
        assert_eq!(notes(source), [""; 0], "{source}");
    }
}

/// Each of the first programs is refused with words like these, and the others pass with no note.
fn is_refused(saying: &str, refused: &[&str], quiet: &[&str]) {
    for source in refused {
        let error = Program::parse(source).expect_err(source).to_string();
        assert!(error.contains(saying), "{source}: {error}");
    }
    is_noted("", &[], quiet);
}

#[test]
fn a_draw_that_is_made_again_is_said_to_put_back() {
    let noted = [
        "def card = draw(1, {1..9}); def high = card > 6; let r = high until last(r); size(r)",
        "let deck = {1..9}; let mine = draw(1, deck); repeat(2, draw(1, without(deck, mine)))",
    ];
    let quiet = [
        "let card = draw(1, {1..4}); let r = d6 + card until last(r) > 6; size(r)",
        "let r = d6 until last(r) > draw(1, {1..4}); size(r)",
        "def two(deck) = (let c = draw(1, deck); c + draw(1, without(deck, c))); repeat(3, two({1..4}))",
        "repeat(2, draw(1, 3d6)) + repeat(2, d6 + mean(draw(1, {1..4})))",
    ];
    is_noted("put back", &noted, &quiet);
}

#[test]
fn braces_that_would_be_added_up_are_refused() {
    is_refused(
        "`d{1..3}` for a die",
        &["2d{0, {1..3}: 2}", "d({1..3})"],
        &["d{0, d{1, 2}}", "d{0, {d4, d6}kh1}", "d{{1}, 2}"],
    );
    is_refused("`d{x for x in low}`", &["let low = {1, 2}; d{low}"], &["let low = {1, 2}; d{0, sum(low)}"]);
    is_refused("`pool(red, {0})`", &["let red = {1..3}; draw(1, {red, 0})"], &["{{1, 2}, {d4, 1}}kh1", "{2d6, d8}"]);
}

#[test]
fn not_equal_is_noted_wherever_an_explosion_could_stand() {
    is_noted("`!(5)` explodes", &["d6!=(5)", "3d6kh2!=(5) and true"], &["d6 != (5)", "d6≠(5)", "3d6cs>=5!=(1)"]);
    is_noted("`!((n) + 1)` explodes", &["(d6!=((n) + 1)) for n in 1..2"], &["d6!=n for n in 1..2"]);
    is_noted("`![[5]]` explodes", &["d6!=[[5]]"], &[]);
    is_noted("`!(-1)` explodes", &["dF!=-1"], &[]);
}

#[test]
fn a_statistic_of_a_plain_number_is_noted() {
    is_refused("rolls its dice afresh", &["P(mean(d6) > 3)", "let a = d6; let m = mean(a); var(m)"], &[]);
    let noted =
        ["let m = mean(d6); var(m)", "def m(n) = mean((n)d6); mean(m(2))", "var(n) for n in 1..2", "symbol p; mean(p)"];
    let held = "let a = d4; let b = d4; def m(t) = mean(a given a + b == t); var(m(a + b))";
    is_noted("already a plain number", &noted, &[held, "let a = d6; mean((a - mean(a))^2)", "P(d6 > mean(d6))"]);
    assert_eq!(run(&[held, "--format", "plain"]).stdout, "5/8\n");
}

#[test]
fn dice_are_refused_as_an_argument_only_where_separate_rolls_seem_meant() {
    let refused = [
        "def f(x) = x + x + 1; f(d6)",
        "def f(x) = min(x + 1, x + 2); f(d6 + 1)",
        "def f(x, edge) = x + edge > x; f(d20, 2)",
        "def f(x) = x >= 15 or x>=15; f(d20)",
        "def f(x) = {x, x, x}kh2; f(d6)",
        "def f(x) = beats(x, x); f(3d6)",
        "def f(x) = repeat(3, x); def hit = d8; f(hit)",
        "def f(x) = if x == 1 then x else x; f(d6)",
        "def f(x) = (let r = x until size(r) == 3; sum(r)); f(d6)",
        "def best(a, b) = max(a, b); def twice(x) = best(x, x); def attack(y) = twice(y) + 5; attack(d20)",
        "def total(n, x) = if n == 0 then 0 else x + total(n - 1, x); total(3, d6)",
        "def rounds(hp, hit) = if hp <= 0 then 0 else 1 + rounds(hp - hit, hit); rounds(9, d6)",
    ];
    let quiet = [
        "def fell(n, hp) = if n == 0 then 0 else if d4 > hp then 1 + fell(n - 1, 2) else fell(n - 1, hp - 1); fell(3d6cs6, d2)",
        "def down(n) = if n == 0 then 0 else n + down(n - 1); down(d6)",
        "def fib(n) = if n < 2 then n else fib(n - 1) + fib(n - 2); fib(d6)",
        "def moves(n) = if n == 0 then 0 else moves(n - 1) + 1 + moves(n - 1); moves(d6)",
        "def tries(goal) = if d6 >= goal then 1 else 1 + tries(goal); tries(d6)",
        "def tree(n) = if n == 0 then d2 else tree(n - 1) + tree(n - 1); tree(d3)",
        "def damage(r) = if r == 20 then 2d6 else if r > 10 then r - 10 else 0; damage(d20)",
        "def spread(p) = max(p) - min(p); def square(x) = x * x; spread(3d6) + square(d6)",
        "def f(x) = max(x + d4, x + d6); f(d6)",
        "def best(x) = max(x, x); let r = d20; best(r) + best(3)",
    ];
    is_refused("is rolled once", &refused, &quiet);
}

#[test]
fn near_misses_of_the_checks_pass_without_a_word() {
    for source in [
        "let die = 1; let down = 2; let dry = 3; let dfoo = 4; die + down + dry + dfoo",
        "let sum = sum(3d6); def max(a) = a; max(sum)",
        "let t = d12; count(5d12, t) + count(5d12, sum(2d6)) + count(5d12, in 2d12)",
        "let p = 3d6; p == sum({1, 2}) or 1 in p or p in {3, 4}",
        "def done(r) = last(r) == 6; let r = d6 until done(r); size(r)",
        "def hit = d6 > 4; let r = hit until last(r); let s = chance(0.5) until not last(s); size(r) + size(s)",
        "let hit = d8; def twice = 2 * hit; mean(twice given hit > 2)",
        "let x = d6; def f(n) = mean(x + n) + mean((n)d6); f(2)",
        "def rounds(hp) = if hp <= 0 then 0 else 1 + rounds(hp - d6); rounds(9)",
        "d8! >= 6; max(d6!!); 3d6 >= 5; d20>=11; 3d6>=10; d6 != 5",
        "3d6!!cs>=8; 3d6min7cs7; 3d6!pcs0; 4dFro=-1; d{0.5, 2}ro<=1; 2d(s)cs>=5 for s in {4, 6}",
    ] {
        let program = Program::parse(source).unwrap_or_else(|error| panic!("{source}: {error}"));
        assert_eq!(program.notes(), [], "{source}");
    }
}

#[test]
fn every_built_in_has_an_example_that_runs_and_a_place_in_the_manual() {
    let manual = concat!(
        include_str!("../../docs/language.md"),
        include_str!("../../docs/dialects.md"),
        include_str!("../../docs/order.md"),
        include_str!("../../docs/laws.md")
    );
    let quoted = |name: &str| manual.contains(&format!("`{name}")) || manual.contains(&format!("`E {name} "));
    for built_in in BuiltIn::all() {
        let (name, example) = (built_in.name(), built_in.example());
        assert_eq!(BuiltIn::named(name).unwrap().example(), example, "two built-ins are called {name}");
        assert!(example.contains(name) && quoted(name), "{name}");
        let program = Program::parse(example).expect(example);
        assert_eq!(program.notes(), [], "{example}");
        program.answer(&Context::new()).expect(example);
    }
}

#[test]
fn help_knows_every_keyword_and_modifier() {
    let keywords = "let def symbol until given as for in if then else and or not true false";
    let modifiers = "d6 dF d% kh3 kl k dh dl ! !! !p x xo e6 ra ro rr1 min max mi ma cs f pl ph odd even";
    for word in keywords.split(' ').chain(modifiers.split(' ')) {
        assert!(BuiltIn::named(word).is_some(), "{word}");
    }
    assert!(BuiltIn::named("").is_none() && BuiltIn::named("6").is_none());
    assert!(Program::parse("let kh = 1; def cs(f) = f; cs(kh)").is_ok() && Program::parse("ro(1)").is_err());
}

#[test]
fn the_wrong_number_of_arguments_is_told_in_words() {
    for (source, message) in [
        ("coin(1)", "`coin` takes no arguments"),
        ("abs(1, 2)", "`abs` takes one argument"),
        ("mean()", "`mean` takes one argument"),
        ("highest()", "`highest` takes one or two arguments"),
        ("max()", "`max` takes one argument or more"),
        ("pool()", "`pool` takes one argument or more"),
        ("ends(1)", "`ends` takes two arguments or more"),
        ("count(3d6)", "`count` takes a handful and a face test"),
        ("distinct(odd)", "`distinct` takes a handful and a face test"),
        ("choose()", "`choose` takes one branch or more"),
    ] {
        assert_eq!(Program::parse(source).unwrap_err().message(), message);
    }
}

/// Parses, copies and rolls on a thread with little stack.
fn roll(source: String) -> oddsmith::Result<String> {
    let work = move || {
        let program = Program::parse(&source)?.clone();
        program.reading(0);
        Ok(program.roll(Trials::new(1), &Context::new())?[0].outcome.to_string())
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap()
}

#[test]
fn brackets_nest_a_thousand_deep_and_no_deeper() {
    for (open, close) in
        [("(", ")"), ("abs(", ")"), ("{", "}"), ("d(", ")"), ("if true then ", " else 0"), ("[[", "]]")]
    {
        let nested = |depth: usize| roll(format!("{}1{}", open.repeat(depth), close.repeat(depth)));
        assert_eq!(nested(1000).unwrap(), "1", "{open}");
        assert_eq!(nested(1001).unwrap_err().kind(), ErrorKind::Limit, "{open}");
    }
}

#[test]
fn chains_have_no_limit() {
    for (link, end, value) in [
        ("d1 + ", "0", "20000"),
        ("1 ^ ", "1", "1"),
        ("- ", "1", "1"),
        ("not ", "true", "true"),
        ("1 <= ", "1", "true"),
        ("false or ", "true", "true"),
        ("if false then 0 else ", "7", "7"),
    ] {
        assert_eq!(roll(link.repeat(20_000) + end).unwrap(), value, "{link}");
    }
    assert_eq!(roll(format!("let x = 0\n{}x", "let x = x + d1\n".repeat(10_000))).unwrap(), "10000");
}

#[test]
fn colour_codes_are_named() {
    assert!(Program::parse("\u{1b}[1m3d6\u{1b}[0m").unwrap_err().message().contains("colour code"));
}

#[test]
fn huge_text_is_past_a_limit() {
    for source in [" ".repeat(16 << 20) + "1", "9".repeat(100_001)] {
        assert_eq!(Program::parse(&source).unwrap_err().kind(), ErrorKind::Limit);
    }
}
