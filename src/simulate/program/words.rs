//! The outcomes of some trials as plain words, which can go to another machine.

use rustc_hash::FxHashMap;

use super::number::Number;
use super::value::Face;
use crate::exact::Fraction;
use crate::support::context::Words;

/// How often each outcome came up, and how many trials were cut off.
pub type Hits<'a> = (FxHashMap<Face<'a>, u64>, u64);

const NUMBER: u64 = 0;
const TRUTH: u64 = 1;
const LABEL: u64 = 2;
const TUPLE: u64 = 3;
const LIST: u64 = 4;
const TABLE: u64 = 5;

/// `labels` are all those of the program.
pub fn encode((hits, cut_off): &Hits, labels: &[&String]) -> Words {
    let mut words = vec![*cut_off];
    for (face, &count) in hits {
        push(face, labels, &mut words);
        words.push(count);
    }
    words
}

fn push(face: &Face, labels: &[&String], words: &mut Words) {
    match face {
        Face::Truth(truth) => words.extend([TRUTH, (*truth).into()]),
        Face::Label(label) => {
            words.extend([LABEL, labels.iter().position(|it| it == label).expect("it was written") as u64])
        }
        Face::Number(number) => {
            let text = number.fraction().to_string();
            words.extend([NUMBER, text.len() as u64].into_iter().chain(text.bytes().map(u64::from)));
        }
        Face::Table(pairs) => {
            words.extend([TABLE, pairs.len() as u64]);
            pairs.iter().flatten().for_each(|part| push(part, labels, words));
        }
        Face::Tuple(parts) | Face::List(parts) => {
            words.extend([if matches!(face, Face::List(_)) { LIST } else { TUPLE }, parts.len() as u64]);
            for part in parts.iter() {
                push(part, labels, words);
            }
        }
    }
}

pub fn decode<'a>(words: &[u64], labels: &[&'a String]) -> Option<Hits<'a>> {
    let (mut words, mut hits) = (words.iter().copied(), FxHashMap::default());
    let cut_off = words.next()?;
    while words.len() > 0 {
        hits.insert(face(&mut words, labels)?, words.next()?);
    }
    Some((hits, cut_off))
}

fn face<'a>(words: &mut impl Iterator<Item = u64>, labels: &[&'a String]) -> Option<Face<'a>> {
    Some(match (words.next()?, words.next()? as usize) {
        (TRUTH, truth) => Face::Truth(truth == 1),
        (LABEL, label) => Face::Label(labels.get(label)?),
        (NUMBER, length) => {
            let text: String = words.take(length).map(|byte| char::from(byte as u8)).collect();
            Face::Number(Number::from(&text.parse::<Fraction>().ok()?))
        }
        (TABLE, length) => {
            let pair = |_| Some([face(words, labels)?, face(words, labels)?]);
            Face::Table((0..length).map(pair).collect::<Option<Vec<_>>>()?.into())
        }
        (LIST, length) => Face::List((0..length).map(|_| face(words, labels)).collect::<Option<Vec<_>>>()?.into()),
        (_, length) => Face::Tuple((0..length).map(|_| face(words, labels)).collect::<Option<Vec<_>>>()?.into()),
    })
}
