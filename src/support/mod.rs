//! What every other module needs, and no mathematics.

pub mod context;
pub mod error;
pub mod hint;
pub mod stack;
pub mod suggestions;
