//! Words and signs from other languages, with what to write here. A word's place decides what it was meant as: `mod`
//! is a remainder after a value, but in `d20 + mod` it is a bonus that was never defined.

/// Spellings between spaces, and the help for them.
pub struct Habits(&'static [(&'static str, &'static str)]);

impl Habits {
    pub fn help(&self, text: &str) -> Option<&'static str> {
        let has_text = |spellings: &str| spellings.split(' ').any(|spelling| spelling.eq_ignore_ascii_case(text));
        self.0.iter().find(|(spellings, _)| has_text(spellings)).map(|&(_, help)| help)
    }
}

/// Words before a bracket, each with the function that it can be swapped for.
pub const FUNCTIONS: Habits = Habits(&[
    ("average avg expected expectation E ev", "mean"),
    ("ln", "log"),
    ("geom", "Geometric"),
    ("hypergeom", "Hypergeometric"),
    ("nbinom negbinom negative_binomial", "NegativeBinomial"),
    ("unif", "Uniform"),
    ("std stdev stddev", "sd"),
    ("covariance", "cov"),
    ("correlation cor", "corr"),
    ("comb ncr binom", "binomial"),
    ("fact", "factorial"),
    ("prod", "product"),
    ("prob probability Pr", "P"),
    ("len length", "size"),
    ("total", "sum"),
    ("maximum", "max"),
    ("minimum", "min"),
    ("absolute", "abs"),
    ("clip", "clamp"),
    ("ceiling roundup", "ceil"),
]);

/// Signs and words after a value, each with the one that it can be swapped for.
pub const SIGNS: Habits = Habits(&[
    ("&& &", "and"),
    ("||", "or"),
    ("=>", ">="),
    ("=<", "<="),
    ("<>", "!="),
    ("is equals", "=="),
    ("elif elseif", "else if"),
    ("where when", "given"),
    ("plus", "+"),
    ("minus", "-"),
    ("mod", "%"),
    ("named", "as"),
]);

pub const IF: &str = "write `if C then A else B`";
pub const DEFINITION: &str = "name one roll with `let x = d6`, or a recipe with `def f(a) = a + d6`";
const ADVANTAGE: &str = "advantage is `2d20kh1`, and disadvantage `2d20kl1`";
const ALONE: &str = "write the expression alone: each one is answered and printed";
const BLOCK: &str = "names after an operator need brackets: `1 + (let a = d6; a + a)`";
const COMMENT: &str = "a comment starts with `#`";
const DICE: &str = "write the dice themselves: `d6`, `d{0..9}` or `chance(1/3)`";
const EXPLODE: &str = "`d6!` explodes into new dice, and `d6!!` adds to the same die";
const FOR: &str = "a `for` follows its query: `(n)d6 for n in 1..4`";
const KEEP: &str = "`4d6kh3` keeps the highest three, and `4d6dl1` drops the lowest one";
const REROLL: &str = "`2d6ro1` rerolls 1s once, and `2d6rr1` for as long as they come";
const SIDES: &str = "dice need sides, as in `d6` or `d(n)`";
const STATEMENT: &str = "it starts a statement of its own, outside all brackets";
const UNTIL: &str = "`until` belongs to a `let`: `let r = d6 until last(r) == 6; size(r)`";
const XOR: &str = "for exactly one of the two, write `(A) != (B)`";

/// Before a bracket.
pub const CALLS: Habits = Habits(&[
    ("quartile percentile", "`quantile(3d6, 0.9)` is the 90th percentile"),
    ("mode", "there is no such statistic: read it from the table of the roll"),
    ("map", "write a comprehension: `{x // 2 for x in 4d10}`"),
    ("switch case", "`match(d6, 1 -> 0, >= 5 -> 2, else -> 1)` takes the first arm that fits"),
    ("int trunc rounddown", "`floor` rounds down"),
    ("pow power", "a power is written `2 ^ 3`"),
    ("mod", "the remainder is `%`"),
    ("countif", "write the test without quotes: `count(5d6, > 4)`"),
    ("sumif filter", "`keep(5d6, > 4)` is the dice that pass a test, and stands for their total"),
    ("contains", "count the dice that pass a test, as in `count(5d6, 6) > 0`"),
    ("large small sorted middle", "`nth(4d6, 2)` is the second highest die; see also `sort`, `highest` and `lowest`"),
    ("best worst top bottom drop", KEEP),
    ("set unique", "`distinct` counts the different faces"),
    ("list", "a list is written `[1, 2, 3]`, and a handful `{1, 2, 3}`"),
    ("range", "a range is written `{1..6}`, with both ends in it"),
    ("roll die dice rand random randint randrange randbetween", DICE),
    (
        "normal norm gauss gaussian",
        "oddsmith has no normal law; a sum such as `Binomial(100, 1/2)` has nearly its shape, but other chances",
    ),
    (
        "exponential expon",
        "there is no exponential law: a wait at the rate r lasts beyond t with `chance(exp(-r * t))`, and `Poisson(r * t)` counts the events until t",
    ),
    ("log2 log10", "`log` is the natural logarithm: divide it by `log(2)` or `log(10)`"),
    ("choice choices", "`d{1, 2, 5}` picks one of its faces"),
    ("sample", "`draw(5, {1..13: 4})` deals five cards"),
    ("explode", EXPLODE),
    ("reroll", REROLL),
    ("adv advantage dis disadvantage", ADVANTAGE),
    ("output print", ALONE),
    ("and or", "it stands between its conditions: `A and B`, `A or B`"),
    ("xor", XOR),
]);

/// Where a value should start.
pub const VALUES: Habits = Habits(&[
    ("adv advantage disadvantage", ADVANTAGE),
    ("heads tails flip", "`coin` shows \"H\" or \"T\""),
    ("d", SIDES),
    ("e", "the number e is `exp(1)`, and its powers are `exp(x)`"),
    ("output print", ALONE),
    ("!", "a negation is `not`"),
    ("|", "write `abs(x)`"),
    ("@", "write the number in place of the character sheet's attribute, or choose the dialect of its home"),
    ("\\", COMMENT),
    ("for", FOR),
    ("let", BLOCK),
    ("def symbol", STATEMENT),
]);

/// After a value.
pub const OPERATORS: Habits = Habits(&[
    ("|", "write `or`, or `given` for a condition"),
    ("xor", XOR),
    ("!", "an explosion touches its dice, as in `d6!`; a factorial is `factorial(5)`"),
    ("?", IF),
    ("if", "write `if C then A else B`, or `given` for a condition"),
    ("@", "AnyDice's `2@3d6` is `nth(3d6, 2)`, and icepool's `3 @ d6` is `repeat(3, d6)`"),
    ("~", "the comparisons are `>=`, `<=` and `!=`"),
    ("=", "`==` compares; a definition starts with `let` or `def`"),
    ("vs least most", "compare with `>=` or `<=`"),
    ("x times", "`*` multiplies one roll, and `repeat(6, E)` makes six separate rolls of E"),
    ("div", "`/` divides exactly, and `//` rounds down"),
    ("..", "a range is several numbers: to try each in turn, write `n` here, and end the query with `for n in 1..6`"),
    ("d", "dice are written without spaces, as in `3d6` or `(n)d(s)`"),
    ("adv advantage dis disadvantage", ADVANTAGE),
    ("keep drop best worst highest lowest", KEEP),
    ("explode explodes exploding", EXPLODE),
    ("reroll rerolling", REROLL),
    ("until", UNTIL),
    ("given", "`given` ends a query, or the argument of a statistic such as `mean`"),
    ("for", "a `for` ends a whole query, or has brackets to itself: `{x + 1 for x in 3d6}`"),
    ("let", "a statement ends at `;` or at the end of its line"),
    ("def symbol", STATEMENT),
]);

/// Before something else than an operator, as the first word of another language's statement is.
pub const OPENINGS: Habits = Habits(&[
    ("output print return result roll", "write the expression alone, with no word before it"),
    ("const define function", DEFINITION),
    ("loop", FOR),
    ("while", UNTIL),
    ("import from", "there is nothing to import: dice and functions are built in"),
    ("random", DICE),
    ("lambda", "a recipe is `def f(x) = x + 1`, and a face test has no left side: `count(5d6, > 3)`"),
    ("set", "there are no settings: nothing is cut off at a depth"),
    ("d", SIDES),
]);
