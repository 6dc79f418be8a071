//! A gate's table, packed if there is no room for it otherwise.
//!
//! States are numbered as they are first reached, so four successors in five are one more than the one before. As runs,
//! a table takes about a byte a state in place of eight.

use std::borrow::Cow;

use rayon::prelude::*;

/// The numbers of the states after a gate: if it is shut, and if it is open.
pub(super) type Pair = [u32; 2];

/// The states that are packed together, and that one thread takes at a time when threads share a layer.
pub(super) const TASK: usize = 1 << 14;

/// A pair for each state before the gate.
pub(super) enum Table {
    Plain(Vec<Pair>),
    Packed { states: usize, chunks: Vec<Box<[u8]>> },
}

impl Table {
    pub fn new(pairs: Vec<Pair>, is_packed: bool) -> Self {
        if is_packed {
            Self::Packed { states: pairs.len(), chunks: pairs.par_chunks(TASK).map(pack).collect() }
        } else {
            Self::Plain(pairs)
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Plain(pairs) => pairs.len(),
            Self::Packed { states, .. } => *states,
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Plain(pairs) => size_of_val(&pairs[..]),
            Self::Packed { chunks, .. } => chunks.iter().map(|chunk| chunk.len()).sum(),
        }
    }

    pub fn is_packed(&self) -> bool {
        matches!(self, Self::Packed { .. })
    }

    /// The pairs from state `index * TASK` on, up to the next such chunk.
    pub fn chunk(&self, index: usize) -> Cow<'_, [Pair]> {
        let states = index * TASK..self.len().min((index + 1) * TASK);
        match self {
            Self::Plain(pairs) => Cow::Borrowed(&pairs[states]),
            Self::Packed { chunks, .. } => Cow::Owned(unpack(&chunks[index], states.len())),
        }
    }

    pub fn pairs(&self) -> Cow<'_, [Pair]> {
        let Self::Plain(pairs) = self else {
            let mut pairs = vec![[0; 2]; self.len()];
            pairs.par_chunks_mut(TASK).enumerate().for_each(|(index, part)| part.copy_from_slice(&self.chunk(index)));
            return Cow::Owned(pairs);
        };
        Cow::Borrowed(pairs)
    }

    /// Renumbers the successors.
    pub fn relink(&mut self, numbers: &[[u32; 1]]) {
        let renumber =
            |pairs: &mut [Pair]| pairs.as_flattened_mut().iter_mut().for_each(|it| *it = numbers[*it as usize][0]);
        match self {
            Self::Plain(pairs) => pairs.par_chunks_mut(TASK).for_each(renumber),
            Self::Packed { states, chunks } => chunks.par_iter_mut().enumerate().for_each(|(index, chunk)| {
                let mut pairs = unpack(chunk, TASK.min(*states - index * TASK));
                renumber(&mut pairs);
                *chunk = pack(&pairs);
            }),
        }
    }
}

/// Each column as runs. A run starts with its jump from the last one, in bytes of seven bits, of which the lowest bit
/// says whether a byte with its length follows and the next is the sign.
fn pack(pairs: &[Pair]) -> Box<[u8]> {
    let mut bytes = Vec::new();
    for column in 0..2 {
        let mut last = 0;
        let runs = pairs.chunk_by(|a, b| a[column].wrapping_add(1) == b[column]);
        for run in runs.flat_map(|run| run.chunks(usize::from(u8::MAX))) {
            let jump = i64::from(run[0][column]) - last;
            let mut code = jump.unsigned_abs() << 2 | u64::from(jump < 0) << 1 | u64::from(run.len() > 1);
            while code > 127 {
                bytes.push(code as u8 | 128);
                code >>= 7;
            }
            bytes.push(code as u8);
            if run.len() > 1 {
                bytes.push(run.len() as u8);
            }
            last = run[run.len() - 1][column].into();
        }
    }
    bytes[..].into()
}

fn unpack(bytes: &[u8], states: usize) -> Vec<Pair> {
    /// Most runs are short, and writing past one's end is quicker than a branch.
    const SPILL: usize = 8;
    let (mut pairs, mut at) = (vec![[0; 2]; states + SPILL], 0);
    for column in 0..2 {
        let (mut done, mut last) = (0, 0_u32);
        while done < states {
            let (mut code, mut shift) = (u64::from(bytes[at] & 127), 7);
            while bytes[at] > 127 {
                at += 1;
                (code, shift) = (code | u64::from(bytes[at] & 127) << shift, shift + 7);
            }
            let (has_length, jump) = ((code & 1) as usize, (code >> 2) as u32);
            let length = 1 + has_length * usize::from(bytes[at + has_length].wrapping_sub(1));
            let first = last.wrapping_add(if code & 2 == 0 { jump } else { jump.wrapping_neg() });
            for start in (0..length).step_by(SPILL) {
                for (offset, pair) in pairs[done + start..][..SPILL].iter_mut().enumerate() {
                    pair[column] = first.wrapping_add((start + offset) as u32);
                }
            }
            (at, done, last) = (at + 1 + has_length, done + length, first.wrapping_add(length as u32 - 1));
        }
    }
    pairs.truncate(states);
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packing_keeps_every_pair() {
        let scattered = |state: u32| (state / 3).wrapping_mul(0x9E37_79B9).wrapping_add(state % 3);
        let pairs =
            Vec::from_iter((0..40_000).map(|state| [state % 700, if state % 50 < 9 { 1 } else { scattered(state) }]));
        assert_eq!(Table::new(pairs.clone(), true).pairs(), pairs);
        assert!(Table::new((0..9000).map(|state| [state; 2]).collect(), true).bytes() < 200);
    }
}
