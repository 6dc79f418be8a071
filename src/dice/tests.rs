//! The fold against a list of every roll.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::*;
use crate::exact::{Map, Odds, Ratio, Weight};
use crate::support::context::Context;

/// Faces are counted in halves here, so that some are not whole.
fn face(halves: i64) -> Face {
    Face::Number(Ratio::whole(halves) / Ratio::whole(2))
}

/// Every ordered roll or deal from these faces, which may repeat.
fn rolls(faces: &[i64], count: u64, cards: bool) -> Vec<Vec<i64>> {
    if count == 0 {
        return vec![vec![]];
    }
    let with_first = |place: usize| {
        let left = if cards { [&faces[..place], &faces[place + 1..]].concat() } else { faces.to_vec() };
        rolls(&left, count - 1, cards).into_iter().map(move |rest| [vec![faces[place]], rest].concat())
    };
    (0..faces.len()).flat_map(with_first).collect()
}

fn dice(hand: &Hand, pools: [&Vec<i64>; 2]) -> Vec<i64> {
    let parts: Vec<Vec<i64>> = hand.parts().iter().map(|part| dice(part, pools)).collect();
    let first = || parts[0].iter().copied();
    let mut dice: Vec<i64> = match hand {
        Hand::Known(members) => {
            let halves = |face: &Face| (face.number().unwrap() * Ratio::whole(2)).as_i64().unwrap();
            members.iter().flat_map(|(face, count)| vec![halves(face); *count as usize]).collect()
        }
        Hand::Hidden(pool) => pools[*pool].clone(),
        Hand::Union(_) => parts.concat(),
        Hand::Without(_) => parts[1].iter().fold(parts[0].clone(), |mut left, die| {
            left.iter().position(|other| other == die).map(|place| left.remove(place));
            left
        }),
        Hand::Among(_, wanted) => first().filter(|die| parts[1].contains(die) == *wanted).collect(),
        Hand::Filter(_, test) => first().filter(|&die| test.passes(&face(die)).unwrap()).collect(),
        Hand::Map(_, mapping) => {
            let images = mapping.images().iter().filter_map(|(own, image)| {
                let is_with =
                    |other: &Face| other == own || image.class().is_some() && mapping.image(other) == Some(image);
                let is_first = mapping.images().iter().find(|it| is_with(&it.0))?.0 == *own;
                is_first.then(|| image.of(first().filter(|&die| is_with(&face(die))).count() as u64))
            });
            let images = images.flatten();
            dice(&Hand::Known(images.map(|(face, count)| (face.clone(), count)).collect::<Vec<_>>().into()), pools)
        }
        Hand::Slice(_, skip, take) => first().skip(*skip as usize).take(*take as usize).collect(),
    };
    dice.sort();
    dice
}

fn read(observation: &Observation, pools: [&Vec<i64>; 2]) -> Observed {
    let hands: Vec<Vec<i64>> = observation.hands.iter().map(|hand| dice(hand, pools)).collect();
    let (hand, sets) = (&hands[0], || hands[0].chunk_by(|a, b| a == b));
    let straight = |from: &i64| (0..).take_while(|step| from % 2 == 0 && hand.contains(&(from + 2 * step))).count();
    Observed::Number(Ratio::from(match observation.reading {
        Reading::Members => {
            return Observed::Members(sets().map(|set| (face(set[0]), set.len() as u64)).collect::<Vec<_>>().into());
        }
        Reading::Sum => return Observed::Number(face(hand.iter().sum()).number().unwrap()),
        Reading::Size => hand.len(),
        Reading::Distinct => sets().count(),
        Reading::LargestSet => sets().map(<[i64]>::len).max().unwrap_or(0),
        Reading::Sets => sets().filter(|set| set.len() > 1).count(),
        Reading::LongestStraight => hand.iter().map(straight).max().unwrap_or(0),
        Reading::Beats => hand.iter().zip(&hands[1]).filter(|(a, b)| a > b).count(),
    } as u64))
}

#[test]
fn joint_readings_agree_with_listing_every_roll() {
    use Reading::*;
    let kinds = [(&[-2, 2, 3, 4, 4, 8][..], 3, true), (&[2, 4, 4, 6][..], 2, false)];
    let pools = kinds.map(|(faces, count, cards)| {
        let faces: BTreeMap<Face, u64> = gather(faces.iter().map(|&halves| (face(halves), 1))).into_iter().collect();
        Pool { faces: Odds::distinct(faces.into_iter().map(|(face, ways)| (face, ways.into()))), count, cards }
    });
    let [first, second] = kinds.map(|(faces, count, cards)| rolls(faces, count, cards));
    let (a, b) = (|| Hand::Hidden(0), || Hand::Hidden(1));
    let both = || a().joined(b()).with(vec![(face(6), 2)]);
    let high = |hand: Hand| Hand::Filter(hand.into(), Test::Beyond(Ordering::Greater, Ratio::ONE));
    let halves = [-2, 2, 3, 4, 6, 8];
    let folded = Mapping::of_faces(halves.map(|it| (face(it), face((it * it) % 10))));
    let counted = |it: i64| Image::ByCount {
        class: face(it),
        lists: (0..3).map(|count| vec![(face((it * count) % 6), 1)]).collect(),
    };
    let by_class = Mapping::new(halves.map(|it| (face(it), counted(it.rem_euclid(3) + 1))).into());
    let by_count = Mapping::new(halves.map(|it| (face(it), counted(it))).into());
    let hands = [
        both(),
        both().slice(7, 1, 5).unwrap().slice(5, 1, 3).unwrap(),
        Hand::Without([a(), b()].into()),
        both().less(&vec![(face(4), 1)]),
        Hand::Among([a(), b()].into(), true),
        Hand::Among([b(), a()].into(), false),
        high(a().joined(b())),
        a().mapped(folded.clone()).unwrap().joined(b()),
        both().slice(7, 2, 4).unwrap().mapped(folded).unwrap().slice(4, 3, 1).unwrap(),
        both().mapped(by_count.clone()).unwrap(),
        both().mapped(by_class).unwrap(),
        both().mapped(by_count).unwrap().slice(6, 0, 2).unwrap(),
    ];
    let observation = |reading, hand: &Hand| Observation::of(reading, vec![hand.clone()]);
    let mut lists = vec![vec![Observation::of(Beats, vec![a().slice(3, 1, 2).unwrap(), b()])]];
    for hand in &hands {
        lists.extend(
            [Sum, Size, Distinct, LargestSet, Sets, LongestStraight, Members].map(|it| vec![observation(it, hand)]),
        );
        lists.push(vec![
            observation(Size, &high(b())),
            observation(LongestStraight, hand),
            observation(Members, &b()),
            observation(Sum, hand),
        ]);
    }
    for observations in lists {
        let seen = |a, b| {
            (observations.iter().map(|observation| read(observation, [a, b])).collect::<Vec<Observed>>(), Weight::ONE)
        };
        let listed = Odds::merged(first.iter().flat_map(|a| second.iter().map(move |b| seen(a, b))));
        let folded = fold(&[&pools[0], &pools[1]], &[0, 1], &observations, &Context::new()).unwrap();
        assert_eq!(
            folded.chances().collect::<Map<_, _>>(),
            listed.chances().collect::<Map<_, _>>(),
            "{observations:?}"
        );
    }
}

fn fair(sides: i64, count: u64) -> Pool {
    Pool { faces: Odds::distinct((1..=sides).map(|pips| (face(2 * pips), Weight::ONE))), count, cards: false }
}

#[test]
fn groups_rows_and_long_words_agree_with_the_plain_fold() {
    use Reading::*;
    let (quick, plain) = (Context::new(), Context::new().without_shortcuts());
    let all = || Hand::Hidden(0);
    let of = |reading, hand: Hand| Observation::of(reading, vec![hand]);
    let above = |pips| Hand::Filter(all().into(), Test::Beyond(Ordering::Greater, Ratio::whole(pips)));
    let odd = Hand::Filter(all().into(), Test::Parity(1));
    let readings = [Distinct, Sets, LargestSet].map(|reading| of(reading, all()));
    let others = [of(Size, above(1)), of(LargestSet, odd), of(Sets, above(2)), of(Sum, all())];
    for pool in [fair(2, 70), fair(3, 1), fair(9, 3), fair(7, 8), fair(4, 13)] {
        for picks in 1..8 {
            let picked = Vec::from_iter((0..3).filter(|bit| picks >> bit & 1 == 1).map(|bit| readings[bit].clone()));
            for more in [&others[..0], &others[..1], &others[1..3], &others[3..]] {
                let [quick, plain] =
                    [&quick, &plain].map(|context| fold(&[&pool], &[0], &[&picked, more].concat(), context).unwrap());
                assert_eq!(quick.chances().collect::<Map<_, _>>(), plain.chances().collect::<Map<_, _>>());
            }
        }
    }
}

#[test]
fn wide_dice_compare_as_their_tables_do() {
    use terms::{Terms, signs};
    let context = Context::new();
    let dice = |count, sides| Terms::Copies(Odds::certain(count), Terms::Die(sides).into());
    let halves = |halves: &[i64]| {
        Terms::Table(Odds::distinct(halves.iter().map(|&it| (face(it).number().unwrap(), Weight::ONE))))
    };
    let (ours, theirs) = (Terms::Sum(vec![dice(2, 1000), dice(3, 4)]), dice(1, 1500));
    let totals = Totals::whole(&context);
    let leads = Terms::Sum(vec![ours.clone(), Terms::Negated(theirs.clone().into())]).table(totals).unwrap();
    for offset in [-9000, -1, 0, 701, 2900] {
        let a = Terms::Sum(vec![ours.clone(), halves(&[offset])]);
        let b = Terms::Sum(vec![theirs.clone(), halves(&[0, 3])]);
        let leads = totals.add(&leads, &halves(&[offset, offset - 3]).table(totals).unwrap());
        let listed = leads.unwrap().map(|lead| Ratio::whole(lead.cmp(&Ratio::ZERO) as i64));
        let signs = signs(a, b, &context).unwrap();
        assert_eq!(signs.chances().collect::<Map<_, _>>(), listed.chances().collect::<Map<_, _>>());
    }
}

#[test]
fn an_observation_names_the_pools_of_all_its_hands() {
    let first = Hand::Without([Hand::Hidden(2), Hand::Hidden(0)].into());
    assert_eq!(Observation::of(Reading::Beats, vec![first, Hand::Hidden(5)]).pools(), [2, 0, 5]);
}
