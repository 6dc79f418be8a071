//! Every integration test, in one binary so that it links once.

mod answers;
mod anydice;
mod architecture;
mod arguments;
mod bounds;
mod budget;
mod dialects;
#[cfg(unix)]
mod documented;
mod evaluation;
mod evens;
mod formulas;
mod grid;
mod grid_budget;
mod grid_commands;
mod grid_laws;
mod grid_samples;
mod grid_simulation;
mod grid_twins;
mod language_errors;
mod latex;
mod laws;
mod misreadings;
mod network;
mod order;
mod output;
mod plots;
mod roll;
mod session;
mod simulator;
mod sizes;
mod structures;
mod support;
#[cfg(unix)]
mod terminal;
mod threads;
mod unfinished;
mod wrong_answers;
mod zombie;
