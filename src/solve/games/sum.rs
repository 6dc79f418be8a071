//! Sums of a game's terms, which stand in for numbers while its equations are written down.

use crate::chain::Line;
use crate::exact::Ratio;

#[derive(Clone)]
pub struct Sum {
    pub constant: Ratio,
    pub shares: Vec<Share>,
}

#[derive(Clone)]
pub struct Share {
    pub term: usize,
    /// 0 stands for the term's value. Any other number is of one roll that has that value for its mean.
    pub draw: u64,
    pub factor: Ratio,
}

impl From<Ratio> for Sum {
    fn from(constant: Ratio) -> Sum {
        Sum { constant, shares: Vec::new() }
    }
}

impl Sum {
    pub fn of(term: usize, draw: u64) -> Sum {
        Sum { constant: Ratio::ZERO, shares: vec![Share { term, draw, factor: Ratio::ONE }] }
    }

    pub fn is_certain(&self) -> bool {
        self.shares.iter().all(|share| share.draw == 0)
    }

    /// Adds `factor` times `other`.
    pub fn plus(mut self, other: &Sum, factor: &Ratio) -> Sum {
        self.constant += &other.constant * factor;
        for share in &other.shares {
            let more = &share.factor * factor;
            match self.shares.iter_mut().find(|own| (own.term, own.draw) == (share.term, share.draw)) {
                Some(own) => own.factor = &own.factor + more,
                None => self.shares.push(Share { factor: more, ..*share }),
            }
        }
        self
    }

    /// Its mean, with a term for each share.
    pub fn line(self) -> Line {
        Line {
            constant: self.constant,
            terms: self.shares.into_iter().map(|share| (share.term, share.factor)).collect(),
        }
    }
}
