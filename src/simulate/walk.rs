//! One grid filled at random, and a shortest way through it.

use std::collections::VecDeque;

use super::Trials;
use super::grid::Filling;
use super::trials::below;
use crate::grid::{Layout, Site};

/// One office as it was filled. Places are numbered from 0, in reading order.
///
/// ```
/// use oddsmith::{Context, Fraction, Office};
/// let walk = Office::from_plan("S#\n.E".parse()?).walk(&Fraction::from(0), 1, &Context::new())?;
/// assert_eq!((walk.occupied, walk.start, walk.way_out), (vec![], Some(0), vec![0, 2, 3]));
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Walk {
    /// The desks that block the way.
    pub occupied: Vec<usize>,
    /// Your desk, if you have one.
    pub start: Option<usize>,
    /// All the places that you can get to.
    pub reached: Vec<usize>,
    /// A shortest way from a start to an exit. It is empty if there is none.
    pub way_out: Vec<usize>,
}

impl Walk {
    /// The layout leaves sites to chance, and no edges.
    pub(crate) fn random(layout: &Layout, filling: Filling, seed: u64) -> Walk {
        let (mut rng, mut coins) = (Trials::new(1).seed(seed).rng(), vec![0; layout.unknowns()]);
        filling.fill(&mut coins, &mut rng);
        let mut open = Vec::from_iter(layout.places.iter().map(|place| place.site != Site::Wall));
        for (place, coin) in layout.chance_sites().zip(coins) {
            open[place] = coin & 1 == 1;
        }
        let mut starts = Vec::from_iter(layout.starts());
        let start = layout.drawn.then(|| starts[below(&mut rng, starts.len() as u64) as usize]);
        if let Some(own) = start {
            (open[own], starts) = (true, vec![own]);
        }

        let mut neighbours = vec![Vec::new(); open.len()];
        for (a, b) in layout.edges() {
            neighbours[a].push(b);
            neighbours[b].push(a);
        }
        let mut queue = VecDeque::from_iter(starts.into_iter().map(|place| (place, None)));
        let (mut came_from, mut reached) = (vec![None; open.len()], Vec::new());
        while let Some((place, from)) = queue.pop_front() {
            if open[place] && came_from[place].is_none() {
                came_from[place] = Some(from);
                reached.push(place);
                queue.extend(neighbours[place].iter().map(|&next| (next, Some(place))));
            }
        }
        let exit = reached.iter().copied().find(|&place| layout.places[place].exit);
        let mut way_out = Vec::from_iter(std::iter::successors(exit, |&place| came_from[place].flatten()));
        way_out.reverse();
        Walk { occupied: layout.chance_sites().filter(|&place| !open[place]).collect(), start, reached, way_out }
    }
}
