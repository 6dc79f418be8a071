//! The grid engine against published figures and the laws of percolation.

use num_bigint::BigUint;
use oddsmith::{Context, ErrorKind, Fraction, Lattice, Office, Percolation};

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

/// From the same paper. These widths are swept by halves.
#[test]
#[ignore = "long"]
fn long_wide_squares_cross_at_mertens_thresholds() {
    for (side, threshold) in [("20", "0.590759776378574624"), ("22", "0.591048489639675518")] {
        let chance =
            crate::support::plain(&["percolate", "--size", side, "-p", threshold, "--approx", "--max-memory", "5GB"]);
        assert!(chance.contains("0.5000000000"), "{chance}");
    }
}
