//! The page's engine: a task in JSON goes in, and a reply in JSON comes out. `web/src/engine/protocol.ts` has the other side.

mod task;
mod window;
mod wording;

use std::cell::RefCell;

use oddsmith::{Context, Progress};

/// Phones end a tab that takes much more.
const MAX_MEMORY: u64 = 1_000_000_000;

thread_local! {
    /// The task, and afterwards the reply.
    static TEXT: RefCell<Vec<u8>> = RefCell::default();
    /// Its cache serves the next edit of the same question.
    static CONTEXT: Context = Context::new().max_memory(MAX_MEMORY).on_progress(tell);
}

#[cfg(target_family = "wasm")]
#[link(wasm_import_module = "page")]
unsafe extern "C" {
    /// The total is 0 where it is not known.
    safe fn progress(task: *const u8, length: usize, done: f64, total: f64);
}

fn tell(_step: Progress) {
    #[cfg(target_family = "wasm")]
    progress(_step.task.as_ptr(), _step.task.len(), _step.done as f64, _step.total.unwrap_or(0) as f64);
}

/// Makes the text so long, and returns where it starts.
#[unsafe(no_mangle)]
pub extern "C" fn text(length: usize) -> *mut u8 {
    TEXT.with_borrow_mut(|text| {
        text.resize(length, 0);
        text.as_mut_ptr()
    })
}

/// Replaces the task by its reply, and returns the length of that.
#[unsafe(no_mangle)]
pub extern "C" fn run() -> usize {
    TEXT.with_borrow_mut(|text| {
        let task = serde_json::from_slice(text).expect("the page sends only its own tasks");
        *text = CONTEXT.with(|context| task::reply(&task, context)).to_string().into_bytes();
        text.len()
    })
}
