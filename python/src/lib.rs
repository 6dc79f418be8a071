//! `oddsmith._core`: Python's values to a request, and its report back to Python's values.

mod errors;
mod report;
mod subject;
mod values;
mod work;

/// It counts the memory for `max_memory`. Only in the command does it ever end the process.
#[global_allocator]
static ALLOCATOR: oddsmith::cli::Counting = oddsmith::cli::Counting;

#[pyo3::pymodule]
mod _core {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::report::Report;
    #[pymodule_export]
    use crate::subject::{Session, Subject, decode, evens, network, office, percolation, program, zombie};
    #[pymodule_export]
    use crate::work::{Cache, answer, usual_memory};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `oddsmith` command, which may end the process.
    #[pyfunction]
    fn main(py: Python, words: Vec<OsString>) {
        py.detach(|| oddsmith::cli::main(&words));
    }
}
