//! What a comprehension puts in place of each face.

use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::FxBuildHasher;

use super::{Face, Members, count, gather};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Image {
    /// These dice for each die that shows the face.
    Each(Members),
    /// These dice for 0, 1, 2, ... dice that show it. The last stand for any more too.
    ByCount(Vec<Members>),
}

/// It is hashed once, since it is a part of every fact about its hand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mapping {
    hash: u64,
    images: Vec<(Face, Image)>,
    faces: Vec<Face>,
}

impl Hash for Mapping {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.hash.hash(state);
    }
}

impl Image {
    /// What stands for so many dice.
    pub fn of(&self, dice: u64) -> impl Iterator<Item = (&Face, u64)> {
        let (members, times) = match self {
            Image::Each(members) => (members, dice),
            Image::ByCount(lists) => (&lists[usize::try_from(dice).unwrap_or(usize::MAX).min(lists.len() - 1)], 1),
        };
        members.iter().map(move |(face, copies)| (face, copies.saturating_mul(times)))
    }

    pub fn lists(&self) -> &[Members] {
        match self {
            Image::Each(members) => std::slice::from_ref(members),
            Image::ByCount(lists) => lists,
        }
    }

    pub fn faces(&self) -> impl Iterator<Item = &Face> {
        self.lists().iter().flatten().map(|member| &member.0)
    }
}

impl Mapping {
    /// By rising face. Dice of other faces are left out.
    pub fn new(images: Vec<(Face, Image)>) -> Mapping {
        let made = gather(images.iter().flat_map(|(_, image)| image.faces()).map(|face| (face.clone(), 1)));
        Mapping { hash: FxBuildHasher.hash_one(&images), faces: made.into_iter().map(|it| it.0).collect(), images }
    }

    pub fn images(&self) -> &[(Face, Image)] {
        &self.images
    }

    /// One die for each die.
    pub fn of_faces(pairs: impl IntoIterator<Item = (Face, Face)>) -> Mapping {
        Mapping::new(pairs.into_iter().map(|(face, image)| (face, Image::Each(vec![(image, 1)]))).collect())
    }

    pub fn image(&self, face: &Face) -> Option<&Image> {
        self.images.binary_search_by(|(other, _)| other.cmp(face)).ok().map(|place| &self.images[place].1)
    }

    /// The one die that stands for each die of this face, if that is how it is mapped.
    pub fn single(&self, face: &Face) -> Option<&Face> {
        if let Image::Each(members) = self.image(face)?
            && let [(image, 1)] = &members[..]
        {
            return Some(image);
        }
        None
    }

    pub fn is_one_for_one(&self) -> bool {
        self.images.iter().all(|(_, image)| matches!(image, Image::Each(dice) if matches!(dice[..], [(_, 1)])))
    }

    /// How many dice it makes, if that never depends on the hand.
    pub fn fixed_size(&self) -> Option<u64> {
        let fixed = |image: &Image| match image {
            Image::ByCount(lists) if lists.iter().all(|it| count(it) == count(&lists[0])) => Some(count(&lists[0])),
            _ => None,
        };
        self.images.iter().map(|(_, image)| fixed(image)).sum()
    }

    /// No fewer than it makes of so many dice.
    pub fn most_dice(&self, dice: u64) -> u64 {
        let (mut each, mut by_count) = (0u64, 0u64);
        for (_, image) in &self.images {
            let most = image.lists().iter().map(count).max();
            match image {
                Image::Each(_) => each = each.max(most.unwrap_or(0)),
                Image::ByCount(_) => by_count = by_count.saturating_add(most.unwrap_or(0)),
            }
        }
        each.saturating_mul(dice).saturating_add(by_count)
    }

    /// All that it makes, in rising order.
    pub fn faces(&self) -> &[Face] {
        &self.faces
    }

    pub fn applied(&self, members: &Members) -> Members {
        let dice = |face: &Face| members.binary_search_by(|it| it.0.cmp(face)).map_or(0, |place| members[place].1);
        gather(
            self.images
                .iter()
                .flat_map(|(face, image)| image.of(dice(face)))
                .map(|(face, count)| (face.clone(), count)),
        )
    }

    /// This and then `next`, which maps each die by itself.
    pub fn then(&self, next: &Mapping) -> Mapping {
        let image = |image: &Image| match image {
            Image::Each(members) => Image::Each(next.applied(members)),
            Image::ByCount(lists) => Image::ByCount(lists.iter().map(|members| next.applied(members)).collect()),
        };
        Mapping::new(self.images.iter().map(|(face, own)| (face.clone(), image(own))).collect())
    }
}
