//! Other tools' notation. Each meaning is from that tool's own reference, which `docs/dialects.md` names.

use oddsmith::Dialect::{self, Avrae, Default, Foundry, Roll20};
use oddsmith::{Context, Program, Solution};

use crate::support::{run, snapshot, snapshot_runs};

fn rows(source: &str, dialect: Dialect) -> String {
    let answers = Program::parse_dialect(source, dialect).and_then(|program| program.answer(&Context::new()));
    match answers.unwrap_or_else(|error| panic!("{source} in {dialect}: {error}"))[0].solution() {
        Solution::Distribution(table) => format!("{:?} {:?}", table.outcomes(), table.chances()),
        other => format!("{other:?}"),
    }
}

/// Notation, and the same roll in words that have one meaning.
const MEANINGS: &[(Dialect, &str, &str)] = &[
    (Roll20, "2d10r<2", "2d{3..10}"),
    (Roll20, "3d6r", "3d{2..6}"),
    (Roll20, "3d6r2r4r6", "3d{1, 3, 5}"),
    (Roll20, "2d6ro<2", "2d{1..2: 1, 3..6: 4}"),
    (Roll20, "3d6>5", "count(3d6, >= 5)"),
    (Roll20, "4d6<2f>6", "4d{1, 1, 0, 0, 0, -1}"),
    (Roll20, "3d6 > 5", "sum(3d6) >= 6"),
    (Roll20, "1d20cs>19cf<2", "d20"),
    (Roll20, "mean(d6!>5)", "21/4"),
    (Roll20, "mean(d6!=5)", "21/5"),
    (Roll20, "mean(d6!p)", "4"),
    (Roll20, "3d4k2r1", "highest(3d{2..4}, 2)"),
    (Roll20, "4d6d1sd", "highest(4d6, 3)"),
    (Roll20, "{2d4, d8 + 1}>5", "(sum(2d4) >= 5) + (d8 >= 4)"),
    (Roll20, "(d4 - 4) % 2", "d{-1, 0}"),
    (Roll20, "/gr [[d4]]d2 ** 2", "((d4)d2) ^ 2"),
    (Roll20, "{2d4+2d6}k3", "highest(pool(2d4, 2d6), 3)"),
    (Roll20, "{3d6+2}>7f<3", "3d{-1, 0, 0, 0, 1, 1}"),
    (Roll20, "{2d4ro1}>4", "count(2d4ro1, 4)"),
    (Roll20, "{1d6*2}>9", "d{0: 2, 1}"),
    (Roll20, "{1d4, 0d0 + 2}kh1 + 1d0", "d{2, 2, 3, 4}"),
    (Roll20, "/r ?{Dice|2}d?{Sides|4} + [STR] ?{Dice} Bob's attack", "2d4 + 2"),
    (Roll20, "/w gm [[?{Roll|Plain,1d4|Best,2d4kh1} &{tracker}]]", "d4"),
    (Roll20, "/r ?{A|x,?{B&#124;3&#125;|y,5}d2", "3d2"),
    (Roll20, "Hit: ?{Weapon|Dagger,[[1d4+1]]|Axe,[[1d12]]} damage", "d4 + 1"),
    (Roll20, "{{roll=?{Edge|Best,[[2d4kh1|Plain,[[1d4} + 2]]}}", "max(2d4) + 2"),
    (Roll20, "?{Roll|Hidden,/gmroll 1d4|Open,/r 1d6} + 1", "d4 + 1"),
    (Foundry, "[[/damage 1d2 bludgeoning & 1d4 + 1 fire/cold average]]", "d2 + d4 + 1"),
    (Foundry, "[[/damage type=fire formula=\"1d4 + 2\" & formula=1d2 type=acid]]", "d4 + 2 + d2"),
    (Foundry, "[[/heal 2d4 healing + 2]]", "2d4 + 2"),
    (Foundry, "max(2d4) + min(1d4, 2)", "2d4 + d{1, 2: 3}"),
    (Avrae, "!r 1d20 adv +5", "max(2d20) + 5"),
    (Avrae, "!r dis 1d20 + 1d4 bless", "min(2d20) + d4"),
    (Avrae, "!r 1d20 # stealth adv", "max(2d20)"),
    (Avrae, "adv 1d20 - 1", "max(2d20) - 1"),
    (Foundry, "3d6min3cs>=3", "count(3d6, >= 3)"),
    (Foundry, "3d6cs<=3df=1", "3d{-1, 1, 1, 0, 0, 0}"),
    (Foundry, "3d6cf<3df=6", "3d{-1, 0}"),
    (Foundry, "3d4kh0", "max(3d4)"),
    (Foundry, "1d4r1=1", "d{1: 1, 2..4: 5}"),
    (Foundry, "2d2r1=1", "d{2: 1, 3: 3, 4: 4}"),
    (Foundry, "d2x1=2", "d{1: 2, 3, 4}"),
    (Foundry, "Take @Damage[(1d4+3)[fire],1d2[persistent,acid]|options:area]{burn}.", "d4 + 3 + d2"),
    (Foundry, "[[/save dex 15]] or [[/damage 2d4 fire]]", "2d4"),
    (Avrae, "(3 < 1d6 < 1) + 0", "d{0, 1}"),
    (Avrae, "!rr 6 3d4kh2 scores", "3d4kh2"),
    (Avrae, "(3d4)kh1 + (2d2,)kh1", "max(3d4) + 2d2"),
    (Avrae, "(1d4, 1d6,)kh1 + ()", "max(d4, d6)"),
    (Avrae, "!r 1d20ro1 + 2 to hit dis", "(let a = min(2d20); if a == 1 then d20 else a) + 2"),
    (Foundry, "2d6r<3", "2d{1..2: 1, 3..6: 4}"),
    (Foundry, "2d6rr<3", "2d{3..6}"),
    (Foundry, "d2r1r2", "d{1: 5, 2: 3}"),
    (Foundry, "mean(d6x)", "21/5"),
    (Foundry, "mean(d10x>8)", "55/8"),
    (Foundry, "2d4x10", "2d4"),
    (Foundry, "d2xo", "d{1: 2, 3, 4}"),
    (Foundry, "3d4k2r1", "(let p = highest(3d4, 2); keep(p, > 1) + (count(p, 1))d4)"),
    (Foundry, "3d6cs>=5df1", "3d{-1, 0, 0, 0, 1, 1}"),
    (Foundry, "3d6cf<3", "count(3d6, <= 2)"),
    (Foundry, "3d5even", "3d{0: 3, 1: 2}"),
    (Foundry, "2d6min2max5", "2d{2, 2, 3, 4, 5, 5}"),
    (Foundry, "3d6>5", "sum(3d6) >= 6"),
    (Avrae, "4d6k3", "3 * count(4d6, 3)"),
    (Avrae, "3d6k1k>4", "keep(3d6, {1, 5, 6})"),
    (Avrae, "4d6pl1", "highest(4d6, 3)"),
    (Avrae, "2d6p<3", "keep(2d6, >= 3)"),
    (Avrae, "2d6mi2ma5", "2d{2, 2, 3, 4, 5, 5}"),
    (Avrae, "mean(d6e5e6)", "21/4"),
    (Avrae, "1d2ra2", "d{1: 2, 3, 4}"),
    (Avrae, "d%", "10 * d{0..9}"),
    (Avrae, "!r (1d6 - 4) / 2", "d{-1: 2, 0: 3, 1}"),
    (Avrae, "mean(d3 / 2)", "2/3"),
    (Default, "4D6KH3", "highest(4d6, 3)"),
    (Default, "4d6pl1mi2", "4d6dl1min2"),
    (Default, "d4ro1ro2", "d{1..2: 1, 3..4: 3}"),
    (Default, "mean(d6e6)", "21/5"),
    (Default, "/roll [[2d6[fire] + 3 [str]]]", "2d6 + 3"),
    (Default, "\u{feff}2\u{a0}× d6 − 1 ≥ 7", "d6 >= 4"),
    (Default, "d{“hit”, ‘miss’} ≠ 'miss'", "chance(0.5)"),
];

#[test]
fn notation_means_what_it_does_at_home() {
    for &(dialect, notation, meaning) in MEANINGS {
        assert_eq!(rows(notation, dialect), rows(meaning, Default), "{notation} in {dialect}");
    }
}

#[test]
fn the_words_say_how_dice_were_read() {
    let reading = |(dialect, notation, _): &(Dialect, &str, &str)| {
        let program = Program::parse_dialect(notation, *dialect).unwrap();
        program.reading(0).unwrap() + "\n"
    };
    snapshot("dialect_readings", MEANINGS.iter().map(reading).collect::<String>());
}

#[test]
fn what_cannot_be_read_as_at_home_is_refused() {
    let refusal = |(dialect, notation)| {
        let run = run(&["--dialect", dialect, notation]);
        run.refusal(2);
        run.to_string()
    };
    let refusals = [
        ("roll20", "{2d6+2d8}>3"),
        ("roll20", "(1d20+5)>15"),
        ("roll20", "/r 4d6 kh3"),
        ("roll20", "/em hits for [[1d2"),
        ("roll20", "[[1t[loot]]]"),
        ("roll20", "/r 1d20 + @{target|AC}"),
        ("foundry", "/r 1d6 fire + 1d4 acid"),
        ("foundry", "4d6xkh3"),
        ("foundry", "4d6min3r1"),
        ("foundry", "1d20 + @prof"),
        ("default", "&{template:default} {{a=[[1d6]]}}"),
        ("default", "4d6-L"),
        ("default", "8k6"),
        ("default", "(3d6)rr<10"),
        ("roll20", "2d4x10"),
        ("roll20", "d20+5>15"),
        ("roll20", "3d6!r1"),
        ("roll20", "3d6f1"),
        ("roll20", "5d6mt"),
        ("foundry", "3d6x2=6"),
        ("foundry", "3d6!"),
        ("foundry", "3d6ms>10"),
        ("avrae", "4d6kh1kl1"),
        ("avrae", "2d6r1"),
        ("avrae", "3d6cs>=5"),
        ("avrae", "4d6rol1"),
        ("avrae", "3d6ra6"),
    ];
    snapshot("dialect_refusals", refusals.map(refusal).join("\n"));
}

#[test]
fn a_pasted_message_is_a_query_for_each_roll() {
    let template = "/w gm &{template:atk} {{name=@{character_name}'s knife}}\n{{Hit=[[1d2cs>@{crit}]]}} {{Damage=\n[[1d2]] + [[?{Smite|0}d8]] $[[0]]}}";
    snapshot_runs(
        "dialect_messages",
        &[
            &["--dialect", "roll20", template, "--at", "crit=19"],
            &["--dialect", "roll20", "/em sneaks. Stealth: [[1d2 #bonus]]\n%{Bob|attack}"],
            &["--dialect", "roll20", "/r ?{Roll|Plain,1d2|Best,2d2kh1} vs 15", "--at", "Roll=best"],
            &["--dialect", "roll20", "/r 1d2 + ?{Bonus|1}", "--at", "Bonsu=2"],
            &["--dialect", "roll20", "/r @{a}", "--at", "a=@{a}"],
            &[
                "--dialect",
                "foundry",
                "[[/r 1d2#Days]], then [[/gmr 1d2 + @abilities.str.mod]]{Harm}",
                "--at",
                "abilities.str.mod=-1",
            ],
            &["--dialect", "avrae", "!r 1d2 adv"],
        ],
    );
}

#[test]
fn a_value_fills_only_the_blank_that_it_names() {
    let roll20 = |text: &str, values: &[&str]| {
        let values = values.iter().flat_map(|value| ["--at", value]);
        run(&Vec::from_iter(["--dialect", "roll20", "--format", "plain", text].into_iter().chain(values)))
    };
    for contest in ["/r @{selected|str} - @{target|str}", "/r @{str} - @{target|str}", "/r @{Ann|str} - @{target|str}"]
    {
        assert!(roll20(contest, &["str=4"]).refusal(2).contains("|str` needs a value"), "{contest}");
    }
    assert_eq!(roll20("/r @{str} - @{target|str}", &["target|str=1", "str=4"]).answer(), "3");
    assert_eq!(roll20("/r @{str} - @{target|AC}", &["ac=1", "str=4"]).answer(), "3");
    assert_eq!(roll20("/em @{name} rolls [[1d1]]", &["name=Sir Bob's cat"]).answer(), "1");
    assert_eq!(roll20("/em hits for @{damage}", &["damage=[[2d1]]"]).answer(), "2");
    assert_eq!(roll20("?{W|Club,[[1d1]]|Maul,[[2d1]] and [[3d1]]} damage", &["W=maul"]).answer(), "2\n3");
}

#[test]
fn a_text_of_another_kind_is_named() {
    snapshot_runs(
        "texts_of_another_kind",
        &[
            &["Deck\n4 Lightning Bolt (M11) 149\n20 Mountain (ZEN) 242\n\nSideboard\n2 Smash to Smithereens"],
            &["--dialect", "anydice", "count(8d10, >= 7)"],
            &["--dialect", "foundry", "!r 2d20kh1 + 5"],
        ],
    );
}
