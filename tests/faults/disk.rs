//! Stands in for the C library's file functions throughout this program, to record and to fail those under a folder.

#![allow(unsafe_code, reason = "these are C functions")]

use std::ffi::{CStr, OsStr, c_char, c_int, c_uint, c_void};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// One call fails.
    Error,
    /// One read or write does only half of its bytes.
    Short,
    /// A write stops halfway, and from then on every call that needs room fails.
    Full,
}

/// Watches a folder for as long as it lives.
pub struct Disk(Arc<Watched>);

struct Watched {
    folder: PathBuf,
    /// The fault, and how many of the calls that it applies to go well first.
    fault: Option<(Fault, usize)>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    calls: Vec<(&'static str, PathBuf)>,
    applicable: usize,
}

static DISKS: Mutex<Vec<Arc<Watched>>> = Mutex::new(Vec::new());

enum Verdict {
    Pass,
    Halve,
    Fail(c_int),
}

impl Disk {
    pub fn watch(folder: &Path, fault: Option<(Fault, usize)>) -> Self {
        let watched = Arc::new(Watched { folder: folder.canonicalize().unwrap(), fault, state: Mutex::default() });
        DISKS.lock().unwrap().push(watched.clone());
        Self(watched)
    }

    pub fn has_struck(&self) -> bool {
        self.0.fault.is_some_and(|(_, after)| self.0.state.lock().unwrap().applicable > after)
    }

    pub fn calls(&self) -> Vec<(&'static str, PathBuf)> {
        self.0.state.lock().unwrap().calls.clone()
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        DISKS.lock().unwrap().retain(|watched| !Arc::ptr_eq(watched, &self.0));
    }
}

impl Watched {
    fn judge(&self, name: &'static str, path: PathBuf) -> Verdict {
        let mut state = self.state.lock().unwrap();
        state.calls.push((name, path));
        let Some((fault, after)) = self.fault else { return Verdict::Pass };
        let applies = match fault {
            Fault::Error => true,
            Fault::Short => ["read", "write"].contains(&name),
            Fault::Full => ["create", "write", "mkdir", "fsync", "rename"].contains(&name),
        };
        state.applicable += usize::from(applies);
        match (fault, state.applicable.checked_sub(after + 1).filter(|_| applies)) {
            (Fault::Error, Some(0)) => Verdict::Fail(libc::EIO),
            (Fault::Short, Some(0)) => Verdict::Halve,
            (Fault::Full, Some(0)) if name == "write" => Verdict::Halve,
            (Fault::Full, Some(_)) => Verdict::Fail(libc::ENOSPC),
            _ => Verdict::Pass,
        }
    }
}

/// A path, or an open file.
trait Target {
    fn path(self) -> Option<PathBuf>;
}

impl Target for *const c_char {
    fn path(self) -> Option<PathBuf> {
        // SAFETY: a path for the C library is null, or ends in a zero.
        (!self.is_null()).then(|| OsStr::from_bytes(unsafe { CStr::from_ptr(self) }.to_bytes()).into())
    }
}

impl Target for c_int {
    fn path(self) -> Option<PathBuf> {
        fs::read_link(format!("/proc/self/fd/{self}")).ok()
    }
}

fn judge(name: &'static str, target: impl Target) -> Verdict {
    let disks = DISKS.lock().unwrap().clone();
    let Some(path) = (!disks.is_empty()).then(|| target.path()).flatten() else { return Verdict::Pass };
    disks.iter().find(|disk| path.starts_with(&disk.folder)).map_or(Verdict::Pass, |disk| disk.judge(name, path))
}

/// Each line gives a function, its name in the record, its target, what it returns on failure, and any count of bytes.
macro_rules! stand_in {
    ($($function:ident($($argument:ident: $type:ty),*) -> $output:ty = $name:expr, $target:expr, $failure:expr $(, $count:ident)?;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $function($($argument: $type),*) -> $output {
            static REAL: OnceLock<unsafe extern "C" fn($($type),*) -> $output> = OnceLock::new();
            let verdict = judge($name, $target);
            $(let $count = if let Verdict::Halve = verdict { $count.div_ceil(2) } else { $count };)?
            // SAFETY: the signature is the C library's, and the caller answers for the arguments.
            unsafe {
                if let Verdict::Fail(error) = verdict {
                    *libc::__errno_location() = error;
                    return $failure;
                }
                let name = concat!(stringify!($function), "\0").as_ptr().cast();
                REAL.get_or_init(|| std::mem::transmute_copy(&libc::dlsym(libc::RTLD_NEXT, name)))($($argument),*)
            }
        }
    )*};
}

type Text = *const c_char;
type Memory = *mut c_void;

stand_in! {
    open64(path: Text, flags: c_int, mode: c_uint) -> c_int = if flags & libc::O_CREAT == 0 { "open" } else { "create" }, path, -1;
    read(file: c_int, bytes: Memory, count: usize) -> isize = "read", file, -1, count;
    write(file: c_int, bytes: Memory, count: usize) -> isize = "write", file, -1, count;
    lseek64(file: c_int, offset: i64, from: c_int) -> i64 = "seek", file, -1;
    fsync(file: c_int) -> c_int = "fsync", file, -1;
    flock(file: c_int, operation: c_int) -> c_int = "lock", file, -1;
    mkdir(path: Text, mode: c_uint) -> c_int = "mkdir", path, -1;
    opendir(path: Text) -> Memory = "list", path, Memory::default();
    rename(from: Text, to: Text) -> c_int = "rename", from, -1;
    renameat(a: c_int, from: Text, b: c_int, to: Text) -> c_int = "rename", from, -1;
    renameat2(a: c_int, from: Text, b: c_int, to: Text, flags: c_uint) -> c_int = "rename", from, -1;
    unlink(path: Text) -> c_int = "remove", path, -1;
    statvfs64(path: Text, out: Memory) -> c_int = "space", path, -1;
    statx(at: c_int, path: Text, flags: c_int, mask: c_uint, out: Memory) -> c_int = "stat", (at, path), -1;
}

/// `statx` names an open file by an empty path.
impl Target for (c_int, Text) {
    fn path(self) -> Option<PathBuf> {
        self.1.path().filter(|path| !path.as_os_str().is_empty()).or_else(|| self.0.path())
    }
}
