//! Tables and the other formats.

use oddsmith::Fraction;
use serde_json::Value as Json;

use crate::support::{command, finish, plain, run, snapshot, snapshot_runs};

const SWORD: &str = r#"2d6ro<=2 as "greatsword""#;
const AXE: &str = r#"d12ro<=2 as "greataxe""#;
const GRID: &str = "(n)d6cs>=5 >= hits for n in 2..4, hits in 1..3";
const COUPONS: &str = "symbol n; def left(k) = if k == 0 then 0 else 1 + choose(k -> left(k - 1), n - k -> left(k))";

fn json(words: &[&str]) -> Json {
    serde_json::from_str(run(&[words, &["--format", "json"]].concat()).answer()).unwrap()
}

#[test]
fn lone_answers() {
    snapshot_runs(
        "table_answers",
        &[
            &["2d4 + 1"],
            &["2d20kh1 + 5 >= 15"],
            &["mean(d6!)"],
            &["20d20 == 400"],
            &["20d20 > 20", "--digits", "4"],
            &["d{\"hit\": 3, \"miss\": 1}"],
            &["let a = d2; (a, a + d2)"],
            &["d4 / 2", "--view", "at-most"],
            &["2d4 + 1", "--polynomial"],
            &["symbol p; repeat(2, chance(p))"],
            &[COUPONS, "mean(left(n))", "--explain"],
        ],
    );
}

#[test]
fn answers_side_by_side() {
    snapshot_runs(
        "table_comparisons",
        &[
            &[SWORD, AXE],
            &[SWORD, AXE, "--view", "at-least"],
            &["(n)d4 for n in 0..2"],
            &["d20 >= 11", "2d20kh1 >= 11", "mean(2d20kh1)"],
            &["d20 >= dc for dc in {5, 10}", "2d20kh1 >= dc for dc in {5, 10}"],
            &[GRID],
            &["d4!", "d8", "--view", "at-least"],
        ],
    );
}

#[test]
fn long_tables_fold() {
    snapshot_runs(
        "table_folds",
        &[&["d4!"], &["12d4"], &["12d4", "--view", "at-least"], &["60d20 >= 700"], &["60d20 >= 700", "--exact"]],
    );
    let rows = |words: &[&str]| run(words).stdout.lines().filter(|line| line.contains('%')).count();
    assert_eq!(rows(&["12d4", "--all"]), 37);
    assert!(rows(&["12d4"]) < 30);
}

#[test]
fn thousands_of_rows_go_in_ranges() {
    let ends = |words: &[&str]| {
        let text = run(words).to_string();
        let lines: Vec<&str> = text.lines().collect();
        let (head, foot) = (lines[..10].join("\n"), lines[lines.len() - 8..].join("\n"));
        format!("{head}\n[{} more lines]\n{foot}\n", lines.len() - 18)
    };
    let runs: [&[&str]; 8] = [
        &["d5000"],
        &["d5000 - 1"],
        &["3d1000 - 1500"],
        &["3d1000", "--view", "at-least"],
        &["3d1000", "d2000", "--view", "at-most"],
        &["d3000 / 700"],
        &["if d50 == 1 then 10^9 else d2000"],
        &["d1500!"],
    ];
    snapshot("table_ranges", runs.map(ends).join("\n"));
    let rows = |words: &[&str]| run(words).stdout.lines().filter(|line| line.contains('%')).count();
    assert_eq!([rows(&["d1000"]), rows(&["d2000"]), rows(&["d2000", "--all"])], [1000, 100, 2000]);
    assert!(run(&["d2000", "--format", "latex"]).answer().contains("% Outcomes are grouped into ranges: --all"));
    assert_eq!(plain(&["d2000"]).lines().count(), 2000);
}

#[test]
fn each_range_has_the_chance_that_its_label_names() {
    for roll in ["d5000", "2d900 - 700", "d60 * d70", "d1500 / 7", "d1500!"] {
        let table = finish(command(&[roll, "--exact"]).env("COLUMNS", "400"), b"").stdout;
        let (mut queries, mut chances) = (vec![format!("let x = {roll}")], Vec::new());
        for line in table.lines().filter(|line| line.contains('%')) {
            let columns: Vec<&str> = line.split("  ").map(str::trim).filter(|text| !text.is_empty()).collect();
            queries.push(match columns[0].split_once(" to ") {
                Some((low, high)) if high.starts_with('<') => format!("x >= {low} and x {high}"),
                Some((low, high)) => format!("x >= {low} and x <= {high}"),
                None if columns[0].starts_with(['≤', '≥']) => format!("x {}", columns[0]),
                None => format!("x == {}", columns[0]),
            });
            chances.push(columns[3]);
        }
        assert!((20..=102).contains(&chances.len()), "{table}");
        assert_eq!(plain(&[&queries.join("; ").replace('≤', "<=").replace('≥', ">=")]), chances.join("\n"), "{roll}");
        assert_eq!(chances.iter().map(|chance| chance.parse::<Fraction>().unwrap()).sum::<Fraction>(), 1.into());
    }
}

#[test]
fn narrow_tables_go_on_below() {
    let narrow = |words: &[&str]| finish(command(words).env("COLUMNS", "44"), b"").to_string();
    let long = ["highest(3d4, 2) + 0 * d2 - 1", "lowest(3d4, 2) + 0 * d2 - 1"];
    snapshot("table_narrow", [narrow(&["(n)d2 for n in 1..6"]), narrow(&long), narrow(&["2d4"])].join("\n"));
}

#[test]
fn estimates_stand_beside_exact_values() {
    let lines = [&["2d2"][..], &["d6 > 4", "mean(d6!)"], &["d2", "d3"], &["d6 > k for k in 1..2"]];
    let runs = ["table", "plain"].map(|format| {
        lines.map(|line| run(&[line, &["--simulate", "1000", "--format", format]].concat()).to_string()).join("\n")
    });
    snapshot("simulated", runs.join("\n"));
    let on = |threads| plain(&["3d6!", "--simulate", "100000", "--seed", "5", "--threads", threads]);
    assert_eq!(on("1"), on("3"));
}

#[test]
fn estimates_stand_alone_where_nothing_is_exact() {
    let growth = "mean((11/10) ^ d2!!)";
    let formats = ["table", "plain", "csv"].map(|format| run(&[growth, "--simulate", "10000", "--format", format]));
    snapshot("estimates_alone", formats.map(|run| run.to_string()).join("\n"));
    // The mean m solves m = 1.1 / 2 + 1.21 m / 2.
    let estimate = &json(&[growth, "--simulate", "10000"])["questions"][0]["answers"][0]["estimate"];
    assert!((estimate["low"].as_f64()..estimate["high"].as_f64()).contains(&Some(110.0 / 79.0)));
}

#[test]
fn every_format() {
    let lines: [&[&str]; _] = [
        &["d2 + d2", "d6 > 4 as \"hit\"", "mean((n)d6) for n in 1..2"],
        &["symbol p; chance(p) or chance(p)"],
        &["coin", "--simulate", "100", "--digits", "3"],
        &["mean(d6!)"],
    ];
    for format in ["plain", "json", "csv", "latex"] {
        let runs = lines.map(|line| run(&[line, &["--format", format]].concat()).to_string());
        snapshot(&format!("format_{format}"), runs.join("\n"));
    }
}

#[test]
fn json_rows_are_those_of_counting_every_roll() {
    let report = json(&["3d4"]);
    let answer = &report["questions"][0]["answers"][0];
    let totals: Vec<u32> = (0..64).map(|roll| 3 + roll % 4 + roll / 4 % 4 + roll / 16).collect();
    assert_eq!(answer["rows"].as_array().unwrap().len(), 10);
    for row in answer["rows"].as_array().unwrap() {
        let outcome: u32 = row["outcome"].as_str().unwrap().parse().unwrap();
        for (view, holds) in [("chance", u32::eq as fn(&_, &_) -> _), ("at_least", u32::ge), ("at_most", u32::le)] {
            let chance = Fraction::new(totals.iter().filter(|total| holds(total, &outcome)).count(), 64);
            assert_eq!(row[view]["exact"], chance.to_string());
            assert_eq!(row[view]["decimal"].as_f64(), Some(chance.to_f64()));
        }
    }
    assert_eq!([&answer["mean"]["exact"], &answer["variance"]["exact"], &answer["median"]], ["15/2", "15/4", "7"]);
}

#[test]
fn json_holds_every_note_that_standard_error_does() {
    let words = ["symbol S; 5d10>=9; chance(S)", "--explain", "--format", "json"];
    let stderr = run(&words).stderr;
    let told: Vec<&str> = stderr.lines().filter_map(|line| line.strip_prefix("note: ")).collect();
    assert!(told.len() == 4 && told[0].contains("cs>=9"), "{stderr}");
    assert_eq!(json(&words)["notes"], Json::from(told));
}

#[test]
fn names_that_sympy_would_misread_get_a_note_where_they_are_shown() {
    let noted = |words: &[&str]| -> Vec<String> {
        let stderr = run(words).stderr;
        stderr
            .lines()
            .filter(|line| line.contains("SymPy"))
            .map(|line| line.split('`').nth(1).unwrap().into())
            .collect()
    };
    for name in ["E", "I", "S", "N", "O", "Q", "lambda", "gamma", "pi"] {
        assert_eq!(noted(&[&format!("symbol {name}; chance({name}); not chance({name})")]), [name]);
    }
    assert_eq!(noted(&["symbol N, beta; repeat(2, chance(beta)); (d2, N)"]), ["beta", "N"]);
    assert!(noted(&["symbol p, alpha, N; chance(p * alpha)"]).is_empty());
    assert!(noted(&["symbol E; chance(E)", "--at", "E=1/2"]).is_empty());
}

#[test]
fn a_long_plain_table_adds_up_in_order() {
    let table = plain(&["3d1000"]);
    let rows: Vec<_> = table.lines().map(|line| line.split_once('\t').unwrap()).collect();
    assert!(rows.iter().map(|row| row.0.parse::<u32>().unwrap()).eq(3..=3000));
    assert_eq!(rows.iter().map(|row| row.1.parse::<Fraction>().unwrap()).sum::<Fraction>(), 1.into());
}

#[test]
fn labels_stay_text() {
    let program = "d{\"=1+1\", \"@a\", \"\u{1b}[2J\u{9b}\u{202e}\", \"a,b\", \"\\input{x}\"} as \"-\u{7}\"";
    for format in ["table", "plain", "json", "csv", "latex"] {
        let run = run(&[program, "--format", format]);
        let printed = format!("{}{}", run.answer(), run.stderr);
        assert!(!printed.contains(['\u{1b}', '\u{9b}', '\u{7}', '\u{202e}']), "{run}");
        assert!(format != "latex" || printed.lines().all(|line| line.starts_with('%') || !line.contains("\\input")));
    }
    let sheet = run(&[program, "--format", "csv"]).stdout;
    let records: Vec<_> = csv::Reader::from_reader(sheet.as_bytes()).into_records().map(Result::unwrap).collect();
    assert_eq!(records.len(), 5);
    assert!(records.iter().flatten().all(|field| !field.starts_with(['=', '+', '-', '@'])), "{sheet}");
    assert_eq!(json(&[program])["questions"][0]["label"], "-\u{7}");
}

#[test]
fn markdown() {
    let runs: [&[&str]; _] = [
        &["2d2 as \"<b>|*a*\"", "--format", "markdown"],
        &["d6 > 4", "mean(60d20kh3)", "--format", "markdown", "--simulate", "100"],
        &["a * d2 > b for a in 1..2, b in 1..2", "d2000 * 10", "--format", "markdown"],
    ];
    let shortened = |words: &[&str]| Vec::from_iter(run(words).answer().lines().take(22)).join("\n");
    crate::support::snapshot(
        "output_markdown",
        runs.map(|words| format!("{words:?}\n{}\n", shortened(words))).join("\n"),
    );
}

#[test]
fn what_leaves_the_program_says_what_it_shows() {
    let folder = tempfile::tempdir().unwrap();
    let picture = folder.path().join("plot.svg");
    let (program, others) =
        ("symbol n, k; d(n) as \"a\"; 2d2ro<2 as \"b\"", ["--at", "n=3", "--at", "k=8", "--view", "at-least"]);
    let mut transcript = Vec::new();
    for format in ["table", "markdown", "latex"] {
        let run = run(&[&[program, "--format", format, "--plot", picture.to_str().unwrap()], &others[..]].concat());
        for shown in [run.answer().to_string(), std::fs::read_to_string(&picture).unwrap()] {
            assert!(["at least", "n = 3", "leaves out 2 itself"].iter().all(|words| shown.contains(words)), "{shown}");
            assert!(!shown.contains("k = 8") && !shown.contains("--dialect"), "{shown}");
        }
        transcript.push(run.stdout);
    }
    transcript.push(run(&["symbol n; mean(d(n))", "--at", "n=17", "--format", "latex"]).stdout);
    transcript.push(
        run(&["--dialect", "roll20", "[[?{Dice|1}d1]] and [[@{a} + 1]]", "--at", "a=2", "--format", "json"]).stdout,
    );
    snapshot("output_captions", transcript.join("\n"));
}
