//! What the parser and the checker need to know of a modifier, in one place.

use super::tree::{Explosion, ModifierKind, Test};

#[derive(Clone, Copy, Default)]
pub struct Effect<'a> {
    /// What it asks of each die.
    pub tests: [&'a [Test]; 2],
    pub leaves: Leaves,
    pub rolls_again: bool,
    /// Afterwards a die may show what is none of its faces.
    pub changes_faces: bool,
    /// It may take a total below zero, though every face is positive.
    pub subtracts: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Leaves {
    #[default]
    NoMoreDice,
    OneDie,
    MoreDice,
    Number,
}

impl ModifierKind {
    pub(super) fn effect(&self) -> Effect<'_> {
        let none = Effect::default();
        match self {
            Self::Keep(_, count) if count.is_one() => Effect { leaves: Leaves::OneDie, ..none },
            Self::Keep(..) | Self::Drop(..) => none,
            Self::KeepMatching(tests) | Self::DropMatching(tests) => Effect { tests: [tests, &[]], ..none },
            Self::Explode(explosion, tests) => Effect {
                tests: [tests, &[]],
                leaves: if *explosion == Explosion::Compound { Leaves::NoMoreDice } else { Leaves::MoreDice },
                rolls_again: true,
                changes_faces: matches!(explosion, Explosion::Compound | Explosion::Penetrate),
                subtracts: false,
            },
            Self::RerollOnce(tests) | Self::RerollAlways(tests) => {
                Effect { tests: [tests, &[]], rolls_again: true, ..none }
            }
            Self::RaiseTo(_) => Effect { changes_faces: true, ..none },
            Self::LowerTo(_) => Effect { changes_faces: true, subtracts: true, ..none },
            Self::Count(hits, misses) => {
                Effect { tests: [hits, misses], leaves: Leaves::Number, subtracts: true, ..none }
            }
        }
    }
}
