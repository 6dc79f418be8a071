//! What a comprehension puts in place of each face.

use super::{Face, Members, count, gather};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Image {
    /// These dice for each die that shows the face.
    Each(Members),
    /// These dice for 0, 1, 2, ... dice that show it. The last stand for any more too.
    ByCount(Vec<Members>),
}

/// By rising face. Dice of other faces are left out.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mapping(pub Vec<(Face, Image)>);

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
    /// One die for each die.
    pub fn of_faces(pairs: impl IntoIterator<Item = (Face, Face)>) -> Mapping {
        Mapping(pairs.into_iter().map(|(face, image)| (face, Image::Each(vec![(image, 1)]))).collect())
    }

    pub fn image(&self, face: &Face) -> Option<&Image> {
        self.0.binary_search_by(|(other, _)| other.cmp(face)).ok().map(|place| &self.0[place].1)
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
        self.0.iter().all(|(face, _)| self.single(face).is_some())
    }

    /// How many dice it makes, if that never depends on the hand.
    pub fn fixed_size(&self) -> Option<u64> {
        let fixed = |image: &Image| match image {
            Image::ByCount(lists) if lists.iter().all(|it| count(it) == count(&lists[0])) => Some(count(&lists[0])),
            _ => None,
        };
        self.0.iter().map(|(_, image)| fixed(image)).sum()
    }

    /// No fewer than it makes of so many dice.
    pub fn most_dice(&self, dice: u64) -> u64 {
        let (mut each, mut by_count) = (0u64, 0u64);
        for (_, image) in &self.0 {
            let most = image.lists().iter().map(count).max();
            match image {
                Image::Each(_) => each = each.max(most.unwrap_or(0)),
                Image::ByCount(_) => by_count = by_count.saturating_add(most.unwrap_or(0)),
            }
        }
        each.saturating_mul(dice).saturating_add(by_count)
    }

    /// In rising order.
    pub fn faces(&self) -> Vec<Face> {
        let faces = self.0.iter().flat_map(|(_, image)| image.faces());
        gather(faces.map(|face| (face.clone(), 1))).into_iter().map(|member| member.0).collect()
    }

    pub fn applied(&self, members: &Members) -> Members {
        let dice = |face: &Face| members.binary_search_by(|it| it.0.cmp(face)).map_or(0, |place| members[place].1);
        gather(self.0.iter().flat_map(|(face, image)| image.of(dice(face))).map(|(face, count)| (face.clone(), count)))
    }

    /// This and then `next`, which maps each die by itself.
    pub fn then(&self, next: &Mapping) -> Mapping {
        let image = |image: &Image| match image {
            Image::Each(members) => Image::Each(next.applied(members)),
            Image::ByCount(lists) => Image::ByCount(lists.iter().map(|members| next.applied(members)).collect()),
        };
        Mapping(self.0.iter().map(|(face, own)| (face.clone(), image(own))).collect())
    }
}
