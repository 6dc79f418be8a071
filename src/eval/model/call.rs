//! Calls, those that have been put off, and what is to be done with their results.

use std::hash::Hash;

use super::arithmetic::{add, negate};
use super::question::Flow;
use super::refusals::needs_itself;
use super::value::Value;
use super::world::World;
use crate::eval::core::Core;
use crate::exact::Ratio;
use crate::support::error::Result;
use crate::symbolic::{Alphabet, Style};
use crate::syntax::tree::RecipeId;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Call {
    pub recipe: RecipeId,
    pub arguments: Vec<Value>,
    /// Empty, unless the arguments mention something hidden. All of it is frozen.
    pub world: World,
}

impl Call {
    /// With its own arguments, but not the top-level `let`s that follow them.
    pub fn written(&self, core: &Core, alphabet: &Alphabet) -> String {
        let recipe = &core.recipes[self.recipe];
        let argument = |value: &Value| match value.as_number() {
            Some(formula) if !formula.is_number() => alphabet.print(formula, Style::Ascii),
            _ => value.to_string(),
        };
        let arguments: Vec<String> = self.arguments.iter().take(recipe.arity).map(argument).collect();
        if arguments.is_empty() { recipe.name.clone() } else { format!("{}({})", recipe.name, arguments.join(", ")) }
    }

    /// The parameters in which it differs from the first call.
    pub fn growth(&self, first: &Call, core: &Core) -> String {
        let recipe = &core.recipes[self.recipe];
        let changed = self
            .arguments
            .iter()
            .take(recipe.arity)
            .enumerate()
            .filter(|&(place, it)| first.arguments.get(place) != Some(it));
        let counters =
            changed.map(|(place, argument)| format!("{} = {argument}", core.names[recipe.parameters[place]]));
        format!("`{}` has reached {}", recipe.name, counters.collect::<Vec<_>>().join(", "))
    }
}

/// What is left to do with a call's result, in this order.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct After {
    total: bool,
    /// Insist on yes or no, and perhaps swap them.
    swap: Option<bool>,
    /// Insist on a number, and perhaps negate it.
    negate: Option<bool>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Pending {
    pub call: Call,
    pub after: After,
    /// Added last.
    pub reward: Value,
}

impl After {
    /// What becomes of a reward that was added earlier.
    pub fn signed(self, reward: &Value) -> Result<Value> {
        if self.negates() { negate(reward) } else { Ok(reward.clone()) }
    }

    /// As it is written before a call.
    pub fn prefix(self) -> &'static str {
        match (self.swap, self.negate) {
            (Some(true), Some(true)) => "-not ",
            (Some(true), _) => "not ",
            (_, Some(true)) => "-",
            _ => "",
        }
    }

    pub fn totalled(self) -> After {
        After { total: true, ..self }
    }

    pub fn tested(self, swap: bool) -> Result<After> {
        After { swap: Some(swap), ..After::default() }.around(self)
    }

    /// Taken as a number, and perhaps negated.
    pub fn counted(self, negate: bool) -> Result<After> {
        After { negate: Some(negate), ..After::default() }.around(self)
    }

    /// Whether a reward is added to the result.
    pub fn counts(self) -> bool {
        self.negate.is_some()
    }

    pub fn negates(self) -> bool {
        self.negate == Some(true)
    }

    /// `inner` first, then this.
    pub fn around(self, inner: After) -> Result<After> {
        if self.swap.is_some() && inner.negate.is_some() {
            Value::ZERO.truth()?;
        }
        let both = |a: Option<bool>, b: Option<bool>| a.or(b).map(|_| a.unwrap_or(false) ^ b.unwrap_or(false));
        Ok(After {
            total: self.total || inner.total,
            swap: both(self.swap, inner.swap),
            negate: both(self.negate, inner.negate),
        })
    }
}

impl Pending {
    pub fn of(call: Call) -> Value {
        Value::Pending(Pending { call, after: After::default(), reward: Ratio::ZERO.into() }.into())
    }

    fn then(&self, after: After, reward: Value) -> Value {
        Value::Pending(Pending { call: self.call.clone(), after, reward }.into())
    }

    pub fn with_reward(&self, reward: Value) -> Value {
        Value::Pending(Pending { reward, ..self.clone() }.into())
    }

    pub fn totalled(&self) -> Value {
        self.then(self.after.totalled(), self.reward.clone())
    }

    pub fn tested(&self, swap: bool) -> Result<Value> {
        Ok(self.then(self.after.tested(swap)?, self.reward.clone()))
    }

    pub fn negated(&self) -> Result<Value> {
        Ok(self.then(self.after.counted(true)?, negate(&self.reward)?))
    }

    pub fn plus(&self, other: &Value) -> Result<Value> {
        if matches!(other, Value::Pending(_)) {
            return Err(needs_itself("this recipe"));
        }
        Ok(self.then(self.after.counted(false)?, add(&self.reward, other)?))
    }
}

impl World {
    /// Does what is left to do with a call's result.
    pub fn finish(&self, after: After, result: &Value, reward: &Value) -> Flow<Value> {
        let mut result = if after.total { self.total(result)? } else { result.clone() };
        if let Some(swap) = after.swap {
            result = (result.truth()? ^ swap).into();
        }
        Ok(match after.negate {
            Some(_) => add(&after.signed(&result)?, reward)?,
            None => result,
        })
    }
}
