//! The one way in for every interface. A [`Request`] gives a [`Report`], which is written in any [`Format`], or drawn.
//!
//! ```
//! use oddsmith::report::{Format, Options, Request, Subject};
//! use oddsmith::{Context, Program};
//! let request = Request::new(Subject::Program(Program::parse("d6 > k for k in 4..5")?));
//! let (report, mut text) = (request.answer(&Context::new())?, Vec::new());
//! report.write(Format::Plain, &Options::default(), &mut text).unwrap();
//! assert_eq!(text, b"4\t1/3\n5\t1/6\n");
//! assert!(report.plot(&Options::default(), &Context::new())?.starts_with("<svg"));
//! # Ok::<(), oddsmith::Error>(())
//! ```
//!
//! Nothing here reads a file, a clock or a terminal. An interface that keeps the time stops the work through a [`Draft`].

mod answer;
mod draft;
mod model;
mod plot;
mod render;
mod request;
#[cfg(feature = "screen")]
mod screen;
mod text;

pub use draft::{Draft, Stop};
pub use model::{Axis, Cell, Key, Question, Report, Spread, Step, Value, View};
pub use render::{Format, Options};
pub use request::{Grid, Measure, Request, Subject, Wishes};
pub use text::{clip, encoding_of, harmless};
