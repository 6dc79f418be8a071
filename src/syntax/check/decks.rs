//! Each draw starts from the full deck, where people often mean to deal on.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Checker, refuse};
use crate::support::error::{Result, Span};
use crate::support::hint::{Advice, Replacement};
use crate::syntax::Note;
use crate::syntax::tree::{Binding, Expr, ExprKind, Function, VariableId, VariableKind};

/// A deck that has a name and is no recipe.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Deck<'a> {
    Variable(VariableId),
    Given(&'a str),
}

struct Draw<'a> {
    /// The `let` whose roll it is a part of.
    owner: &'a Binding,
    call: &'a Expr,
    /// Its argument, which is the deck or what is left of that.
    cards: &'a Expr,
}

/// The deck of a `draw` or a `deal`.
fn cards(call: &Expr) -> Option<&Expr> {
    if let ExprKind::Function(Function::Draw | Function::Deal, arguments) = &call.kind {
        arguments.last()
    } else {
        None
    }
}

/// The draws that are written in `expr` itself, and not in a statistic or in a `let` inside it.
fn draws_in(expr: &Expr) -> Vec<&Expr> {
    let (mut draws, mut waiting) = (Vec::new(), vec![expr]);
    while let Some(expr) = waiting.pop() {
        match &expr.kind {
            ExprKind::Statistic { .. } => {}
            ExprKind::Block(_, value) => waiting.push(value),
            _ if cards(expr).is_some_and(|deck| deck.span != expr.span) => draws.push(expr),
            _ => waiting.extend(expr.parts().into_iter().rev()),
        }
    }
    draws
}

impl<'a> Checker<'a> {
    /// The deck that `cards` are, or that they are left of once some hands are taken out.
    fn deck(&self, cards: &'a Expr) -> Option<Deck<'a>> {
        let mut deck = None;
        let mut next = Some(cards);
        while let Some(cards) = next.take() {
            match &cards.kind {
                ExprKind::Function(Function::Without, parts) if deck.is_none() || !self.is_fixed(&parts[1]) => {
                    next = Some(&parts[0]);
                }
                ExprKind::Variable(variable) => {
                    deck = Some(Deck::Variable(*variable));
                    next = self.definition(cards).filter(|rest| rest.function() == Some(Function::Without));
                }
                ExprKind::Members(..) if self.is_given(cards) => {
                    deck = Some(Deck::Given(self.text(cards)));
                }
                _ => {}
            }
        }
        deck
    }

    /// The `let`s whose cards may have been taken out of these.
    fn taken_out(&self, cards: &'a Expr) -> FxHashSet<VariableId> {
        let (mut taken, mut recipes, mut waiting) = (FxHashSet::default(), FxHashSet::default(), vec![cards]);
        while let Some(expr) = waiting.pop() {
            match expr.kind {
                ExprKind::Variable(variable) if taken.insert(variable) => waiting.extend(self.definition(expr)),
                ExprKind::Call(recipe, _) if recipes.insert(recipe) => waiting.push(&self.tree.recipes[recipe].body),
                _ => {}
            }
            if self::cards(expr).is_none() {
                waiting.extend(expr.parts());
            }
        }
        taken
    }

    /// Refuses two `let`s that meet, and that could hold the same card. Other such draws get a note.
    pub(super) fn shared_decks(&self) -> Result<Vec<Note>> {
        if !self.tree.roots().flat_map(Expr::all).any(|expr| cards(expr).is_some()) {
            return Ok(Vec::new());
        }
        let mut draws: FxHashMap<VariableId, Vec<(Deck, Draw)>> = FxHashMap::default();
        for owner in self.tree.bindings() {
            for call in draws_in(&owner.roll) {
                let cards = cards(call).expect("it is a draw");
                let draw = self.deck(cards).map(|deck| (deck, Draw { owner, call, cards }));
                draws.entry(owner.variable).or_default().extend(draw);
            }
        }
        let mut meetings = Vec::from_iter(self.tree.queries.iter().map(|query| Vec::from_iter(query.asked())));
        for expr in self.tree.roots().flat_map(Expr::all).filter(|expr| expr.is_statistic()) {
            meetings.push(expr.parts());
        }
        let mut notes = Vec::new();
        for roots in meetings {
            let mut names =
                Vec::from_iter(self.tree.reached(roots.clone(), Expr::outside_statistics).filter_map(Expr::variable));
            names.sort_unstable();
            names.dedup();
            let mut hands: FxHashMap<Deck, Vec<&Draw>> = FxHashMap::default();
            for (deck, draw) in names.iter().filter_map(|name| draws.get(name)).flatten() {
                let earlier = hands.entry(*deck).or_default();
                notes.extend(self.second_hand(*deck, draw, earlier)?);
                earlier.push(draw);
            }
            let mut unnamed = FxHashSet::default();
            for call in roots.into_iter().flat_map(draws_in) {
                let Some(deck) = cards(call).filter(|it| it.variable().is_some()).and_then(|it| self.deck(it)) else {
                    continue;
                };
                let taken = self.taken_out(cards(call).expect("it is a draw"));
                let overlaps = hands.get(&deck).into_iter().flatten().any(|hand| !taken.contains(&hand.owner.variable));
                if !unnamed.insert((deck, self.text(call).rsplit(',').next())) || overlaps {
                    notes.push(self.starts_afresh(call));
                }
            }
        }
        Ok(notes)
    }

    fn starts_afresh(&self, call: &Expr) -> Note {
        let reading = format!("`{}` may hold the same cards as another draw from that deck", self.quote(call));
        Note::new(format!("{reading}; to deal on, take slices of one `shuffle(deck)`"), call.span)
    }

    /// The hands of one recipe's `let`s meet each other and those of the top level, but not those of another recipe.
    fn are_apart(&self, first: &Draw, second: &Draw) -> bool {
        let is_local = |draw: &Draw| self.tree.variables[draw.owner.variable].kind == VariableKind::Local;
        let holds = |block: &Expr, draw: &Draw| block.span.overlaps(draw.call.span);
        let is_shared = |expr: &Expr| match &expr.kind {
            ExprKind::Block(bindings, _) => {
                bindings.iter().any(|it| std::ptr::eq(it, first.owner)) && holds(expr, second)
            }
            _ => false,
        };
        let in_recipe = self.tree.recipes.iter().any(|recipe| holds(&recipe.body, second));
        match is_local(first) {
            true => !self.tree.roots().flat_map(Expr::all).any(is_shared),
            false => in_recipe,
        }
    }

    fn second_hand(&self, deck: Deck, draw: &Draw<'a>, earlier: &[&Draw]) -> Result<Option<Note>> {
        let taken = if earlier.is_empty() { FxHashSet::default() } else { self.taken_out(draw.cards) };
        let is_left_in = |other: &&&Draw| {
            !std::ptr::eq(other.owner, draw.owner)
                && !taken.contains(&other.owner.variable)
                && !self.are_apart(other, draw)
        };
        let left_in = Vec::from_iter(earlier.iter().filter(is_left_in));
        let Some(first) = left_in.first() else { return Ok(None) };
        let name = |variable: VariableId| self.tree.variables[variable].name.as_str();
        let (deck_name, keyword) = match deck {
            Deck::Variable(variable) if self.tree.variables[variable].kind == VariableKind::Parameter => {
                return Ok(Some(self.starts_afresh(draw.call)));
            }
            Deck::Variable(variable) => (name(variable), self.keyword_of(variable)),
            Deck::Given(name) => (name, None),
        };
        let names = Vec::from_iter(left_in.iter().map(|other| name(other.owner.variable)));
        let hands = if let [only] = names[..] { only.into() } else { format!("pool({})", names.join(", ")) };
        let rest = Replacement::new(draw.cards.span, format!("without({}, {hands})", self.text(draw.cards)));
        let are_hands =
            left_in.iter().all(|it| std::ptr::eq(it.call, &it.owner.roll) && !name(it.owner.variable).starts_with('('));
        let deal_on = match are_hands {
            true => {
                format!("to deal on from the same deck, write {rest}, or take slices of one `shuffle({deck_name})`")
            }
            false => {
                format!("to deal on, write `let cards = shuffle({deck_name})`, and take slices such as `cards[1..5]`")
            }
        };
        let separate = keyword.filter(|_| draw.cards.variable().is_some_and(|it| deck == Deck::Variable(it)));
        let separate = separate.map(|keyword| Replacement::new(keyword, format!("def {deck_name}")));
        let afresh = match &separate {
            Some(separate) => format!("for separate decks, write {separate}"),
            None => format!("for separate decks, draw in a recipe: `def hand = {}`", self.quote(draw.call)),
        };
        let help =
            Advice::offering(format!("{deal_on}; {afresh}"), are_hands.then_some(rest).into_iter().chain(separate));
        let (first, second) = (name(first.owner.variable), name(draw.owner.variable));
        refuse(
            draw.call,
            format!("`{first}` and `{second}` both draw from `{deck_name}`, so they could hold the same card"),
            help,
        )
    }

    /// The `let deck` of a top-level deck that would be the same as a recipe.
    fn keyword_of(&self, deck: VariableId) -> Option<Span> {
        let name = self.tree.variables[deck].span;
        self.tree.top_level(deck).filter(|binding| !self.uses.is_random(&binding.roll))?;
        Some(Span::new(self.source[..name.start].trim_end().len().checked_sub("let".len())?, name.end))
    }

    /// A draw that is the roll of an `until` is refused. One in a recipe is afresh, as recipes are, and gets a note.
    pub(super) fn draws_until(&self, binding: &Binding) -> Result<Option<Note>> {
        let (roll, Some(_)) = (&binding.roll, &binding.until) else { return Ok(None) };
        let Some(call) = draws_in(roll).into_iter().find(|call| is_from_fixed_deck(call)) else {
            return Ok(self.puts_back(roll, "to deal on, write `deal(deck) until ...`"));
        };
        let message =
            format!("`{}` starts from the full deck each time, so its cards would be put back", self.quote(call));
        let (count, deck) = (call.parts()[0], self.text(call.parts()[1]));
        let deal = Replacement::new(call.span, format!("deal({deck})"));
        let die = Replacement::new(call.span, format!("d{{card for card in {deck}}}"));
        let help = if std::ptr::eq(call, roll) && count.is_one() {
            Advice::offering(
                format!("write {deal} to turn one card after another, or {die} to put each back"),
                [deal, die],
            )
        } else {
            let afresh = format!("to put them back, draw in a recipe: `def hand = {}`", self.quote(call));
            format!("`let r = deal({deck}) until ...` turns one card after another; {afresh}").into()
        };
        refuse(call, message, help)
    }

    pub(super) fn draws_repeated(&self, count: &Expr, roll: &Expr) -> Option<Note> {
        self.puts_back(roll, "to take them all from one deck, write a single `draw`").filter(|_| !count.is_one())
    }

    pub(super) fn draws_for_each(&self, body: &Expr) -> Option<Note> {
        self.puts_back(body, "to deal several hands, take slices of one `shuffle(deck)`")
    }

    /// A draw from a fixed deck in a roll that is made again and again.
    fn puts_back(&self, roll: &Expr, other: &str) -> Option<Note> {
        let (mut waiting, mut seen) = (vec![roll], FxHashSet::default());
        while let Some(root) = waiting.pop() {
            for expr in root.outside_statistics() {
                match &expr.kind {
                    _ if is_from_fixed_deck(expr) => {
                        let reading = format!("`{}` starts from the full deck each time", self.quote(expr));
                        return Some(Note::new(format!("{reading}, so its cards are put back; {other}"), roll.span));
                    }
                    ExprKind::Call(recipe, _) if seen.insert(recipe) => {
                        // A recipe that takes cards out is a whole game, and a new game has a new deck.
                        let body = &self.tree.recipes[*recipe].body;
                        if !body.all().any(|part| part.function() == Some(Function::Without)) {
                            waiting.push(body);
                        }
                    }
                    _ => {}
                }
            }
        }
        None
    }
}

fn is_from_fixed_deck(call: &Expr) -> bool {
    let ExprKind::Function(Function::Draw, arguments) = &call.kind else { return false };
    // A die whose faces are a comprehension is a draw that nobody wrote, and has no text beside its deck's.
    call.span != arguments[1].span && !arguments[1].all().any(Expr::is_roll)
}
