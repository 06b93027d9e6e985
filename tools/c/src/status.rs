//! How failures and panics reach C: as a status, and a message that the thread keeps.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};

use nodegraph::{ChangeError, LoadError, RequestError, UnknownName};

use crate::text::Text;

/// How a call ended. Take any value but NG_STATUS_OK for a failure: later versions may add more.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NgStatus {
    Ok = 0,
    /// A pointer that is needed is NULL.
    NullPointer = 1,
    /// A string is not UTF-8.
    BadText = 2,
    /// A number, a shape or a constant is out of range, or is NaN.
    BadValue = 3,
    /// Nothing has that name, id or index.
    NotFound = 4,
    /// The id or the name is in use.
    Duplicate = 5,
    /// There would be more blockers than the limit.
    Limit = 6,
    /// The file cannot be read.
    Io = 7,
    /// It is not a graph file, or it is damaged.
    BadGraph = 8,
    /// The graph file needs a later version.
    TooNew = 9,
    /// The request is not JSON, or has the wrong fields.
    BadRequest = 10,
    /// The node is no hint, or the hint is another's.
    HintUnavailable = 11,
    /// A bug in the library. The handles that the call could change may be half changed: free them.
    Panic = 12,
}

pub struct Failure {
    status: NgStatus,
    message: String,
}

impl Failure {
    pub fn new(status: NgStatus, message: impl ToString) -> Failure {
        Failure { status, message: message.to_string() }
    }

    pub fn no_such(kind: &str, id: u32) -> Failure {
        Failure::new(NgStatus::NotFound, format!("no {kind} has the id {id}"))
    }

    pub fn about(self, subject: &str) -> Failure {
        Failure::new(self.status, format!("{subject}: {}", self.message))
    }

    fn of_panic(payload: &(dyn Any + Send)) -> Failure {
        let message = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
        Failure::new(NgStatus::Panic, format!("a bug in nodegraph: {}", message.unwrap_or("it panicked")))
    }
}

impl From<UnknownName> for Failure {
    fn from(error: UnknownName) -> Failure {
        Failure::new(NgStatus::NotFound, error)
    }
}

impl From<LoadError> for Failure {
    fn from(error: LoadError) -> Failure {
        let status = match error {
            LoadError::Io(_) => NgStatus::Io,
            LoadError::TooNew(_) => NgStatus::TooNew,
            _ => NgStatus::BadGraph,
        };
        Failure::new(status, error)
    }
}

impl From<RequestError> for Failure {
    fn from(error: RequestError) -> Failure {
        use RequestError::{UnknownHull, UnknownName, UnknownNode};
        let status = match error {
            UnknownName(_) | UnknownNode(_) | UnknownHull(_) => NgStatus::NotFound,
            _ => NgStatus::BadValue,
        };
        Failure::new(status, error)
    }
}

impl From<ChangeError> for Failure {
    fn from(error: ChangeError) -> Failure {
        let status = match error {
            ChangeError::UnknownBlocker(_) | ChangeError::UnknownName(_) => NgStatus::NotFound,
            ChangeError::DuplicateId(_) => NgStatus::Duplicate,
            ChangeError::TooMany(_) => NgStatus::Limit,
            _ => NgStatus::BadValue,
        };
        Failure::new(status, error)
    }
}

thread_local! {
    static LAST_ERROR: RefCell<Text> = RefCell::new(Text::new(""));
}

/// Runs the body of an exported function, and lets no panic out of it.
pub fn guard(body: impl FnOnce() -> Result<(), Failure>) -> NgStatus {
    let result = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|payload| Err(Failure::of_panic(&*payload)));
    let Err(Failure { status, message }) = result else { return NgStatus::Ok };
    // A destructor in C++ may call in after this thread's storage has gone.
    LAST_ERROR.try_with(|last| last.replace(Text::new(&message))).ok();
    status
}

pub fn free<T>(handle: Option<Box<T>>) {
    guard(|| {
        drop(handle);
        Ok(())
    });
}

/// Why this thread's last failed call failed, or "" if none has. It lasts until the thread fails again, or ends.
#[unsafe(no_mangle)]
pub extern "C" fn ng_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}
