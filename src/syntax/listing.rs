//! The functions of lists and tables, as a checked program has them.

use super::tree::Nature;

/// Positions count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Listing {
    /// Of the totals of its arguments.
    List,
    /// Of a handful of tuples, the list of their last parts, in the order of the parts before. Only comprehensions
    /// write it.
    InOrder,
    /// Of a list of pairs, each a key and its value.
    Table,
    /// A list as the handful of its members. The checker puts it wherever a list may come to stand for a handful.
    Members(Standing),
    /// What a comprehension goes through, as a list: a table's keys, the rolls of an `until`, or a handful from its
    /// lowest member up. The checker lets just a range through, unless the order is of no account.
    Row {
        needs_order: bool,
    },
    /// The handful of a list's positions.
    Places,
    /// Of a list, a tuple or the rolls of an `until` by position, and of a table by key.
    Index,
    /// The list from one position to another. It is empty if the second comes before the first.
    Slice,
    Sort,
    Shuffle,
    Cycles,
    /// That of the first yes in a list.
    Position,
    Pick,
    /// Of a handful of pairs, the first part of one, with the second part as its weight.
    Weighted,
    /// Its argument, if that is a matrix of chances.
    Matrix,
    /// Its argument, if that is a number of steps.
    Steps,
    /// The list of a chain's first states: all that a matrix has, or else just the argument. A handful stays as it is.
    Starts {
        of_matrix: bool,
    },
    /// Its argument has the form of a comprehension over the first states, whose body is the next state.
    Stationary,
    /// `sort(h)[i]`, which only lowering writes.
    Ranked,
    /// The members of `shuffle(h)[a..b]`, which only lowering writes.
    Hand,
}

/// What else may stand where a list stands for its members.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Standing {
    /// Any value but a table, which stays as it is.
    Handful,
    /// Also a table, for its keys.
    Keys,
    /// Nothing, as it is a member of a list, whose dice have been added up.
    Nothing,
}

impl Listing {
    pub fn nature(self) -> Nature {
        use Listing::*;
        match self {
            Shuffle | Pick | Weighted | Stationary | Hand => Nature::Random,
            Row { .. } | Index | Slice => Nature::Ordered,
            List
            | InOrder
            | Table
            | Members(_)
            | Places
            | Sort
            | Cycles
            | Position
            | Matrix
            | Steps
            | Starts { .. }
            | Ranked => Nature::Pure,
        }
    }
}
