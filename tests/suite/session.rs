//! Definitions that last from line to line.

use oddsmith::{Context, Session, Trials};

/// What the last line comes to. No line before it may fail.
fn after(lines: &[&str]) -> String {
    let mut session = Session::default();
    let programs: Vec<_> = lines.iter().map(|line| session.enter(line).expect(line)).collect();
    let rolls = programs.last().unwrap().roll(Trials::new(1), &Context::new()).unwrap();
    rolls.iter().map(|roll| roll.outcome.to_string()).collect::<Vec<_>>().join(" ")
}

#[test]
fn definitions_are_kept_and_queries_are_not() {
    assert_eq!(after(&["let a = 2; a", "def f(x) = a * x # doubles", "f(4); -a"]), "8 -2");
    assert_eq!(after(&["let a = 2", "-a"]), "-2");
}

#[test]
fn a_new_definition_replaces_the_old_one_everywhere() {
    assert_eq!(after(&["let a = 2", "let b = a + 1", "let a = 10", "b"]), "11");
    assert_eq!(after(&["def f = 1", "def g = f + 1", "def f = 5", "g"]), "6");
    assert_eq!(after(&["let a = 2", "let b = a + 1", "def a = 7", "b"]), "8");
    assert_eq!(after(&["let a = 2", "let c = 4", "let a = c + 1", "a"]), "5");
    assert_eq!(after(&["let a = 2", "let a = a + 1", "let a = a * 2", "a"]), "6");
}

#[test]
fn a_for_may_hide_the_name_of_an_earlier_line() {
    for earlier in ["let n = 7", "def n = 7", "symbol n", "let n = 7; def unused = n"] {
        assert_eq!(after(&[earlier, "10 * n for n in 1..2"]), "10 20", "{earlier}");
    }
    assert_eq!(after(&["let n = 2", "-n for n in 1..n"]), "-1 -2");
    assert_eq!(after(&["let n = 7", "n for n in 1..2", "n"]), "7");
}

#[test]
fn a_for_reaches_the_definitions_of_earlier_lines() {
    assert_eq!(after(&["let n = 7; let dice = (n)d1; def f = mean(dice)", "f for n in 1..2"]), "1 2");
    assert_eq!(after(&["def n = 7; def f = n", "f for n in 1..2", "f"]), "7");
    assert_eq!(after(&["let twice = 2 * n; twice for n in 1..2", "5", "twice for n in 3..4"]), "6 8");
}

#[test]
fn a_line_with_an_error_changes_nothing() {
    let mut session = Session::default();
    session.enter("def f(x) = x; def g = f(1)").unwrap();
    let error = session.enter("let a = 1; def f = nothing").unwrap_err();
    assert_eq!(&session.source()[error.span().unwrap()], "nothing");
    assert!(session.enter("a").is_err() && session.enter("f(g)").is_ok());
}

#[test]
fn a_note_is_given_once() {
    let mut session = Session::default();
    assert_eq!(session.enter("def f = d8!>=6").unwrap().notes().len(), 1);
    assert_eq!(session.enter("f").unwrap().notes().len(), 0);
}

#[test]
fn unfinished_lines_are_told_from_wrong_ones() {
    let session = Session::default();
    for line in ["def f =", "1 +", "max(1,", "if true then 1", "d{1: 2", "let r = d6 until", "d6 for n in"] {
        assert!(session.is_unfinished(line), "{line}");
    }
    for line in ["", "1 + 2", "1 + )", "unknown", "\"open", "1 # +"] {
        assert!(!session.is_unfinished(line), "{line}");
    }
}
