//! A deck list as Arena, Moxfield and the like export it: a count and a card on each line.

use indexmap::IndexMap;

use crate::support::error::{Error, Span};
use crate::support::hint::Replacement;

const SHUFFLED: [&str; 4] = ["deck", "main", "mainboard", "maindeck"];
const SET_ASIDE: [&str; 7] = ["about", "commander", "companion", "considering", "maybeboard", "sideboard", "tokens"];
/// Without headings, a last block of up to so many cards is a sideboard, if a whole deck comes before it.
const SIDEBOARD: u64 = 15;
const SMALLEST_DECK: u64 = 40;
const HAND: u64 = 7;

#[derive(Default)]
struct Block<'a> {
    heading: Option<String>,
    cards: Vec<(&'a str, u64)>,
}

impl Block<'_> {
    fn size(&self) -> u64 {
        self.cards.iter().map(|card| card.1).sum()
    }
}

/// The error for a text that is such a list, which offers a program in its place.
pub fn as_deck_list(source: &str) -> Option<Error> {
    let mut blocks = blocks(source)?;
    let all: u64 = blocks.iter().map(Block::size).sum();
    if let [_, .., last] = &blocks[..]
        && blocks.iter().all(|block| block.heading.is_none())
        && last.size() <= SIDEBOARD
        && all - last.size() >= SMALLEST_DECK
    {
        blocks.pop();
    }
    let mut deck = IndexMap::<String, u64>::new();
    for block in blocks.iter().filter(|block| block.heading.as_deref().is_none_or(|it| SHUFFLED.contains(&it))) {
        for (name, copies) in &block.cards {
            *deck.entry(name.replace('"', "'")).or_default() += copies;
        }
    }
    let (first, size) = (deck.keys().next().filter(|_| deck.len() > 1)?, deck.values().sum::<u64>());
    let mut program = format!("# A deck of {size} cards\n");
    if size < all {
        program += &format!("# The list has {} more, which are not shuffled in.\n", all - size);
    }
    let cards = String::from_iter(deck.iter().map(|(name, copies)| format!("  \"{name}\": {copies},\n")));
    let hand = size.min(HAND);
    program += &format!("let deck = {{\n{cards}}}\nlet hand = draw({hand}, deck)\ncount(hand, \"{first}\") >= 1");
    let line = source.lines().next().unwrap_or_default();
    let program = Replacement::new(0..source.len(), program).shown_as("let deck = {...}");
    let error = Error::bad_input("this is a deck list, which asks nothing yet").at(Span::new(0, line.len()));
    Some(error.with_help(program.advise("make it a program with a first question:")))
}

/// `None` unless each line is a card, a heading or blank.
fn blocks(source: &str) -> Option<Vec<Block<'_>>> {
    let mut blocks = vec![Block::default()];
    for line in source.trim_start_matches('\u{feff}').lines().map(str::trim) {
        let block = blocks.last_mut().expect("there is a first one");
        let heading = line.trim_start_matches(['/', ' ']).trim_end_matches(':').to_lowercase();
        if SHUFFLED.iter().chain(&SET_ASIDE).any(|known| *known == heading) {
            blocks.push(Block { heading: Some(heading), cards: Vec::new() });
        } else if line.is_empty() {
            // A commander stands alone, and the deck follows it with no heading of its own.
            let heading = block.heading.clone().filter(|it| block.cards.is_empty() || it != "commander");
            blocks.push(Block { heading, cards: Vec::new() });
        } else if block.heading.as_deref() != Some("about") && !line.starts_with("//") {
            block.cards.push(card(line)?);
        }
    }
    blocks.retain(|block| !block.cards.is_empty());
    Some(blocks)
}

/// `4 Lightning Bolt`, or `4x Lightning Bolt (M11) 149 *F*`.
fn card(line: &str) -> Option<(&str, u64)> {
    let (copies, rest) = line.split_once(char::is_whitespace)?;
    let copies: u16 = copies.trim_end_matches(['x', 'X']).parse().ok()?;
    let name = rest[..[" (", " [", " *"].iter().filter_map(|mark| rest.find(mark)).min().unwrap_or(rest.len())].trim();
    let is_name = name.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase() || c == '"');
    (is_name && !super::parse::is_dice(name)).then_some((name, copies.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn program(list: &str) -> Option<String> {
        Some(as_deck_list(list)?.advice()?.replacements()[0].apply(list))
    }

    #[test]
    fn only_the_cards_that_are_shuffled_make_the_deck() {
        let lists = [
            "20 Mountain\n20 Lightning Bolt",
            "\u{feff}20x Mountain\r\n16x Lightning Bolt (M11) 149 *F*\r\n4x Lightning Bolt (2X2) 117\r\n",
            "About\nName Burn\n\nDeck\n20 Mountain\n20 Lightning Bolt\n\nSideboard\n4 Shock",
            "Commander\n1 Krenko, Mob Boss\n\n20 Mountain\n20 Lightning Bolt",
            "20 Mountain\n20 Lightning Bolt\n\n4 Shock",
        ];
        for list in lists {
            let program = program(list).unwrap_or_else(|| panic!("{list}"));
            assert!(program.contains("{\n  \"Mountain\": 20,\n  \"Lightning Bolt\": 20,\n}"), "{list}: {program}");
        }
    }

    #[test]
    fn dice_and_sums_are_no_deck() {
        for text in ["2 D6\n3 D8", "2 + 2\n3 Mountain", "4 Mountain"] {
            assert_eq!(program(text), None, "{text}");
        }
    }
}
