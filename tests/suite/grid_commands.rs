//! `oddsmith office` and `oddsmith percolate`, and the floor plans that they read. `grid.rs` and
//! `grid_laws.rs` prove the values.

use oddsmith::{FloorPlan, Fraction};

use crate::support::{plain, run, run_with_input, snapshot};

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn snapshot_lines(name: &str, lines: &[&str]) {
    snapshot(name, lines.iter().map(|line| run(&words(line)).to_string()).collect::<Vec<_>>().join("\n"));
}

#[test]
fn offices() {
    snapshot_lines(
        "office",
        &[
            "office",
            "office --format challenge",
            "office --format challenge --simulate 10000 --seed 1",
            "office --size 3x4 -p 0.25..0.75:0.25 --moves 8 --start 2 --simulate 1000",
            "office --size 2 --start any --polynomial",
            "office -p 0.4 --approx",
            "office --size 2x3 -p 1/3 -p 50% --format plain",
            "office --size 2x3 -p 1/3 -p 50% --format csv",
            "office --size 2x3 -p 1/3 --format json",
            "office --size 2x3 -p 1/3 -p 50% --format latex",
        ],
    );
}

#[test]
fn floor_plans() {
    snapshot_lines(
        "office_plans",
        &[
            "office --plan examples/studio.plan -p 0.2..0.6:0.2 --digits 3",
            "office --plan examples/studio.plan -p 0.3 --importance --digits 3",
            "office --size 2 --start 1 --importance --format plain",
            "office --size 2 --start 1 --importance --format csv --simulate 1000",
        ],
    );
}

#[test]
fn lattices() {
    snapshot_lines(
        "percolate",
        &[
            "percolate --size 3",
            "percolate --size 3 --counts",
            "percolate --size 2 --bond --corners --counts --format csv",
            "percolate --size 5 --total",
            "percolate --size 2x3 --wrap --lattice king --polynomial",
            "percolate --size 2 --polynomial --format latex",
            "percolate --size 4 --threshold --digits 20",
            "percolate --size 4 --threshold --format json",
            "percolate --size 9x8 --bond -p 1/2 --approx --simulate 1000",
            "percolate --size 100 -p 0.5927 --simulate 200",
            "percolate --size 100 -p 0.5927 --simulate 200 --format plain",
        ],
    );
}

#[test]
fn sizes_side_by_side() {
    snapshot_lines(
        "grid_sizes",
        &[
            "percolate --size 2,3,4 --lattice honeycomb -p 0.25..0.75:0.25",
            "percolate --size 2,2x3 -p 1/2 --format csv",
            "percolate --size 2,3,2 --counts",
            "percolate --size 2,4 --threshold --digits 4",
            "office --size 1,2 --polynomial",
            "office --size 2 --size 3 --moves 8 --moves 4 -p 1/3 --format plain",
            "office --size 2,3 --importance",
            "office --size 2,3 --format challenge",
        ],
    );
}

#[test]
fn each_size_of_a_sweep_has_the_answer_that_it_has_alone() {
    for command in ["office", "percolate"] {
        let asked = |size: &str| plain(&[command, "--size", size, "-p", "0.3", "--simulate", "100"]);
        assert_eq!(asked("2x5,4x3"), format!("2x5\t{}\n4x3\t{}", asked("2x5"), asked("4x3")));
    }
}

#[test]
fn bad_questions() {
    let refusal = |(line, status): (&str, i32)| format!("$ oddsmith {line}\n{}", run(&words(line)).refusal(status));
    let lines = [
        ("office -p 1.5", 2),
        ("office -p 0,4", 2),
        ("office -p 0..1", 2),
        ("office -p 0..1:0", 2),
        ("office --size 3x0", 2),
        ("office --size 3by4", 2),
        ("office --start 11", 2),
        ("office --polynomial --occupancy count", 2),
        ("office --importance --format challenge", 2),
        ("office --plan no-such.plan", 2),
        ("percolate --size 5x2 --wrap", 2),
        ("percolate --counts --simulate 10", 2),
        ("percolate --size 1x4 --bond --threshold", 2),
        ("percolate --size 60 -p 0.6", 3),
        ("percolate --size 100000 -p 0.6", 3),
        ("percolate --size 22 -p 0.6 --approx --max-memory 1GB", 3),
        ("percolate --size 18 --counts --timeout 10 --threads 1 --max-memory 2GB", 3),
    ];
    snapshot("grid_refusals", lines.map(refusal).join("\n"));
}

#[test]
fn bad_plans_are_refused_with_their_place() {
    let plans = ["", " \n\n", "...\n..\n", "..\n\n...\n", "S.\n.x\n", ". .\n.\t\x1b\n", ".,,#\n,.,#\n", "##\n..\n"];
    let refusal = |plan: &str| format!("{plan:?}\n{}", run_with_input(&["office", "--plan", "-"], plan).refusal(2));
    snapshot("office_plan_refusals", plans.map(refusal).join("\n"));
}

#[test]
fn an_exit_out_of_reach_has_chance_zero() {
    for plan in ["S#E", "..\n##", "S.\n##\n.E"] {
        assert_eq!(run_with_input(&words("office --plan - -p 0 --format plain"), plan).answer(), "0");
    }
}

#[test]
fn plans_read_alike_however_they_were_saved() {
    // Either of two desks leads on from the start, so at p = 1/3 the way is shut once in nine.
    let text = "S.#\n._E\n";
    let between = |separator: &str| {
        let row = |row: &str| row.chars().map(String::from).collect::<Vec<_>>().join(separator) + "\n";
        text.lines().map(row).collect::<String>()
    };
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect();
    let saved = [
        text.into(),
        text.trim_end().into(),
        text.to_lowercase(),
        text.replace('\n', "\r"),
        format!("\u{feff}\r\n{}", text.replace('\n', " \r\n\r\n")),
        between(" "),
        between("\t"),
        between("\u{a0}"),
        between(", "),
        between(";").replace('\n', ";;\n"),
        ",\"S\",\".\",\"#\"\n,,,\n,\".\",\"_\",\"E\"\n".into(),
    ];
    for text in &saved {
        assert_eq!(text.parse::<FloorPlan>().unwrap().to_string(), saved[0], "{text:?}");
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    for bytes in saved.map(String::into_bytes).into_iter().chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]) {
        std::fs::write(&file, &bytes).unwrap();
        for name in ["-", file.path().to_str().unwrap()] {
            let args = [words("office -p 1/3 --occupancy independent --format plain --plan"), vec![name]].concat();
            assert_eq!(run_with_input(&args, &bytes).answer(), "8/9", "{bytes:?}");
        }
    }
}

#[test]
fn values_of_p_may_be_written_in_several_ways() {
    // One site crosses just when it is open.
    let asked = |p: &str| plain(&["percolate", "--size", "1", "-p", p]);
    assert_eq!([asked("0.4"), asked("2/5"), asked("40%")], ["2/5"; 3]);
    assert_eq!(asked("0..1:0.4"), "0\t0\n2/5\t2/5\n4/5\t4/5");
    assert_eq!(asked("1..1/2:1/4"), "1\t1\n3/4\t3/4\n1/2\t1/2");
}

#[test]
fn approximations_print_the_exact_answers_digits() {
    for line in ["percolate --size 9 -p 0.6", "percolate --size 60x3 -p 0.1", "office --occupancy independent -p 0.7"] {
        let exact: Fraction = plain(&words(line)).parse().unwrap();
        let approximate = plain(&[words(line), vec!["--approx"]].concat());
        assert_eq!(exact.decimal(approximate.len() as u32 - 2), approximate);
        assert!(approximate.trim_start_matches(['0', '.']).len() >= 10, "{approximate}");
    }
}

#[test]
fn long_work_is_left_to_the_simulation() {
    let run = run(&words("office --size 10x1000 -p 0.4 --simulate 64 --format plain"));
    assert!(run.answer().starts_with("estimate\t"), "{run}");
    assert!(run.stderr.contains("only estimates") && run.stderr.contains("--exact"), "{run}");
}
