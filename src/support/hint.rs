//! Hints: a change to the user's own text, or a setting such as "raise the memory limit". Each interface words a
//! setting with its own flags or buttons.

use std::fmt;
use std::ops::Range;

/// A setting that may get past a refusal. A terminal has a flag for it, a page a button, and the library a method.
///
/// ```
/// use oddsmith::{Context, Program, Remedy};
/// let error = Program::parse("mean(2 ^ d6!)")?.answer(&Context::new()).unwrap_err();
/// assert_eq!(error.remedy(), Some(&Remedy::Simulate));
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remedy {
    /// Estimate the answer by trials.
    Simulate,
    /// Allow more memory.
    MaxMemory,
    /// Give the symbols values.
    Values,
    /// Give this symbol a value.
    ValueFor(String),
    /// Choose another dialect: the one with this name, if there is one to suggest.
    Dialect(Option<&'static str>),
    /// Allow more time.
    TimeLimit,
    /// Wait for an exact answer that is forecast to take long.
    Wait,
    /// Take proven bounds from rounded arithmetic.
    Approximate,
    /// Occupy each desk independently.
    Independent,
    /// Choose which chance stands beside each outcome.
    View,
    /// Ask for generating polynomials, or not.
    Polynomial,
    /// Ask for a plot, or not.
    Plot,
    /// Show every row of a table.
    AllRows,
    /// Show every fraction in a table.
    AllFractions,
    /// Fit a formula to exact values, with no proof.
    Guess,
    /// Give the blank with this name in a macro a value.
    Fill(String),
    /// Name the columns of a link's two ends.
    Ends,
    /// Name the column with the chance that a link works.
    Works,
    /// Name the one with the chance that it fails.
    Fails,
    /// Take no links' chances from the file.
    NoChances,
    /// Name the attribute with the chance that a node works.
    NodeWorks,
    /// Take no nodes' chances from the file.
    NoNodeChances,
    /// Take what a network's file seems to list twice as one.
    MergeRepeats,
    /// Take it as two.
    KeepRepeats,
}

impl Remedy {
    /// The sentence, with this remedy's control in place of its last `{}`.
    pub(crate) fn advise(self, sentence: &str) -> Advice {
        Advice::naming(sentence, &[self])
    }
}

/// The library's own control.
impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Remedy::Simulate => f.write_str("`simulate`"),
            Remedy::MaxMemory => f.write_str("`Context::max_memory`"),
            Remedy::Values => f.write_str("`Program::at`"),
            Remedy::ValueFor(symbol) => write!(f, "`program.at({symbol:?}, value)`"),
            Remedy::Fill(_) => f.write_str("`Program::parse_with`"),
            Remedy::Dialect(None) => f.write_str("`Dialect`"),
            Remedy::Dialect(Some(name)) => write!(f, "the dialect {name}"),
            Remedy::TimeLimit => f.write_str("`Wishes::time_limit`"),
            Remedy::Wait => f.write_str("`Wishes::wait`"),
            Remedy::Approximate => f.write_str("`Wishes::approximate`"),
            Remedy::Guess => f.write_str("`Program::guess`"),
            Remedy::Independent => f.write_str("`Occupancy::Independent`"),
            Remedy::View => f.write_str("`Wishes::view`"),
            Remedy::Polynomial => f.write_str("`Wishes::polynomial`"),
            Remedy::Plot => f.write_str("`Report::plot`"),
            Remedy::AllRows => f.write_str("`Options::all`"),
            Remedy::AllFractions => f.write_str("`Options::exact`"),
            Remedy::Ends => f.write_str("`NetworkReader::ends`"),
            Remedy::Works => f.write_str("`NetworkReader::works`"),
            Remedy::Fails => f.write_str("`NetworkReader::fails`"),
            Remedy::NoChances => f.write_str("`none` as `NetworkReader::works`"),
            Remedy::NodeWorks => f.write_str("`NetworkReader::node_works`"),
            Remedy::NoNodeChances => f.write_str("`none` as `NetworkReader::node_works`"),
            Remedy::MergeRepeats => f.write_str("`Repeats::Merge`"),
            Remedy::KeepRepeats => f.write_str("`Repeats::Keep`"),
        }
    }
}

/// What to try, in a sentence that may name some of an interface's controls.
///
/// ```
/// use oddsmith::{Context, Program};
/// let error = Program::parse("mean(2 ^ d6!)")?.answer(&Context::new()).unwrap_err();
/// let advice = error.advice().unwrap();
/// assert!(advice.text().ends_with("estimate it with `simulate`"));
/// assert!(advice.worded(&|_| "the Simulate button".into()).ends_with("estimate it with the Simulate button"));
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Advice {
    text: String,
    /// Each with the bytes of the text that name its control.
    remedies: Vec<(Remedy, Range<usize>)>,
    replacements: Vec<Replacement>,
}

impl Advice {
    /// The sentence, with these remedies' controls in place of its last `{}`s. Users' text may stand before them.
    pub(crate) fn naming(sentence: &str, remedies: &[Remedy]) -> Advice {
        let mut pieces: Vec<&str> = sentence.rsplitn(remedies.len() + 1, "{}").collect();
        let mut piece = || pieces.pop().expect("the sentence has a place for each control");
        let mut advice = Advice::from(piece());
        for remedy in remedies {
            let start = advice.text.len();
            advice.text += &remedy.to_string();
            advice.remedies.push((remedy.clone(), start..advice.text.len()));
            advice.text += piece();
        }
        advice
    }

    /// A sentence that shows these replacements.
    pub(crate) fn offering(sentence: impl Into<Advice>, replacements: impl IntoIterator<Item = Replacement>) -> Advice {
        Advice { replacements: replacements.into_iter().collect(), ..sentence.into() }
    }

    /// A corrected text for each thing that may have been meant, in the order of the sentence.
    pub fn replacements(&self) -> &[Replacement] {
        &self.replacements
    }

    /// The sentence in the library's terms.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The first setting that it names.
    pub fn remedy(&self) -> Option<&Remedy> {
        self.remedies.first().map(|(remedy, _)| remedy)
    }

    /// The sentence in an interface's terms. `control` names what the interface has for a remedy. If that is empty, the
    /// clause that names it is left out.
    pub fn worded(&self, control: &dyn Fn(&Remedy) -> String) -> String {
        const LACKING: &str = "\u{fffc}";
        let (mut text, mut lacks_any) = (self.text.clone(), false);
        for (remedy, place) in self.remedies.iter().rev() {
            let control = control(remedy);
            lacks_any |= control.is_empty();
            text.replace_range(place.clone(), if control.is_empty() { LACKING } else { &control });
        }
        if !lacks_any {
            return text;
        }
        let clauses = text.split("; ").flat_map(|it| it.split(", or ")).flat_map(|it| it.split(", and "));
        Vec::from_iter(clauses.filter(|clause| !clause.contains(LACKING))).join("; ")
    }
}

impl From<String> for Advice {
    fn from(text: String) -> Advice {
        Advice { text, remedies: Vec::new(), replacements: Vec::new() }
    }
}

impl From<&str> for Advice {
    fn from(text: &str) -> Advice {
        text.to_string().into()
    }
}

/// A change to the text that was parsed. It shows as its new text, in backquotes.
///
/// ```
/// let source = "hihgest(3d6) >= 5";
/// let error = oddsmith::Program::parse(source).unwrap_err();
/// let replacement = &error.advice().unwrap().replacements()[0];
/// assert_eq!(replacement.apply(source), "highest(3d6) >= 5");
/// assert_eq!(replacement.to_string(), "`highest`");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    /// Bytes with their new text. They do not overlap.
    edits: Vec<(Range<usize>, String)>,
    /// What stands for a long text in a sentence.
    summary: Option<&'static str>,
}

impl Replacement {
    pub(crate) fn new(place: impl Into<Range<usize>>, text: impl Into<String>) -> Replacement {
        Replacement { edits: vec![(place.into(), text.into())], summary: None }
    }

    pub(crate) fn shown_as(self, summary: &'static str) -> Replacement {
        Replacement { summary: Some(summary), ..self }
    }

    /// With one more change, elsewhere in the text.
    pub(crate) fn and(mut self, place: impl Into<Range<usize>>, text: impl Into<String>) -> Replacement {
        self.edits.push((place.into(), text.into()));
        self
    }

    /// The advice "`lead` this".
    pub(crate) fn advise(self, lead: &str) -> Advice {
        Advice::offering(format!("{lead} {self}"), [self])
    }

    pub(crate) fn into_question(self) -> Advice {
        Advice::offering(format!("did you mean {self}?"), [self])
    }

    /// The corrected text. `source` is the text that was parsed.
    pub fn apply(&self, source: &str) -> String {
        let mut edits = Vec::from_iter(&self.edits);
        edits.sort_by_key(|(place, _)| place.start);
        let (mut corrected, mut copied) = (String::new(), 0);
        for (place, text) in edits {
            corrected += source.get(copied..place.start).unwrap_or_default();
            corrected += text;
            copied = place.end;
        }
        corrected + source.get(copied..).unwrap_or_default()
    }
}

impl fmt::Display for Replacement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LONGEST: usize = 120;
        let mut text = Vec::from_iter(self.summary.unwrap_or(&self.edits[0].1).split_whitespace()).join(" ");
        if text.len() > LONGEST {
            let middle = text.floor_char_boundary(LONGEST / 2)..text.floor_char_boundary(text.len() - LONGEST / 3);
            text.replace_range(middle, " ... ");
        }
        write!(f, "`{text}`")
    }
}
