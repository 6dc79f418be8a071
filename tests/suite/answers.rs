//! Answers that are known from elsewhere, those that the manual gives, and the example programs.

use std::fs;
use std::path::Path;

use oddsmith::{Context, Program, Solution};

use crate::support::{ROOT, run, run_with_input, snapshot};

/// The answer to each query, where it is a single value.
fn answers(source: &str) -> Vec<String> {
    let answers = match Program::parse(source).and_then(|program| program.answer(&Context::new())) {
        Ok(answers) => answers,
        Err(error) => return vec![error.to_string()],
    };
    let text = |answer: &oddsmith::Answer| match answer.solution() {
        Solution::Chance(chance) => Some(chance.to_string()),
        Solution::Value(value) => Some(value.to_string()),
        _ => None,
    };
    answers.iter().filter_map(text).collect()
}

fn read(file: &str) -> String {
    fs::read_to_string(Path::new(ROOT).join(file)).unwrap()
}

#[test]
fn known_values() {
    let lines = include_str!("known.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let wrong = |line: &str| {
        let (source, known) = line.split_once(" => ").expect(line);
        Some(answers(source)).filter(|got| *got != [known]).map(|got| format!("{line}\n  got {got:?}\n"))
    };
    let wrong: String = lines.filter_map(wrong).collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn the_manual_gives_the_right_answers() {
    let page =
        ["tutorial", "language", "order", "laws", "decisions"].map(|name| read(&format!("docs/{name}.md"))).concat();
    let blocks: Vec<&str> = page.split("```odds\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(!blocks.is_empty());
    for block in blocks {
        let given: Vec<&str> = block.lines().filter_map(|line| Some(line.split_once("# = ")?.1)).collect();
        assert_eq!(answers(block), given, "{block}");
    }
}

#[test]
fn every_example_runs() {
    let files = fs::read_dir(Path::new(ROOT).join("examples")).unwrap().map(|entry| entry.unwrap().file_name());
    let names: Vec<String> = files.filter_map(|file| Some(file.to_str()?.strip_suffix(".odds")?.into())).collect();
    assert!(!names.is_empty());
    for name in names {
        let run = run(&["-f", &format!("examples/{name}.odds")]);
        assert!(run.status == 0 && run.stderr.is_empty(), "{run}");
        snapshot(&format!("example_{name}"), run);
    }
}

#[test]
fn programs_are_read_however_they_were_saved() {
    let text = read("examples/shadowrun.odds");
    let answer = |bytes: Vec<u8>| run_with_input(&["--format", "plain"], bytes).answer().to_owned();
    let expected = answer(text.clone().into());
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(answer(windows.encode_utf16().flat_map(u16::to_le_bytes).collect()), expected);
    for saved in [
        windows,
        text.replace('\n', "\r"),
        text.replace('\n', " \t\n\n"),
        text.replace(' ', "\u{a0}"),
        text.replace(' ', "\t"),
        text.replace(" \"", " “").replace('"', "”"),
        text.trim_end().into(),
    ] {
        assert_eq!(answer(saved.clone().into()), expected, "{saved:?}");
    }
    assert_eq!(answer(text.to_uppercase().into()).to_lowercase(), expected);
}
