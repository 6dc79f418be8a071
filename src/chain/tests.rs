use std::collections::BTreeMap;

use num_rational::BigRational;
use num_traits::{One, Zero};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};
use smallvec::smallvec;

use super::*;
use crate::exact::{Mass, Ratio};
use crate::support::context::Context;

fn rational(ratio: &Ratio) -> BigRational {
    ratio.as_fraction().unwrap().into()
}

/// Every state has an edge to a later state or an exit, so the machine stops.
fn random_machine(rng: &mut Xoshiro256PlusPlus) -> Machine {
    let count = 1 + rng.next_u64() as usize % 26;
    let mut below = |bound: usize| rng.next_u64() as usize % bound;
    let mut edges = |state: usize| {
        let targets: Vec<usize> = (0..below(5)).map(|_| below(count + 1)).collect();
        let targets = [targets, vec![state + 1 + below(count - state)]].concat();
        let weights: Vec<u64> = targets.iter().map(|_| 1 + (below(9) as u64) * [1, 1, 1, 1 << 40][below(4)]).collect();
        let edge = |(&to, &weight): (&usize, &u64)| Edge {
            to: if to == count { Next::Exit(0) } else { Next::State(to) },
            chance: Ratio::from(weight) / Ratio::from(weights.iter().sum::<u64>()),
            effect: smallvec![Ratio::whole(below(7) as i64 - 2); 2],
        };
        targets.iter().zip(&weights).map(edge).collect()
    };
    Machine { states: (0..count).map(&mut edges).collect(), exits: 1, columns: 2 }
}

/// Solves `x = step + P x` backwards, by dense Gauss-Jordan elimination.
fn dense(machine: &Machine, step: impl Fn(&Edge) -> BigRational) -> Vec<BigRational> {
    let count = machine.states.len();
    let mut rows = vec![vec![BigRational::zero(); count + 1]; count];
    for (state, edges) in machine.states.iter().enumerate() {
        rows[state][state] = BigRational::one();
        for edge in edges {
            rows[state][count] += rational(&edge.chance) * step(edge);
            if let Next::State(to) = edge.to {
                rows[state][to] -= rational(&edge.chance);
            }
        }
    }
    for k in 0..count {
        let pivot: Vec<BigRational> = rows[k].iter().map(|entry| entry / &rows[k][k]).collect();
        for row in rows.iter_mut().filter(|row| !row[k].is_zero()) {
            let factor = row[k].clone();
            for (entry, pivot) in row.iter_mut().zip(&pivot).filter(|pair| !pair.1.is_zero()) {
                *entry -= &factor * pivot;
            }
        }
        rows[k] = pivot;
    }
    rows.into_iter().map(|row| row[count].clone()).collect()
}

#[test]
fn random_chains_agree_with_dense_elimination() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(4);
    for _ in 0..40 {
        let machine = random_machine(&mut rng);
        let mean = dense(&machine, |edge| rational(&edge.effect[0]));
        let square = dense(&machine, |edge| {
            let rest = if let Next::State(to) = edge.to { &mean[to] + &mean[to] } else { BigRational::zero() };
            rational(&edge.effect[0]) * (rational(&edge.effect[0]) + rest)
        });
        for context in [Context::new(), Context::new().without_shortcuts()] {
            assert_eq!(machine.mass(&context).unwrap(), Ratio::ONE);
            let means: Vec<String> =
                machine.means(&context).unwrap().iter().map(|mean| rational(mean).to_string()).collect();
            assert_eq!(means[1..], [&mean[0], &mean[0], &square[0]].map(|value| value.to_string()));
        }
    }
}

/// Gains `step` with chance 1/2 and goes on, or stops.
fn geometric(step: i64) -> Machine {
    let edge = |to, gain| Edge { to, chance: Ratio::whole(2).inverse(), effect: smallvec![Ratio::whole(gain)] };
    Machine { states: vec![vec![edge(Next::State(0), step), edge(Next::Exit(0), 0)]], exits: 1, columns: 1 }
}

#[test]
fn two_geometric_totals_tie_one_time_in_three() {
    let context = Context::new();
    let zero = Split::Window([Some(Ratio::ZERO), Some(Ratio::ZERO)]);
    let (machine, classes) = split(&[&geometric(1), &geometric(-1)], &zero, &context).unwrap();
    assert_eq!(classes.len(), 3);
    assert!(machine.masses(&context).unwrap().iter().all(|mass| mass.reduced() == Ratio::whole(3).inverse()));
    let both_ways = Machine::in_turn([&geometric(1), &geometric(-1)], 1, &context).unwrap();
    assert!(split(&[&both_ways], &zero, &context).is_err());
}

#[test]
fn the_lower_of_two_geometric_totals_is_geometric() {
    let context = Context::new();
    let rates = [0, 0, 1].map(|rate| smallvec![Ratio::whole(rate)]);
    let lower = ladder(&[(&geometric(1), 2)], &rates, &context).unwrap();
    assert_eq!(lower.means(&context).unwrap()[1], Ratio::whole(3).inverse());
    assert_eq!(lower.reach(&context).unwrap()[0], [Some(Ratio::ZERO), None]);
}

/// A machine without cycles, so that its paths can be listed.
fn small_machine(rng: &mut Xoshiro256PlusPlus) -> Machine {
    let mut below = |bound: usize| rng.next_u64() as usize % bound;
    let count = 1 + below(3);
    let mut edges = |state: usize| {
        let mut edge = |sixths: i64| Edge {
            to: Some(state + 1 + below(count - state)).filter(|&to| to < count).map_or(Next::Exit(0), Next::State),
            chance: Ratio::whole(sixths) / Ratio::whole(6),
            effect: smallvec![Ratio::whole(below(7) as i64 - 2)],
        };
        vec![edge(1), edge(2), edge(3)]
    };
    Machine { states: (0..count).map(&mut edges).collect(), exits: 1, columns: 1 }
}

/// Each path's total and chance.
fn paths(machine: &Machine, state: usize) -> Vec<(Ratio, Ratio)> {
    let through = |edge: &Edge| {
        let rest = if let Next::State(to) = edge.to { paths(machine, to) } else { vec![(Ratio::ZERO, Ratio::ONE)] };
        rest.into_iter().map(|(total, chance)| (total + &edge.effect[0], chance * &edge.chance)).collect::<Vec<_>>()
    };
    machine.states[state].iter().flat_map(through).collect()
}

fn merged<T: Ord>(rows: impl IntoIterator<Item = (T, Ratio)>) -> BTreeMap<T, Ratio> {
    let mut merged = BTreeMap::new();
    for (key, chance) in rows {
        *merged.entry(key).or_default() += chance;
    }
    merged
}

/// What `join` makes of a path through each.
fn pairs<T: Ord>(a: &Machine, b: &Machine, join: impl Fn(&Ratio, &Ratio) -> T) -> BTreeMap<T, Ratio> {
    let (a, b) = (paths(a, 0), paths(b, 0));
    merged(a.iter().flat_map(|a| b.iter().map(|b| (join(&a.0, &b.0), &a.1 * &b.1))))
}

#[test]
fn splits_bounds_and_ladders_agree_with_listing_every_path() {
    let (mut rng, context) = (Xoshiro256PlusPlus::seed_from_u64(9), Context::new());
    for round in 0..60 {
        let (a, b) = (small_machine(&mut rng), small_machine(&mut rng));
        let totals = merged(paths(&a, 0));
        assert_eq!(a.reach(&context).unwrap()[0], [totals.keys().min().cloned(), totals.keys().max().cloned()]);
        let (least, rising) = a.rising(&context).unwrap();
        assert!(rising.states.iter().flatten().all(|edge| !edge.effect[0].is_negative()));
        assert_eq!(merged(paths(&rising, 0).into_iter().map(|(total, chance)| (total + &least, chance))), totals);

        let (low, high) = (Ratio::whole(round % 5 - 1), Ratio::whole(round % 5 - 1 + round % 3));
        let window = |total: Ratio| match total {
            _ if total < low => Class::Below,
            _ if total > high => Class::Above,
            _ => Class::Exactly(total),
        };
        let classes = |how: Split| {
            let (machine, classes) = split(&[&a, &b], &how, &context).unwrap();
            merged(
                classes
                    .into_iter()
                    .map(|(class, _)| class)
                    .zip(machine.masses(&context).unwrap().iter().map(Mass::reduced)),
            )
        };
        assert_eq!(
            classes(Split::Window([Some(low.clone()), Some(high.clone())])),
            pairs(&a, &b, |a, b| window(a + b))
        );
        let remainder = |a: &Ratio, b: &Ratio| Class::Exactly(Ratio::whole((a + b).as_i64().unwrap().rem_euclid(3)));
        assert_eq!(classes(Split::Modulo(Ratio::whole(3))), pairs(&a, &b, remainder));

        // Ten times the higher, plus the lower.
        let rates = [0, 10, 11].map(|rate| smallvec![Ratio::whole(rate)]);
        let ranked = |a: &Ratio, b: &Ratio| Ratio::whole(10) * a.max(b) + a.min(b);
        for (climbers, other) in [(&[(&a, 1), (&b, 1)][..], &b), (&[(&a, 2)], &a)] {
            assert_eq!(merged(paths(&ladder(climbers, &rates, &context).unwrap(), 0)), pairs(&a, other, ranked));
        }

        let sums = pairs(&a, &b, |a, b| a + b);
        assert_eq!(merged(paths(&a.clone().followed_by(&[Some(b.clone())]).unwrap(), 0)), sums);
        assert_eq!(merged(paths(&Machine::in_turn([&a, &b], 1, &context).unwrap(), 0)), sums);
        let doubled =
            a.spliced(&context, &|gains| Ok(Some(Machine::step(Ratio::ONE, smallvec![&gains[0] + &gains[0]]))));
        assert_eq!(
            merged(paths(&doubled.unwrap(), 0)),
            merged(totals.into_iter().map(|(it, chance)| (&it + &it, chance)))
        );
    }
}

#[test]
fn detours_count_towards_the_budget() {
    let context = Context::new().max_memory(1_000_000);
    let detour = Machine::in_turn(&vec![geometric(1); 100], 1, &context).unwrap();
    let explore = |last: u32| {
        let moves_from = |&state: &u32, moves: &mut Moves<u32, ()>| {
            let to = moves.number(if state == last { Next::Exit(()) } else { Next::State(state + 1) });
            moves.go_through(Ratio::ONE, &detour, to);
            Ok::<(), crate::support::error::Error>(())
        };
        Machine::explore(0, 1, &context, moves_from, |_| None).map(|explored| explored.machine.states.len())
    };
    assert_eq!(explore(2), Ok(303));
    assert_eq!(explore(50).unwrap_err().kind(), crate::support::error::ErrorKind::Limit);
}

/// Elimination in fractions stands behind lifting, and would hide its failure.
#[test]
fn lifting_solves_a_cycle_by_itself() {
    // 3x = 1 + 2y and 5y = 1 - 7x
    let row = |own, other, coefficient| eliminate::Equation {
        own: Ratio::whole(own),
        others: vec![(other, Ratio::whole(coefficient))],
    };
    let context = Context::new();
    let lifting = lift::Lifting::new(&[row(3, 1, 2), row(5, 0, -7)], &context).unwrap().unwrap();
    let solution: Vec<Ratio> =
        lifting.solve(&[Mass::ONE, Mass::ONE], &context).unwrap().iter().map(Mass::reduced).collect();
    assert_eq!(solution, [7, -4].map(|top| Ratio::whole(top) / Ratio::whole(29)));
}

#[test]
fn a_cycle_that_gains_nothing_does_not_wander() {
    let edge = |to, gain| Edge {
        to: Next::State(to),
        chance: Ratio::whole(3).inverse(),
        effect: smallvec![Ratio::whole(gain)],
    };
    let exit = || Edge { to: Next::Exit(0), ..edge(0, 0) };
    let wanders = |back: i64| {
        let states = vec![
            vec![edge(1, 1), edge(2, 0), edge(3, 0)],
            vec![edge(0, back), exit(), exit()],
            vec![edge(2, 1), exit(), exit()],
            vec![edge(3, -1), exit(), exit()],
        ];
        let machine = Machine { states, exits: 1, columns: 1 };
        machine.wanders(&machine.reach(&Context::new()).unwrap())
    };
    assert_eq!([wanders(-1), wanders(0)], [false, true]);
}
