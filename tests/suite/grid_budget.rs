//! Grids with few threads, in little memory, and when they are cancelled.

use oddsmith::{Context, ErrorKind, Fraction, Lattice, Office, Percolation, Start, Trials};

use crate::grid_samples::office;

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
fn what_cannot_fit_is_refused_before_any_sweep() {
    let half = [Fraction::new(1, 2)];
    // Only the narrow models of a forecast may be mapped.
    let context =
        Context::new().max_memory(500_000_000).on_progress(|step| assert!(step.total < Some(400), "{step:?}"));
    for grid in [
        Percolation::new(22, 22),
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
