//! What a column's heading says that it is. A heading with any word that is not known here says nothing, since
//! `packet loss probability` and `availability target` are not the chance that a link works.

/// What people call the two ends of a link. The later pairs are also the names of nodes, so they need a noun, or
/// further headings beside them.
const ENDS: [(&str, &str); 19] = [
    ("from", "to"),
    ("source", "target"),
    ("source", "destination"),
    ("source", "dest"),
    ("source", "sink"),
    ("src", "dst"),
    ("src", "dest"),
    ("src", "tgt"),
    ("origin", "destination"),
    ("origin", "dest"),
    ("start", "end"),
    ("tail", "head"),
    ("von", "nach"),
    ("a", "b"),
    ("a", "z"),
    ("u", "v"),
    ("i", "j"),
    ("1", "2"),
    ("f", "t"),
];
/// What is at an end.
const NOUNS: [&str; 20] = [
    "node",
    "vertex",
    "bus",
    "site",
    "city",
    "station",
    "router",
    "switch",
    "host",
    "device",
    "location",
    "end",
    "point",
    "side",
    "junction",
    "knoten",
    "id",
    "name",
    "pop",
    "substation",
];
/// Other words that head a column of nodes, though no rule says which end they are.
const LIKE_ENDS: [&str; 16] = [
    "near",
    "far",
    "left",
    "right",
    "local",
    "remote",
    "parent",
    "child",
    "first",
    "second",
    "peer",
    "neighbour",
    "neighbor",
    "col",
    "column",
    "link",
];
const ROW_NUMBERS: [&str; 10] = ["", "id", "index", "no", "nr", "row", "key", "linkid", "edgeid", "unnamed0"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Works,
    Fails,
    /// The mean time between failures.
    TimeUp,
    /// The mean time to repair.
    TimeDown,
}

#[derive(Clone, Copy, PartialEq)]
enum Word {
    /// Enough to say what a column is.
    Says(Meaning),
    /// Enough only beside a word for a chance or a percentage.
    Hints(Meaning),
    Chance,
    Percent,
    /// So many seconds.
    Unit(u32),
    Filler,
}

const WORDS: [(Word, &str); 17] = {
    use {Meaning::*, Word::*};
    [
        (Says(Works), "reliability availability avail uptime works verfügbarkeit zuverlässigkeit"),
        (Says(Works), "disponibilité fiabilité disponibilidad fiabilidad"),
        (Hints(Works), "up work working success survival operational available"),
        (Says(Fails), "unreliability unavailability unavail failure fail fails"),
        (Hints(Fails), "down downtime outage failing failed unavailable ausfall"),
        (Says(TimeUp), "mtbf mttf meantimebetweenfailures meantimetofailure"),
        (Says(TimeDown), "mttr meantimetorepair"),
        (Chance, "p pr prob probability chance wahrscheinlichkeit"),
        (Percent, "pct percent percentage"),
        (Unit(1), "sec seconds"),
        (Unit(60), "min mins minutes"),
        (Unit(3600), "h hr hrs hour hours"),
        (Unit(86_400), "d day days"),
        (Unit(604_800), "week weeks"),
        (Unit(2_628_000), "month months"),
        (Unit(31_536_000), "y yr yrs year years"),
        (Filler, "link edge line node of the that it is being in"),
    ]
};

/// In lower case, and with only its letters and digits.
pub fn bare(heading: &str) -> String {
    heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The known words that a bare heading is made of, if it is made of nothing else.
fn words(bare: &str) -> Option<Vec<Word>> {
    const LONGEST: usize = 60;
    if bare.is_empty() || bare.len() > LONGEST {
        return bare.is_empty().then(Vec::new);
    }
    let known = WORDS.iter().flat_map(|(word, spellings)| spellings.split(' ').map(move |spelling| (*word, spelling)));
    let (word, spelling) = known.filter(|(_, spelling)| bare.starts_with(spelling)).max_by_key(|(_, it)| it.len())?;
    Some([vec![word], words(&bare[spelling.len()..])?].concat())
}

pub fn meaning(heading: &str) -> Option<Meaning> {
    let (bare, mut meanings) = (bare(heading), Vec::new());
    let words = words(&bare)?;
    let chances = words.iter().filter(|&&word| word == Word::Chance).count();
    for word in &words {
        match *word {
            Word::Says(meaning) => meanings.push(meaning),
            Word::Hints(meaning) if chances > 0 || is_percent(heading) => meanings.push(meaning),
            Word::Hints(_) => return None,
            _ => {}
        }
    }
    let meaning = match meanings[..] {
        // With another word, `p` is as likely to be a power or a part of `pin`.
        [] if chances == 1
            && (heading.trim().eq_ignore_ascii_case("p") || bare.contains("prob") || bare.contains("chance")) =>
        {
            Meaning::Works
        }
        [only] => only,
        _ => return None,
    };
    (matches!(meaning, Meaning::TimeUp | Meaning::TimeDown) || seconds(heading).is_none()).then_some(meaning)
}

pub fn is_percent(heading: &str) -> bool {
    heading.contains('%') || ["pct", "percent"].iter().any(|word| bare(heading).contains(word))
}

/// What its values are out of.
pub fn parts_of_one(heading: &str) -> u32 {
    if heading.to_lowercase().split(|c: char| !c.is_alphabetic()).any(|word| word == "ppm") {
        1_000_000
    } else if is_percent(heading) {
        100
    } else {
        1
    }
}

/// The length of the unit of time that it names.
pub fn seconds(heading: &str) -> Option<u32> {
    words(&bare(heading))?
        .into_iter()
        .find_map(|word| if let Word::Unit(seconds) = word { Some(seconds) } else { None })
}

pub fn numbers_rows(heading: &str) -> bool {
    ROW_NUMBERS.contains(&bare(heading).as_str())
}

fn is_nouns(text: &str) -> bool {
    text.is_empty() || (text.len() < 30 && NOUNS.iter().any(|noun| text.strip_prefix(noun).is_some_and(is_nouns)))
}

/// The pairs of columns that are headed as a link's ends, such as `from_bus` and `to_bus`.
pub fn ends(headings: &[String]) -> Vec<[usize; 2]> {
    const MOST_COLUMNS: usize = 200;
    let all = Vec::from_iter(headings.iter().take(MOST_COLUMNS).map(|heading| bare(heading)));
    let has_more = headings.iter().filter(|heading| !heading.is_empty()).count() > 2;
    let (mut worded, mut lettered) = (Vec::new(), Vec::new());
    for (first, heading) in all.iter().enumerate() {
        for (one, other) in ENDS {
            for (place, _) in heading.match_indices(one) {
                let (before, after) = (&heading[..place], &heading[place + one.len()..]);
                let second = all.iter().position(|it| *it == format!("{before}{other}{after}"));
                let Some(second) = second.filter(|_| is_nouns(before) && is_nouns(after)) else { continue };
                if heading.len() > 1 {
                    worded.push([first, second]);
                } else if has_more && one != "1" {
                    lettered.push([first, second]);
                }
            }
        }
    }
    if worded.is_empty() { lettered } else { worded }
}

/// Whether two names read more like the headings of a link's ends than like nodes.
pub fn look_like_ends(names: [&str; 2]) -> bool {
    let [first, second] = names.map(bare);
    let is_word = |name: &String| {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        LIKE_ENDS.iter().chain(&NOUNS).any(|word| stem == *word)
    };
    [("u", "v"), ("i", "j"), ("x", "y"), ("v1", "v2"), ("n1", "n2")].contains(&(&first, &second))
        || (is_word(&first) && is_word(&second))
}
