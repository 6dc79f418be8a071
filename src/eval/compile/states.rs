//! Numbers the calls of a chain. Their arguments lie side by side in one table.

use std::hash::Hasher;

use hashbrown::HashTable;
use rustc_hash::FxHasher;

use super::word::{Lexicon, Word};
use crate::eval::model::{After, Call, World};
use crate::syntax::tree::RecipeId;

#[derive(Default)]
pub struct States {
    kinds: Vec<Kind>,
    /// For each state, the number of its kind and then its arguments.
    words: Vec<Word>,
    starts: Vec<u32>,
    /// Each state's number and hash.
    table: HashTable<(u32, u32)>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Kind {
    pub recipe: RecipeId,
    /// What is left to do with its result.
    pub after: After,
    pub arguments: usize,
}

/// The table takes its bits from both ends.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

fn hash(key: &[Word]) -> u32 {
    let mut hasher = FxHasher::default();
    key.iter().for_each(|word| hasher.write_i64(word.0));
    hasher.finish() as u32
}

impl States {
    pub fn len(&self) -> usize {
        self.starts.len()
    }

    #[inline]
    pub fn number(&mut self, recipe: RecipeId, after: After, arguments: &[Word]) -> usize {
        let States { kinds, words, starts, table } = self;
        let kind = Kind { recipe, after, arguments: arguments.len() };
        let place = kinds.iter().position(|known| *known == kind).unwrap_or_else(|| {
            kinds.push(kind);
            kinds.len() - 1
        });
        let start = words.len();
        words.push(Word(place as i64));
        arguments.iter().for_each(|&argument| words.push(argument));
        let (key, hash) = (&words[start..], hash(&words[start..]));
        let is_it =
            |&(state, _): &(u32, u32)| key.iter().zip(&words[starts[state as usize] as usize..]).all(|(a, b)| a == b);
        if let Some(&(state, _)) = table.find(spread(hash), is_it) {
            words.truncate(start);
            return state as usize;
        }
        table.insert_unique(spread(hash), (starts.len() as u32, hash), |&(_, hash)| spread(hash));
        starts.push(start as u32);
        starts.len() - 1
    }

    pub fn clear(&mut self) {
        self.words.clear();
        self.starts.clear();
        self.table.clear();
    }

    /// Whether there is room for many more.
    pub fn has_room(&self) -> bool {
        self.words.len() < 1 << 30
    }

    #[inline]
    pub fn get(&self, state: usize) -> (Kind, &[Word]) {
        let start = self.starts[state] as usize;
        let kind = self.kinds[self.words[start].0 as usize];
        (kind, &self.words[start + 1..][..kind.arguments])
    }

    pub fn call(&self, state: usize, lexicon: &Lexicon) -> (Call, After) {
        let (Kind { recipe, after, .. }, arguments) = self.get(state);
        let arguments = arguments.iter().map(|&word| lexicon.value(word)).collect();
        (Call { recipe, arguments, world: World::EMPTY }, after)
    }
}
