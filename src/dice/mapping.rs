//! What a comprehension puts in place of each face.

use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::FxBuildHasher;

use super::{Face, Members, count, gather};
use crate::exact::Map;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Image {
    /// These dice for each die that shows the face.
    Each(Members),
    /// One of the `lists` for 0, 1, 2, ... dice that show any face of the `class`, as a suit's cards are counted together.
    /// The last stands for any more too.
    ByCount { class: Face, lists: Vec<Members> },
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
            Image::ByCount { lists, .. } => {
                (&lists[usize::try_from(dice).unwrap_or(usize::MAX).min(lists.len() - 1)], 1)
            }
        };
        members.iter().map(move |(face, copies)| (face, copies.saturating_mul(times)))
    }

    pub fn lists(&self) -> &[Members] {
        match self {
            Image::Each(members) => std::slice::from_ref(members),
            Image::ByCount { lists, .. } => lists,
        }
    }

    pub fn class(&self) -> Option<&Face> {
        if let Image::ByCount { class, .. } = self { Some(class) } else { None }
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

    /// The one image of each class.
    fn classes(&self) -> Map<&Face, &Image> {
        self.images.iter().filter_map(|(_, image)| Some((image.class()?, image))).collect()
    }

    /// How many dice it makes, if that never depends on the hand.
    pub fn fixed_size(&self) -> Option<u64> {
        let fixed = |image: &Image| {
            let size = count(&image.lists()[0]);
            image.lists().iter().all(|list| count(list) == size).then_some(size)
        };
        let is_counted = self.images.iter().all(|(_, image)| image.class().is_some());
        is_counted.then(|| self.classes().into_values().map(fixed).sum())?
    }

    /// No fewer than it makes of so many dice.
    pub fn most_dice(&self, dice: u64) -> u64 {
        let most = |image: &Image| image.lists().iter().map(count).max().unwrap_or(0);
        let each = self.images.iter().filter(|it| it.1.class().is_none()).map(|it| most(&it.1)).max().unwrap_or(0);
        self.classes().into_values().map(most).fold(each.saturating_mul(dice), u64::saturating_add)
    }

    /// All that it makes, in rising order.
    pub fn faces(&self) -> &[Face] {
        &self.faces
    }

    pub fn applied(&self, members: &Members) -> Members {
        let mut classes = Map::from_iter(self.classes().into_iter().map(|(class, image)| (class, (image, 0))));
        let mut made = Vec::new();
        for (face, dice) in members {
            match self.image(face) {
                Some(Image::ByCount { class, .. }) => classes[class].1 += dice,
                Some(image) => made.extend(image.of(*dice)),
                None => {}
            }
        }
        made.extend(classes.into_values().flat_map(|(image, dice)| image.of(dice)));
        gather(made.into_iter().map(|(face, count)| (face.clone(), count)))
    }

    /// With other dice for each list of them that it makes.
    pub fn changed(&self, change: impl Fn(&Members) -> Option<Members>) -> Option<Mapping> {
        let image = |(face, image): &(Face, Image)| {
            let mut lists = image.lists().iter().map(&change).collect::<Option<Vec<_>>>()?;
            match image.class().cloned() {
                Some(class) => Some((face.clone(), Image::ByCount { class, lists })),
                None => Some((face.clone(), Image::Each(lists.remove(0)))),
            }
        };
        self.images.iter().map(image).collect::<Option<_>>().map(Mapping::new)
    }

    /// This and then `next`, if one map can do both.
    pub fn then(&self, next: &Mapping) -> Option<Mapping> {
        let classes = next.classes().len();
        if classes == 0 {
            return self.changed(|dice| Some(next.applied(dice)));
        }
        let mut images = Vec::new();
        for (face, _) in self.images.iter().filter(|it| it.1 != Image::Each(Vec::new())) {
            images.extend(next.image(self.single(face)?).map(|image| (face.clone(), image.clone())));
        }
        // A class that no face falls in still makes its dice.
        Some(Mapping::new(images)).filter(|both| both.classes().len() == classes)
    }
}
