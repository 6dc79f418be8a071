//! The grid engine against naive twins, and its methods against each other.

use num_bigint::BigUint;
use oddsmith::{Context, Fraction, Lattice, Occupancy, Office, Percolation, Start};
use rayon::prelude::*;

use crate::grid_samples::{Draws, office, percolations};
use crate::grid_twins::Graph;
use crate::support::setting;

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
