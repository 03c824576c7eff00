//! Signals. The first Ctrl-C asks the job to stop tidily, and the second does not wait.

#![allow(unsafe_code, reason = "the standard library cannot set what a signal does")]

use std::ffi::c_int;
use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

const STOPPING: &[c_int] = cfg_select! {
    unix => &[libc::SIGINT, libc::SIGTERM, libc::SIGHUP],
    _ => &[libc::SIGINT, libc::SIGTERM],
};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static NOTICE: OnceLock<String> = OnceLock::new();

/// `notice` is shown at the first Ctrl-C. A signal that was ignored at the start stays so, as `nohup` needs.
pub fn watch(is_quiet: bool, notice: &str) {
    if NOTICE.set(if is_quiet { String::new() } else { format!("\n{notice}\n") }).is_err() {
        return;
    }
    for &signal in STOPPING {
        // SAFETY: the handler makes only calls that are allowed in one.
        unsafe {
            if libc::signal(signal, libc::SIG_IGN) != libc::SIG_IGN {
                libc::signal(signal, on_signal as extern "C" fn(c_int) as libc::sighandler_t);
            }
        }
    }
}

extern "C" fn on_signal(_: c_int) {
    let notice = NOTICE.get().map_or("", String::as_str);
    // SAFETY: both calls are async-signal-safe, and the notice is never freed.
    unsafe {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            libc::_exit(1);
        }
        libc::write(2, notice.as_ptr().cast(), notice.len() as _);
    }
}

pub fn check() -> ControlFlow<()> {
    if INTERRUPTED.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

/// Makes a write past the limit on file sizes an error with a reason, instead of the end of the process.
pub fn survive_large_files() {
    #[cfg(unix)]
    // SAFETY: ignoring a signal runs no code.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}
