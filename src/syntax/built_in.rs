//! All that is built in, one row each. The parser, the checker, lowering, help and completion read the functions' rows.

use super::tree::{End, Function, Goal, Listing, Numeric, Reading, Statistic};

/// A function, keyword or modifier of the language, as help and completion show it.
///
/// ```
/// use oddsmith::{BuiltIn, Program};
/// let nth = BuiltIn::named("nth").unwrap();
/// assert_eq!((nth.name(), nth.signature()), ("nth", "nth(h, i)"));
/// assert!(nth.description().contains("highest") && Program::parse(nth.example()).is_ok());
/// assert!(BuiltIn::all().iter().any(|built_in| built_in.name() == "mean"));
/// assert_eq!(BuiltIn::named("else").unwrap().name(), "if");
/// ```
#[derive(Debug)]
pub struct BuiltIn {
    signature: &'static str,
    pub(super) form: Form,
    /// Each list of arguments that it accepts.
    pub(super) takes: &'static [&'static [Takes]],
    pub(super) gives: Gives,
    example: &'static str,
    description: &'static str,
}

/// What a call becomes in the tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Function(Function),
    Statistic(Statistic),
    /// Just the dice that pass the test.
    Keep,
    Choose,
    Coin,
    Match,
    Position,
    After,
    Stationary,
    Search(Goal),
    Short(Shorthand),
    /// Its definition in `prelude.odds`.
    Prelude,
    /// No call, but a keyword, a modifier or a sign, with each word that help knows it by.
    Notation(&'static [&'static str]),
}

/// A function that is short for others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shorthand {
    Any,
    All,
    Median,
    Deviation,
    Covariance,
    Correlation,
}

/// What an argument must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    /// One value, for which a handful gives its total.
    Total,
    /// A total that says how many dice the result has.
    Count,
    /// A yes or no.
    Truth,
    /// Dice to be read one by one.
    Handful,
    /// A handful, for which a computed number may stand too.
    Members,
    /// Any value, with its dice apart.
    Anything,
    /// The rolls of an `until`, in their order.
    Rolls,
    /// A face test. The function sees only the dice of the argument before it that pass.
    Test,
    /// Any number of further arguments like the one before.
    More,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Gives {
    Number,
    YesOrNo,
    /// A handful, of [`Takes::Count`] dice if there is such an argument.
    Dice,
    /// One roll of an `until` as it fell, or with a [`Takes::Count`] a handful of so many.
    Roll,
    /// Any one value.
    Face,
    Row,
    Table,
    /// It is an error.
    Nothing,
}

#[rustfmt::skip]
const TABLE: &[BuiltIn] = {
    use {Form::Function as F, Form::Short, Function::*, Gives::*, Shorthand::*, Takes::*};
    const fn row(signature: &'static str, form: Form, takes: &'static [&'static [Takes]], gives: Gives,
        example: &'static str, description: &'static str) -> BuiltIn {
        BuiltIn { signature, form, takes, gives, example, description }
    }
    const fn notation(words: &'static [&'static str], signature: &'static str, example: &'static str,
        description: &'static str) -> BuiltIn {
        row(signature, Form::Notation(words), &[], Number, example, description)
    }
    &[
        row("min(h), min(a, b, ...)", F(Min), &[&[Handful], &[Total, Total, More]], Number,
            "min(d6, d8)",
            "The lowest die of one handful, or the least of several totals. After dice, `min3` raises each to 3."),
        row("max(h), max(a, b, ...)", F(Max), &[&[Handful], &[Total, Total, More]], Number,
            "max(d6, d8)",
            "The highest die of one handful, or the greatest of several totals. After dice, `max3` lowers each to 3."),
        row("abs(x)", F(Abs), &[&[Total]], Number, "abs(d6 - d6)", "The number without its sign."),
        row("floor(x)", F(Floor), &[&[Total]], Number, "floor(d6 / 2)", "The number rounded down."),
        row("ceil(x)", F(Ceil), &[&[Total]], Number, "ceil(d6 / 2)", "The number rounded up."),
        row("round(x)", F(Round), &[&[Total]], Number, "round(d6 / 2)", "The nearest whole number, halves up."),
        row("clamp(x, low, high)", Form::Prelude, &[&[Total, Total, Total]], Number,
            "clamp(d20 - 5, 1, 10)", "The number, raised to at least low and lowered to at most high."),
        row("sqrt(x)", F(Sqrt), &[&[Total]], Number,
            "sqrt(mean(d6))", "The square root: a fraction if it is one, and otherwise between proven bounds."),
        row("exp(x)", F(Exp), &[&[Total]], Number, "chance(exp(-1/10))", "The power of e, between proven bounds."),
        row("log(x)", F(Log), &[&[Total]], Number, "mean(log(d6))", "The natural logarithm, between proven bounds."),
        row("factorial(n)", F(Factorial), &[&[Total]], Number, "factorial(5)", "The product 1 * 2 * ... * n."),
        row("binomial(n, k)", F(Binomial), &[&[Total, Total]], Number,
            "binomial(52, 5)", "The number of ways to choose k of n things."),
        row("harmonic(n), harmonic(n, k)", F(Harmonic), &[&[Total], &[Total, Total]], Number,
            "6 * harmonic(6)", "The sum 1 + 1/2 + ... + 1/n, or that of their k-th powers."),
        row("gcd(h), gcd(a, b, ...)", F(Numeric(self::Numeric::Gcd)), &[&[Handful], &[Total, Total, More]], Number,
            "gcd(d12, d12) == 1", "The greatest common divisor of one handful's dice, or of several totals."),
        row("lcm(h), lcm(a, b, ...)", F(Numeric(self::Numeric::Lcm)), &[&[Handful], &[Total, Total, More]], Number,
            "lcm(3d6)", "The least common multiple of one handful's dice, or of several totals."),
        row("is_prime(x)", F(Numeric(self::Numeric::IsPrime)), &[&[Total]], YesOrNo,
            "is_prime(2d6)", "Whether the number is a prime."),
        row("odd(x)", F(Odd), &[&[Total]], YesOrNo, "odd(d6)", "Whether the number is odd. Alone, it is a face test."),
        row("even(x)", F(Even), &[&[Total]], YesOrNo,
            "even(d6)", "Whether the number is even. Alone, it is a face test."),
        row("chance(p)", F(Chance), &[&[Total]], YesOrNo, "chance(1/3)", "Yes with chance p."),
        row("coin", Form::Coin, &[&[]], Dice, "coin == \"H\"", "A fair coin, which shows \"H\" or \"T\"."),
        row("Bernoulli(p)", Form::Prelude, &[&[Total]], Number, "Bernoulli(1/3)", "1 with chance p, and otherwise 0."),
        row("Binomial(n, p)", Form::Prelude, &[&[Total, Total]], Number,
            "Binomial(10, 0.3) >= 2", "The number of successes in n trials, each with chance p."),
        row("Geometric(p)", Form::Prelude, &[&[Total]], Number,
            "mean(Geometric(1/4))", "The number of trials up to the first success, which is counted too."),
        row("NegativeBinomial(k, p)", Form::Prelude, &[&[Total, Total]], Number,
            "mean(NegativeBinomial(3, 1/4))", "The number of trials up to the k-th success, with the successes counted too."),
        row("Hypergeometric(N, K, n)", Form::Prelude, &[&[Total, Total, Total]], Number,
            "Hypergeometric(60, 24, 7) >= 2", "The marked ones among n that are drawn from N, of which K are marked."),
        row("Poisson(m)", F(Poisson), &[&[Total]], Number,
            "Poisson(3) <= 2", "The number of rare events, where m are expected. Its chances have proven bounds."),
        row("Uniform(a, b)", F(Uniform), &[&[Total, Total]], Number,
            "abs(Uniform(0, 60) - Uniform(0, 60)) <= 15", "Any real number between a and b."),
        row("choose(weight -> E, ...)", Form::Choose, &[&[Anything, More]], Dice,
            "choose(2 -> d6, 1 -> d8)", "Picks one branch by weight, and rolls only that."),
        row("match(x, test -> A, ..., else -> B)", Form::Match, &[&[Anything, More]], Dice,
            "match(2d6, <= 6 -> \"miss\", in 7..9 -> \"partial\", else -> \"hit\")",
            "Rolls x once, and gives the first arm whose face test it passes."),
        row("pool(a, b, ...)", F(Pool), &[&[Anything, More]], Dice, "pool(2d6, 3d8)", "One handful of all their dice."),
        row("repeat(n, E)", F(Repeat), &[&[Count, Total]], Dice,
            "repeat(6, 4d6kh3)", "A handful of n separate totals of E."),
        row("draw(n, deck)", F(Draw), &[&[Count, Handful]], Dice,
            "draw(5, {1..13: 4})", "n cards, without putting any back. Each draw starts from the full deck."),
        row("deal(deck)", F(Deal), &[&[Handful]], Face,
            "let r = deal({1..13: 4}) until last(r) == 1; mean(size(r))",
            "As the roll of an `until`, turns cards one at a time, without putting any back."),
        row("subsets(h), subsets(h, n)", F(Subsets { every_way: false }), &[&[Handful], &[Handful, Total]], Dice,
            "let h = 4d6; any(sum(k) == 7 for k in subsets(h, 2))",
            "In a comprehension, each different handful that can be taken from h, or each of n dice."),
        row("combinations(h), combinations(h, n)", F(Subsets { every_way: true }), &[&[Handful], &[Handful, Total]], Dice,
            "sum(sum(k) == 15 for k in combinations({5, 5, 10}))",
            "As `subsets`, but with a handful for every way to take it, as scoring in cribbage needs."),
        row("sum(h)", F(Sum), &[&[Anything]], Number, "sum(3d6)", "The total of the dice."),
        row("product(h)", F(Product), &[&[Handful]], Number, "product(3d6)", "The product of the dice."),
        row("any(h)", Short(Any), &[&[Handful]], YesOrNo,
            "any(x == 6 for x in 4d6)", "Whether some member is yes, or other than 0."),
        row("all(h)", Short(All), &[&[Handful]], YesOrNo,
            "all(x > 1 for x in 4d6)", "Whether every member is yes, or other than 0."),
        row("size(h)", F(Size), &[&[Handful]], Number, "size(3d6!)", "The number of dice."),
        row("highest(h), highest(h, k)", F(Highest), &[&[Handful], &[Handful, Count]], Dice,
            "highest(4d6, 3)", "A handful of the k highest dice. Without k, one."),
        row("lowest(h), lowest(h, k)", F(Lowest), &[&[Handful], &[Handful, Count]], Dice,
            "lowest(4d6, 3)", "A handful of the k lowest dice. Without k, one."),
        row("nth(h, i)", F(Nth), &[&[Handful, Total]], Number,
            "nth(4d6, 2)", "The i-th highest die, or 0 if there are fewer."),
        row("count(h, test)", F(Size), &[&[Handful, Test]], Number,
            "count(5d6, >= 5)", "The number of dice that pass a face test, such as 6, {1, 2}, >= 5 or odd."),
        row("keep(h, test)", Form::Keep, &[&[Handful, Test]], Dice,
            "keep(5d6, >= 5)", "A handful of the dice that pass a face test, such as 6, {1, 2}, >= 5 or odd."),
        row("distinct(h), distinct(h, test)", F(Read(Reading::Distinct)), &[&[Handful], &[Handful, Test]], Number,
            "distinct(5d6)", "The number of different faces, or of those that pass a face test."),
        row("largest_set(h)", F(Read(Reading::LargestSet)), &[&[Handful]], Number,
            "largest_set(5d6)", "The most dice that show one face."),
        row("sets(h)", F(Read(Reading::Sets)), &[&[Handful]], Number,
            "sets(5d6)", "How many faces come up twice or more."),
        row("longest_straight(h)", F(Read(Reading::LongestStraight)), &[&[Handful]], Number,
            "longest_straight(5d6)", "The most faces in a row, such as 3 for 2, 3, 4."),
        row("without(a, b)", F(Without), &[&[Handful, Members]], Dice,
            "without(4d6, 3d6)", "The dice of a, after each die of b has cancelled one equal die."),
        row("beats(a, b)", F(Beats), &[&[Handful, Handful]], Number,
            "beats(3d6, 2d6)", "Pairs the dice from the highest down, and counts the pairs where a is higher."),
        row("shuffle(h)", F(Listing(self::Listing::Shuffle)), &[&[Handful]], Row,
            "let deck = shuffle({1..13: 4}); max(deck[1..2]) > max(deck[3..4])",
            "A list of the members in random order. Slices of one shuffle never share a card."),
        row("sort(h)", F(Listing(self::Listing::Sort)), &[&[Handful]], Row,
            "sort(4d6)[2]", "A list of the members, the lowest first."),
        row("position(x, test)", Form::Position, &[&[Anything, Test]], Number,
            "position(shuffle({1..13: 4}), 1)", "The first position in a list whose member passes a face test."),
        row("cycles(x)", F(Listing(self::Listing::Cycles)), &[&[Anything]], Dice,
            "max(cycles(shuffle(1..10)))", "For a list of the numbers 1 to n, a handful of the lengths of its cycles."),
        row("pick(x)", F(Listing(self::Listing::Pick)), &[&[Anything]], Face,
            "pick([\"hit\": 0.3, \"miss\": 0.7])", "A key of a table, or a position of a list, with its value as its weight."),
        row("after(n, step, start)", Form::After, &[&[Total, Anything, Anything]], Face,
            "after(3, [[0.9, 0.1], [0.5, 0.5]], 1)",
            "The state of a Markov chain after n steps. The step is the name of a recipe, or a matrix of chances."),
        row("stationary(step), stationary(step, start)", Form::Stationary, &[&[Anything], &[Anything, Anything]], Face,
            "stationary([[0.9, 0.1], [0.5, 0.5]])",
            "A roll whose chances are the shares of time that a Markov chain spends in each state in the long run."),
        row("last(r), last(r, k)", F(Last), &[&[Rolls], &[Rolls, Count]], Roll,
            "let r = d6 until last(r) == 6; size(r)",
            "The latest roll of an `until`, or a handful of the latest k totals."),
        row("previous(r)", F(Previous), &[&[Rolls]], Roll,
            "let r = d6 until size(r) > 1 and last(r) > previous(r); size(r)",
            "The roll of an `until` before the latest."),
        row("streak(r)", F(Streak), &[&[Rolls]], Number,
            "let r = coin until streak(r) == 3; size(r)",
            "How many rolls of an `until` in a row, up to the latest, have had the same total."),
        row("ends(r, a, b, ...)", F(Ends), &[&[Rolls, Total, More]], YesOrNo,
            "let r = d6 until ends(r, 6, 5); size(r)",
            "Whether the latest rolls of an `until` were these, in this order."),
        row("P(C), P(C given D)", Form::Statistic(Statistic::Chance), &[&[Truth]], Number,
            "P(d20 >= 15)", "The chance that C holds, as a plain number."),
        row("mean(E), mean(E given C)", Form::Statistic(Statistic::Mean), &[&[Total]], Number,
            "mean(3d6)", "The average of E, as a plain number."),
        row("var(E), var(E given C)", Form::Statistic(Statistic::Variance), &[&[Total]], Number,
            "var(3d6)", "The variance of E, as a plain number."),
        row("variance(E), variance(E given C)", Form::Statistic(Statistic::Variance), &[&[Total]], Number,
            "variance(3d6)", "The same as `var`."),
        row("sd(E), sd(E given C)", Short(Deviation), &[&[Total]], Number,
            "sd(3d6)", "The standard deviation of E: the square root of its variance."),
        row("median(E), median(E given C)", Short(Median), &[&[Total]], Number,
            "median(3d6)", "The least outcome with at least half of the chance at or below it."),
        row("quantile(E, q), quantile(E given C, q)", Form::Statistic(Statistic::Quantile), &[&[Total, Total]], Number,
            "quantile(10d6, 0.95)", "The least outcome with at least q of the chance at or below it."),
        row("cov(E, F), cov(E, F given C)", Short(Covariance), &[&[Total, Total]], Number,
            "let r = 2d6; cov(max(r), min(r))", "The covariance of E and F, which share the rolls of their `let`s."),
        row("corr(E, F), corr(E, F given C)", Short(Correlation), &[&[Total, Total]], Number,
            "let r = 2d6; corr(max(r), min(r))", "The correlation of E and F, which share the rolls of their `let`s."),
        row("solve(A == B for p between a and b)", Form::Search(Goal::Zero), &[&[Anything]], Number,
            "solve(P(chance(p) or chance(p)) == 3/4 for p between 0 and 1)",
            "The one value that makes two plain numbers equal. It may also be sought `in` a range."),
        row("argmax(E for n in 1..20), argmax(E for p between a and b)", Form::Search(Goal::End(End::Highest)), &[&[Anything]], Number,
            "argmax(P(Binomial(7, p) == 2) for p between 0 and 1)", "The value that makes the plain number E greatest."),
        row("argmin(E for n in 1..20), argmin(E for p between a and b)", Form::Search(Goal::End(End::Lowest)), &[&[Anything]], Number,
            "argmin(abs(P(d20 >= n) - 65%) for n in 1..20)", "The value that makes the plain number E least."),
        row("stops(E)", F(Stops), &[&[Anything]], YesOrNo,
            "def dies = choose(1 -> true, 2 -> dies and dies); stops(dies)",
            "Whether E comes to an end. Inside it, a process may go on for ever."),

        notation(&["let"], "let x = E, let (a, b) = E", "let x = d6; x + x",
            "Names one roll, which is the same at each use; or the parts of a tuple."),
        notation(&["def"], "def f = E, def f(a, b) = E", "def hit = d8 + 3; hit + hit",
            "Names a recipe, which is rolled afresh at each use. Its arguments are rolled once."),
        notation(&["symbol"], "symbol p, symbol n in 1..6, symbol p between 0 and 1", "symbol p; chance(p) or chance(p)",
            "Keeps a name as a letter, so that answers are formulas. With `in`, it is a whole number."),
        notation(&["until"], "let r = E until C", "let r = d6 until last(r) == 6; size(r)",
            "Rolls E again and again until C holds. In C and afterwards, r is the handful of the totals so far."),
        notation(&["given"], "E given C", "let x = d6; x given x > 2",
            "Counts only the rolls where C holds. It ends a query, or the argument of a statistic."),
        notation(&["as"], "E as \"name\"", "d8 + 3 as \"sword\"", "Puts a heading on a query."),
        notation(&["for"], "E for n in 1..4, {E for x in h if C}", "mean((n)d6) for n in 1..4",
            "Answers a query for each value. In brackets, makes a handful with a member for each member of h."),
        notation(&["if", "then", "else"], "if C then A else B", "if d20 >= 11 then d8 else 0",
            "A where C holds, and otherwise B. Only the branch that is taken is rolled."),
        notation(&["and"], "C and D", "d6 > 2 and d8 > 2", "Whether both hold."),
        notation(&["or"], "C or D", "d6 == 6 or d8 == 8", "Whether at least one holds."),
        notation(&["not"], "not C", "not d6 == 6", "Whether C fails."),
        notation(&["in"], "x in h, x not in h", "2d6 in {7, 11}", "Whether some member of the handful equals x."),
        notation(&["[", "list", "table"], "[a, b, ...], [key: a, ...], x[i], x[a..b]", "[7, 15, 22][d3]",
            "A list, or a table from keys to values. After a name, a member or a slice, counted from 1."),
        notation(&["true", "false"], "true, false", "if d6 > 4 then true else d6 == 6",
            "Yes and no, which count as 1 and 0 in arithmetic."),

        notation(&["d", "dF", "d%"], "NdS, (n)d(s), Nd{a, b, ...}, Nd%, NdF", "3d6 + d{0, 0, 1}",
            "N dice of S sides, or with the faces listed. `d%` has 100 sides, and `dF` shows -1, 0 or 1."),
        notation(&["kh", "kl", "k"], "khN, klN", "4d6kh3",
            "After dice, keeps the N highest or lowest. Without N, one."),
        notation(&["dl", "dh", "pl", "ph"], "dlN, dhN", "4d6dl1",
            "After dice, drops the N lowest or highest. Without N, one."),
        notation(&["!", "x", "e"], "!, !T", "3d6!",
            "After dice, explodes: each top face, or each that passes a test such as 5 or >=5, brings in a new die."),
        notation(&["!!"], "!!, !!T", "2d6!!kh1", "After dice, compounds: as `!`, but adds to the same die."),
        notation(&["!p"], "!p, !pT", "d6!p", "After dice, penetrates: as `!`, but each new die is worth one less."),
        notation(&["xo", "ra"], "xo, xoT", "3d6xo", "After dice, explodes once: as `!`, but no new die explodes."),
        notation(&["ro"], "roT", "2d6ro<=2", "After dice, rerolls once each die that passes a test, such as 1 or <=2."),
        notation(&["rr"], "rrT", "2d6rr1", "After dice, rerolls each die for as long as it passes a test, such as 1."),
        notation(&["mi", "ma"], "miN or minN, maN or maxN", "3d6min2",
            "After dice, raises each die to at least N, or lowers it to at most N."),
        notation(&["cs", "f"], "csT, csTfU", "6d10cs>=8f1",
            "After dice, counts those that pass the test T, less those that pass U. It comes last."),
    ]
};

impl BuiltIn {
    /// Every built-in, with related ones together.
    pub fn all() -> &'static [BuiltIn] {
        TABLE
    }

    /// The built-in of this name, in either letter case. A number after it is passed over, as in `kh3`.
    pub fn named(name: &str) -> Option<&'static BuiltIn> {
        let name = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_notation = |built_in: &&BuiltIn| match built_in.form {
            Form::Notation(words) => words.iter().any(|word| word.eq_ignore_ascii_case(name)),
            _ => false,
        };
        BuiltIn::function(name).or_else(|| TABLE.iter().find(is_notation))
    }

    /// Those that a program uses by name, and whose names it may take for its own.
    pub(super) fn functions() -> impl Iterator<Item = &'static BuiltIn> {
        TABLE.iter().filter(|built_in| !matches!(built_in.form, Form::Notation(_)))
    }

    pub(super) fn function(name: &str) -> Option<&'static BuiltIn> {
        // Only their letter case tells `binomial` from `Binomial`.
        let alike = BuiltIn::functions().filter(|built_in| built_in.name().eq_ignore_ascii_case(name));
        alike.min_by_key(|built_in| built_in.name() != name)
    }

    /// The word or sign that programs write it with.
    pub fn name(&self) -> &'static str {
        match self.form {
            Form::Notation(words) => words[0],
            _ => self.signature.split_once('(').map_or(self.signature, |(name, _)| name),
        }
    }

    /// The ways to write it, between commas. `h` is a handful, and `r` the rolls of an `until`.
    pub fn signature(&self) -> &'static str {
        self.signature
    }

    /// What it gives, in one line.
    pub fn description(&self) -> &'static str {
        self.description
    }

    /// A whole program that uses it.
    pub fn example(&self) -> &'static str {
        self.example
    }

    /// What each argument must be in a call with so many, if there is such a call.
    pub(super) fn arguments(&self, count: usize) -> Option<Vec<Takes>> {
        self.takes.iter().find_map(|&list| match list {
            [first @ .., last, Takes::More] if count > first.len() => {
                Some([first, &vec![*last; count - first.len()]].concat())
            }
            _ => (list.len() == count).then(|| list.to_vec()),
        })
    }
}

/// A row of the table, for a call with a given number of arguments.
pub(super) struct Signature {
    pub name: &'static str,
    pub takes: Vec<Takes>,
    pub gives: Gives,
}

impl Form {
    pub(super) fn signature(self, count: usize) -> Signature {
        for built_in in TABLE.iter().filter(|built_in| built_in.form == self) {
            if let Some(takes) = built_in.arguments(count) {
                return Signature { name: built_in.name(), takes, gives: built_in.gives };
            }
        }
        // What only dialects, patterns, brackets and `match` write has no row.
        if let Form::Function(Function::Listing(listing)) = self {
            return listing.signature(count);
        }
        if let Form::Function(Function::Search(_)) = self {
            return Signature { name: "", takes: vec![Takes::Anything], gives: Gives::Number };
        }
        let gives = match self {
            Form::Function(Function::Part { .. }) => Gives::Face,
            Form::Function(Function::NoArm | Function::NoMember) => Gives::Nothing,
            _ => Gives::Number,
        };
        Signature { name: "", takes: vec![Takes::Total; count], gives }
    }
}

impl Listing {
    fn signature(self, count: usize) -> Signature {
        use Listing::*;
        let mut takes = vec![Takes::Total; count];
        if !matches!(self, List | Steps) {
            takes[0] = Takes::Anything;
        }
        let gives = match self {
            List | InOrder | Row { .. } | Slice | Sort | Shuffle => Gives::Row,
            Table => Gives::Table,
            Places | Cycles | Hand => Gives::Dice,
            Position | Steps => Gives::Number,
            Members(_) | Index | Pick | Weighted | Matrix | Starts { .. } | Stationary | Ranked => Gives::Face,
        };
        Signature { name: "", takes, gives }
    }
}

impl Function {
    /// What each argument is, in a checked call with so many. None is [`Takes::Test`] or [`Takes::More`].
    pub fn takes(self, count: usize) -> Vec<Takes> {
        Form::Function(self).signature(count).takes
    }
}
