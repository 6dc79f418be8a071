//! Tells a slip of the hand from another word.

/// The known name that `name` is most likely a slip for.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let scored = known.into_iter().filter_map(|other| Some((typos(&name, &other.to_lowercase())?, other)));
    scored.min().map(|(_, other)| other)
}

/// How many typos turn one word into the other, if that is likelier than that they are two words.
fn typos(typed: &str, meant: &str) -> Option<usize> {
    let length = typed.chars().count();
    let most = if length < 8 { 1 } else { 2 };
    if length > 100 || meant.chars().count().abs_diff(length) > most {
        return None;
    }
    let same_letters = typed.chars().all(|c| meant.contains(c)) && meant.chars().all(|c| typed.contains(c));
    // Another letter in a short word, or at the start of any, makes another word: `map`, `xor`, `found`.
    let alike = same_letters || (length > 3 && typed.chars().next() == meant.chars().next());
    Some(strsim::osa_distance(typed, meant)).filter(|&typos| alike && typos <= most)
}
