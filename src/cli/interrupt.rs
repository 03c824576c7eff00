//! Ctrl-C. The first asks the job to stop tidily, and the second does not wait.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::console::Console;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// `notice` is shown at the first Ctrl-C.
pub fn watch(console: Console, notice: &'static str) {
    let _ = ctrlc::set_handler(move || {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            crate::end(1);
        }
        console.notice(format_args!("\n{notice}"));
    });
}

pub fn check() -> ControlFlow<()> {
    if INTERRUPTED.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}
