//! The grid engine against naive twins, published figures and the laws of percolation.

use num_bigint::BigUint;
use oddsmith::{Context, ErrorKind, Fraction, Lattice, Occupancy, Office, Percolation, Start, Trials};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};
use rayon::prelude::*;

use crate::grid_twins::Graph;
use crate::support::setting;

struct Draws(Xoshiro256PlusPlus);

impl Draws {
    fn new(seed: u64) -> Draws {
        Draws(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    fn below(&mut self, bound: usize) -> usize {
        (self.0.next_u64() % bound as u64) as usize
    }

    /// A plan with a start. Rows and columns often repeat, as the engine shares its tables between those.
    fn plan(&mut self, short: usize, long: usize) -> Vec<String> {
        let (width, length) = (1 + self.below(short), 1 + self.below(long));
        let marks =
            ["...#_SE", "......#_", "......S#", "...___E", ".", "..........#SE", "____.#"][self.below(7)].as_bytes();
        let (mut lines, novelty) = (Vec::<Vec<char>>::new(), 1 + self.below(6));
        for _ in 0..length {
            let fresh = (0..width).map(|_| marks[self.below(marks.len())].into()).collect();
            lines.push(lines.last().filter(|_| self.below(novelty) > 0).cloned().unwrap_or(fresh));
        }
        for mark in ['S', 'E'] {
            if self.below(3) == 0 {
                lines[self.below(length)][self.below(width)] = mark;
            }
        }
        let plan: Vec<String> = match self.below(2) {
            0 => lines.iter().map(String::from_iter).collect(),
            _ => (0..width).map(|row| lines.iter().map(|line| line[row]).collect()).collect(),
        };
        if Graph::offices(&plan, Start::Random, false).is_empty() { self.plan(short, long) } else { plan }
    }

    /// A plan in which all but so many `desks` have become walls or aisles.
    fn sparse_plan(&mut self, short: usize, long: usize, desks: usize) -> Vec<String> {
        let (plan, aisles) = (self.plan(short, long), 3 + self.below(5));
        let mut marks: Vec<char> = plan.concat().chars().collect();
        let mut left: Vec<usize> = (0..marks.len()).filter(|&place| ".S".contains(marks[place])).collect();
        while left.len() > desks {
            marks[left.swap_remove(self.below(left.len()))] = if self.below(10) < aisles { '_' } else { '#' };
        }
        let plan: Vec<String> = marks.chunks(plan[0].len()).map(String::from_iter).collect();
        if Graph::offices(&plan, Start::Random, false).is_empty() { self.sparse_plan(short, long, desks) } else { plan }
    }

    fn start(&mut self, plan: &[String]) -> Start {
        let starts = Graph::offices(plan, Start::Any, false)[0].start_count();
        [Start::Random, Start::Any, Start::At(1 + self.below(starts))][self.below(3)]
    }
}

fn office(plan: &[String], start: Start, diagonals: bool) -> Office {
    Office::from_plan(plan.join("\n").parse().unwrap()).start(start).diagonals(diagonals)
}

/// Every combination of options that a size allows, with its twin.
fn percolations(rows: usize, columns: usize) -> impl Iterator<Item = (Percolation, Graph)> {
    (0..8 * Lattice::ALL.len()).filter(move |options| options & 2 == 0 || columns >= 3).map(move |options| {
        let (lattice, bond, wrap, corners) =
            (Lattice::ALL[options / 8], options & 1 != 0, options & 2 != 0, options & 4 != 0);
        let grid = Percolation::new(rows, columns).lattice(lattice).bond(bond).wrap(wrap).corners(corners);
        (grid, Graph::percolation(rows, columns, lattice, bond, wrap, corners))
    })
}

/// Holds every answer about an office against all of its fillings.
fn check_by_brute_force(office: &Office, twins: &[Graph]) {
    let (context, desks) = (Context::new(), twins[0].coins);
    let (mut won, mut sets) = (vec![0_u64; desks + 1], vec![0_u64; desks + 1]);
    // At p = 1/3 a filling's weight doubles with each free desk.
    let (mut weight_won, mut gains) = (0_u64, vec![0_u64; desks]);
    for twin in twins {
        let crossed: Vec<bool> = (0..1 << desks).map(|free| twin.is_crossed(free)).collect();
        for (free, &is_crossed) in crossed.iter().enumerate() {
            let count = free.count_ones() as usize;
            sets[count] += 1;
            if is_crossed {
                won[count] += 1;
                weight_won += 1 << count;
                (0..desks)
                    .filter(|desk| !crossed[free & !(1 << desk)])
                    .for_each(|desk| gains[desk] += 3 << (count - 1));
            }
        }
    }
    let ps: Vec<Fraction> = (0..=desks).map(|free| Fraction::new(desks - free, desks.max(1))).collect();
    let by_count: Vec<Fraction> = won.iter().zip(sets).map(|(&won, sets)| Fraction::new(won, sets)).collect();
    assert_eq!(office.chances(&ps, &context).unwrap(), by_count, "{office:?}");

    let (third, share) =
        ([Fraction::new(1, 3)], |weight| Fraction::new(weight, 3_u64.pow(desks as u32) * twins.len() as u64));
    let independent = office.clone().occupancy(Occupancy::Independent);
    assert_eq!(independent.chances(&third, &context).unwrap(), [share(weight_won)], "{office:?}");
    assert_eq!(office.polynomial(&context).unwrap().at(&third[0]), Some(share(weight_won)), "{office:?}");
    assert!(office.bounds(&third, &context).unwrap()[0].contains(&share(weight_won)), "{office:?}");
    let importance: Vec<Fraction> =
        office.importance(&third[0], &context).unwrap().into_iter().flatten().flatten().collect();
    assert_eq!(importance, gains.into_iter().map(share).collect::<Vec<_>>(), "{office:?}");
}

/// Too wide for either twin, a plan must still give one answer however it is turned, though each turn is swept otherwise.
fn check_by_turning(draws: &mut Draws, plan: &[String], diagonals: bool) {
    let mut rows: Vec<Vec<char>> = plan.iter().map(|row| row.chars().collect()).collect();
    if rows.concat().len() < 2 {
        return;
    }
    while !['S', 'E'].iter().all(|mark| rows.concat().contains(mark)) {
        rows[draws.below(plan.len())][draws.below(plan[0].len())] = ['S', 'E'][draws.below(2)];
    }
    let (start, ps) = ([Start::Random, Start::Any][draws.below(2)], [Fraction::new(2, 5)]);
    let answers = [0, 1, 2, 3].map(|turn| {
        rows = (0..rows[0].len()).map(|column| rows.iter().rev().map(|row| row[column]).collect()).collect();
        let plan: Vec<String> = rows.iter().map(String::from_iter).collect();
        let office = office(&plan, start, diagonals).occupancy(Occupancy::Independent);
        match turn {
            0 => office.polynomial(&Context::new()).unwrap().at(&ps[0]).unwrap(),
            _ => office.chances(&ps, &Context::new()).unwrap().remove(0),
        }
    });
    assert!(answers.iter().all(|answer| *answer == answers[0]), "{rows:?}");
}

/// One random plan against brute force, and now and then a larger plan or lattice against what can still check it.
fn check_random_case(seed: u64) {
    let mut draws = Draws::new(seed);
    let (short, long) = [(3, 4), (4, 5), (5, 10), (11, 11), (4, 31)][draws.below(5)];
    let plan = draws.sparse_plan(short, long, 10);
    let (start, diagonals) = (draws.start(&plan), draws.below(2) == 0);
    check_by_brute_force(&office(&plan, start, diagonals), &Graph::offices(&plan, start, diagonals));

    let (context, p) = (Context::new(), [Fraction::new(2, 5)]);
    if seed.is_multiple_of(16) {
        let plan = std::iter::repeat_with(|| draws.plan(5, 14)).find(|plan| plan[0].len() <= 7).unwrap();
        let start = draws.start(&plan);
        let (office, twins) = (office(&plan, start, diagonals), Graph::offices(&plan, start, diagonals));
        let expected = twins.iter().map(|twin| twin.chance(3, 2)).sum::<Fraction>() / Fraction::from(twins.len());
        assert_eq!(office.occupancy(Occupancy::Independent).chances(&p, &context).unwrap(), [expected], "{plan:?}");
    } else if seed % 64 == 1 {
        let mut grids: Vec<_> = percolations(1 + draws.below(9), 1 + draws.below(5)).collect();
        let (grid, twin) = grids.swap_remove(draws.below(grids.len()));
        assert_eq!(grid.chances(&p, &context).unwrap(), [twin.chance(2, 3)], "{grid:?}");
    } else if seed % 64 == 2 {
        let plan = if draws.below(2) == 0 { draws.plan(10, 16) } else { draws.sparse_plan(40, 40, 120) };
        check_by_turning(&mut draws, &plan, diagonals);
    }
}

#[test]
fn random_plans_match_their_twins() {
    (0..400).into_par_iter().for_each(check_random_case);
}

#[test]
#[ignore = "runs for as long as ODDSMITH_CASES asks"]
fn long_random_grids_match_their_twins() {
    let first = setting("ODDSMITH_SEED", 1000);
    (first..first + setting("ODDSMITH_CASES", 10_000)).into_par_iter().for_each(check_random_case);
}

#[test]
fn every_office_up_to_4x4_matches_brute_force() {
    (0..32).into_par_iter().for_each(|case| {
        let (rows, columns, diagonals) = (1 + case % 4, 1 + case / 4 % 4, case >= 16);
        for start in (1..=columns).map(Start::At).chain([Start::Random, Start::Any]) {
            let twins = Graph::offices(&vec![".".repeat(columns); rows], start, diagonals);
            check_by_brute_force(&Office::new(rows, columns).start(start).diagonals(diagonals), &twins);
        }
    });
}

#[test]
fn every_small_lattice_matches_brute_force() {
    (0..64).into_par_iter().for_each(|case| {
        for (grid, twin) in percolations(1 + case % 8, 1 + case / 8).filter(|(_, twin)| twin.coins <= 16) {
            let expected: Vec<BigUint> = twin.counts().into_iter().map(BigUint::from).collect();
            assert_eq!(grid.total(&Context::new()).unwrap(), expected.iter().sum(), "{grid:?}");
            assert_eq!(grid.counts(&Context::new()).unwrap(), expected, "{grid:?}");
        }
    });
}

#[test]
fn longer_lattices_match_a_plain_transfer_matrix() {
    let grids: Vec<_> =
        [(8, 4), (3, 6), (5, 5)].into_iter().flat_map(|(rows, columns)| percolations(rows, columns)).collect();
    grids.into_par_iter().filter(|(_, twin)| twin.coins < 80).for_each(|(grid, twin)| {
        let (context, p, expected) = (Context::new(), Fraction::new(4, 7), twin.chance(4, 3));
        assert_eq!(grid.polynomial(&context).unwrap().at(&p).unwrap(), expected, "{grid:?}");
        assert_eq!(grid.chances(&[p], &context).unwrap(), [expected], "{grid:?}");
    });
}

/// Small denominators are swept as whole numbers, whose carries are longest near 0 and 1, and others as residues.
#[test]
fn chances_are_the_polynomials_at_every_denominator() {
    let context = Context::new();
    for (rows, columns) in [(5, 7), (4, 30), (3, 85)] {
        let office = Office::new(rows, columns).occupancy(Occupancy::Independent);
        let polynomial = office.polynomial(&context).unwrap();
        for whole in [1, 2, 3, 4, 8, 10, 15, 16, 63, 64, 100, 127, 128, 255, 1000] {
            for p in [1, whole / 2, whole - 1].map(|part| Fraction::new(part, whole)) {
                let expected = polynomial.at(&p).unwrap();
                assert_eq!(
                    office.chances(std::slice::from_ref(&p), &context).unwrap(),
                    [expected],
                    "{office:?} at {p}"
                );
            }
        }
    }
}

#[test]
fn totals_are_the_published_ones() {
    let square = |side| Percolation::new(side, side);
    for (grid, total, source) in [
        (square(5), "10056959", "A359576"),
        (square(10), "212041997127527144580159558415", "A069368"),
        (Percolation::new(19, 8), "66310152669631463041584664319631353072678161", "A069377"),
        (square(9).corners(true), "18633578769242938930634", "A069343"),
        (square(7).corners(true).bond(true), "1946586793700869420041631", "A373037"),
    ] {
        assert_eq!(grid.total(&Context::new()).unwrap().to_string(), total, "OEIS {source}");
        assert_eq!(grid.counts(&Context::new()).unwrap().iter().sum::<BigUint>().to_string(), total, "OEIS {source}");
    }
}

/// The first 30 places are from S. Mertens, J. Phys. A 55 (2022) 334002.
#[test]
fn thresholds_are_mertens() {
    for (side, published) in [(4, "0.569724133968027153228040518353"), (12, "0.588212470606443263171973079741")] {
        let (grid, context) = (Percolation::new(side, side), Context::new());
        assert!(grid.threshold(34, &context).unwrap().decimal(34).starts_with(published));
        for places in 0..=14 {
            let rounded = published.parse::<Fraction>().unwrap().decimal(places);
            assert_eq!(grid.threshold(places, &context).unwrap().decimal(places), rounded);
        }
    }
}

/// Three rows of three have two ways down to the middle row, and one way on from its middle site.
#[test]
fn small_honeycombs_can_be_worked_out_by_hand() {
    for (rows, columns, bond, by_hand) in [
        (3, 1, false, "0"),
        (3, 2, false, "p^4"),
        (3, 2, true, "p^3"),
        (3, 3, false, "2*p^4 - p^6"),
        (3, 3, true, "2*p^3 - p^5"),
    ] {
        let grid = Percolation::new(rows, columns).lattice(Lattice::Honeycomb).bond(bond);
        assert_eq!(grid.polynomial(&Context::new()).unwrap().to_string(), by_hand, "{grid:?}");
    }
}

/// With regular hexagons, 8x14 is about square. The site threshold is from P. N. Suding and R. M. Ziff,
/// arXiv:cond-mat/9811416, and that for bonds follows from the star-triangle relation.
#[test]
fn honeycomb_thresholds_approach_the_known_ones() {
    for (bond, known) in [(false, 0.697_043), (true, 1.0 - 2.0 * (std::f64::consts::PI / 18.0).sin())] {
        let [small, large] = [(4, 7), (8, 14)].map(|(rows, columns)| {
            let grid = Percolation::new(rows, columns).lattice(Lattice::Honeycomb).bond(bond);
            (grid.threshold(6, &Context::new()).unwrap().to_f64() - known).abs()
        });
        assert!(large < 0.02 && large < small / 2.0, "off by {small}, then by {large}");
    }
}

/// Long grids share their tables between pairs of lines, along rows or along columns.
#[test]
fn long_honeycombs_match_a_plain_transfer_matrix() {
    for (rows, columns) in [(21, 4), (22, 5), (3, 25), (4, 26)] {
        for (bond, wrap) in [(false, false), (true, false), (false, true)] {
            let grid = Percolation::new(rows, columns).lattice(Lattice::Honeycomb).bond(bond).wrap(wrap);
            let twin = Graph::percolation(rows, columns, Lattice::Honeycomb, bond, wrap, false);
            let twin = if rows < columns { twin.by_columns(columns) } else { twin };
            let chances = grid.chances(&[Fraction::new(4, 7)], &Context::new()).unwrap();
            assert_eq!(chances, [twin.chance(4, 3)], "{grid:?}");
        }
    }
}

#[test]
fn thresholds_round_ties_up_and_may_not_exist() {
    let (hex, context) = (Percolation::new(5, 5).lattice(Lattice::Triangular), Context::new());
    assert_eq!(hex.threshold(0, &context).unwrap(), 1.into());
    assert_eq!(hex.threshold(50, &context).unwrap(), Fraction::new(1, 2));
    // A single column of 300 sites crosses at the 300th root of 1/2, and a single row at 1 less that.
    assert_eq!(Percolation::new(300, 1).threshold(15, &context).unwrap().decimal(15), "0.997692176527023");
    assert_eq!(Percolation::new(1, 300).threshold(8, &context).unwrap().decimal(8), "0.00230782");
    assert_eq!(Percolation::new(1, 4).bond(true).threshold(6, &context).unwrap_err().kind(), ErrorKind::NoAnswer);
}

/// Either open sites cross one way, or shut ones cross the other way on the matching lattice.
#[test]
fn dual_lattices_share_out_certainty() {
    let (p, context) = (Fraction::new(3, 7), Context::new());
    let chance = |grid: Percolation, p: Fraction| grid.chances(&[p], &context).unwrap().remove(0);
    for (rows, columns) in [(11, 11), (7, 30), (9, 12), (2, 50)] {
        let (grid, turned) = (Percolation::new(rows, columns), Percolation::new(columns, rows));
        for (one, dual) in [
            (grid.clone(), turned.clone().lattice(Lattice::King)),
            (grid.lattice(Lattice::Triangular), turned.lattice(Lattice::Triangular)),
            (Percolation::new(rows - 1, columns - 2).bond(true), Percolation::new(columns - 1, rows - 2).bond(true)),
        ]
        .into_iter()
        .take(if rows > 2 { 3 } else { 2 })
        {
            assert_eq!(chance(one, p.clone()) + chance(dual, Fraction::from(1) - &p), 1.into(), "{rows}x{columns}");
        }
    }
}

/// Russo's formula: the importances add up to the slope of the chance.
#[test]
fn importances_add_up_to_the_slope() {
    let (office, context, p) = (Office::new(8, 9), Context::new(), Fraction::new(2, 5));
    let polynomial = office.polynomial(&context).unwrap();
    let slope =
        oddsmith::Polynomial::new("p", polynomial.terms().map(|(c, power)| (c * Fraction::from(power), power - 1)));
    let sum: Fraction = office.importance(&p, &context).unwrap().into_iter().flatten().flatten().sum();
    assert_eq!(Some(-sum), slope.at(&p));
}

#[test]
fn answers_do_not_depend_on_threads_or_memory() {
    let (grid, ps) = (Percolation::new(13, 13), [Fraction::new(3, 5)]);
    let answers = |threads, bytes| {
        let (pool, context) =
            (rayon::ThreadPoolBuilder::new().num_threads(threads).build(), Context::new().max_memory(bytes));
        let estimates = || grid.estimates(&ps, Trials::new(20_000), &context).unwrap();
        pool.unwrap()
            .install(|| (grid.chances(&ps, &context).unwrap(), grid.bounds(&ps, &context).unwrap(), estimates()))
    };
    let alone = answers(1, 1 << 30);
    assert!(alone.1[0].contains(&alone.0[0]));
    assert_eq!(alone, answers(3, 1 << 30));
    assert_eq!(alone, answers(2, 12_000_000));
}

/// Rows of counts do not fit in 2 MB, so they are interpolated from single values instead.
#[test]
fn counts_in_little_memory_are_the_same() {
    let (roomy, cramped) = (Context::new(), Context::new().max_memory(2_000_000));
    let (grid, office, ps) = (Percolation::new(11, 11), Office::new(10, 10), [Fraction::new(2, 5)]);
    assert_eq!(grid.counts(&cramped).unwrap(), grid.counts(&roomy).unwrap());
    assert_eq!(office.chances(&ps, &cramped).unwrap(), office.chances(&ps, &roomy).unwrap());
}

#[test]
fn simulations_agree_with_the_exact_answers() {
    let (context, ps) = (Context::new(), [0, 2, 3, 5].map(|fifths| Fraction::new(fifths, 5)));
    let mut pairs = Vec::new();
    for (seed, (grid, _)) in (0..).zip(percolations(4, 5)) {
        let estimates = grid.estimates(&ps, Trials::new(5000).seed(seed), &context).unwrap();
        pairs.extend(estimates.into_iter().zip(grid.chances(&ps, &context).unwrap()));
    }
    let mut draws = Draws::new(7);
    for seed in 0..120 {
        let (plan, trials) = (draws.plan(6, 8), Trials::new(3001).seed(seed));
        let occupancy = [Occupancy::Count, Occupancy::Independent][draws.below(2)];
        let office = office(&plan, draws.start(&plan), draws.below(2) == 0).occupancy(occupancy);
        pairs.extend(
            office.estimates(&ps, trials, &context).unwrap().into_iter().zip(office.chances(&ps, &context).unwrap()),
        );
        let estimates = office.importance_estimates(&ps[1], trials, &context).unwrap().into_iter().flatten().flatten();
        pairs.extend(estimates.zip(office.importance(&ps[1], &context).unwrap().into_iter().flatten().flatten()));
    }
    for (estimate, exact) in &pairs {
        assert!(
            (estimate.value - exact.to_f64()).abs() < 1.2 * (estimate.high - estimate.low),
            "{estimate:?} for {exact}"
        );
    }
    pairs.retain(|(_, exact)| (0.01..0.99).contains(&exact.to_f64()));
    let covered = pairs.iter().filter(|(estimate, exact)| estimate.agrees_with(exact)).count();
    assert!((0.93..0.97).contains(&(covered as f64 / pairs.len() as f64)), "{covered} of {}", pairs.len());
}

#[test]
fn what_cannot_fit_is_refused_before_any_sweep() {
    let half = [Fraction::new(1, 2)];
    // Only the narrow models of a forecast may be mapped.
    let context =
        Context::new().max_memory(500_000_000).on_progress(|step| assert!(step.total < Some(400), "{step:?}"));
    for grid in [
        Percolation::new(19, 19),
        Percolation::new(60, 60),
        Percolation::new(16, 16).max_work(0.1),
        Percolation::new(40, 40).lattice(Lattice::Honeycomb),
    ] {
        assert_eq!(grid.chances(&half, &context).unwrap_err().kind(), ErrorKind::Limit);
    }
}

#[test]
fn a_frontier_that_no_state_can_hold_is_refused_as_such() {
    let (context, half) = (Context::new().max_memory(u64::MAX), [Fraction::new(1, 2)]);
    let mut plan = vec![".".repeat(40); 40];
    plan[20].replace_range(20..21, "#");
    for office in [Office::new(40, 40), office(&plan, Start::Any, false)] {
        assert!(office.chances(&half, &context).unwrap_err().message().contains("too wide"));
    }
}

#[test]
fn cancelling_stops_every_kind_of_work() {
    let (office, context, half) = (Office::new(6, 6), Context::new(), [Fraction::new(1, 2)]);
    context.cancel();
    assert_eq!(office.chances(&half, &context).unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(office.importance(&half[0], &context).unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(office.estimates(&half, Trials::new(10), &context).unwrap_err().kind(), ErrorKind::Cancelled);
    context.resume();
    assert!(office.chances(&half, &context).is_ok());
}

#[test]
fn walks_are_sound_and_escape_as_often_as_they_should() {
    const WALKS: u64 = 1500;
    let (context, p, marks) = (Context::new(), Fraction::new(2, 5), "S.#S..._.#..E...");
    let plan = Vec::from_iter(marks.as_bytes().chunks(4).map(String::from_utf8_lossy)).join("\n");
    for (start, occupancy, diagonals) in
        [(Start::Random, Occupancy::Count, false), (Start::Any, Occupancy::Independent, true)]
    {
        let office = Office::from_plan(plan.parse().unwrap()).start(start).occupancy(occupancy).diagonals(diagonals);
        let mut escapes = 0;
        for seed in 0..WALKS {
            let walk = office.walk(&p, seed, &context).unwrap();
            let [first, .., last] = walk.way_out[..] else { continue };
            escapes += 1;
            assert_eq!((&marks[first..=first], &marks[last..=last]), ("S", "E"));
            assert!(
                walk.way_out.iter().all(|place| !walk.occupied.contains(place) && marks.as_bytes()[*place] != b'#')
            );
            for step in walk.way_out.windows(2) {
                let (down, across) = ((step[0] / 4).abs_diff(step[1] / 4), (step[0] % 4).abs_diff(step[1] % 4));
                assert_eq!(if diagonals { down.max(across) } else { down + across }, 1);
            }
        }
        let exact = office.chances(std::slice::from_ref(&p), &context).unwrap()[0].to_f64();
        assert!((f64::from(escapes) / WALKS as f64 - exact).abs() < 0.045, "{escapes} escapes against {exact}");
    }
}
