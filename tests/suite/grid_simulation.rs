//! Simulated grids and walks, against the exact answers.

use oddsmith::{Context, Fraction, Occupancy, Office, Start, Trials};

use crate::grid_samples::{Draws, office, percolations};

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
