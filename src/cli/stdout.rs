//! Standard output that ignores a closed pipe, so that `| head` changes neither the work nor the exit status.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

static IS_CLOSED: AtomicBool = AtomicBool::new(false);

pub struct Stdout;

impl Stdout {
    /// Whether the reader has gone. Commands that run for ever stop when it has.
    pub fn is_closed() -> bool {
        IS_CLOSED.load(Ordering::Relaxed)
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(io::stdout().write(bytes), bytes.len())
    }

    /// Writes under one lock, so that the lines of two threads do not mix.
    fn write_fmt(&mut self, text: std::fmt::Arguments<'_>) -> io::Result<()> {
        unless_closed(io::stdout().write_fmt(text), ())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(io::stdout().flush(), ())
    }
}

fn unless_closed<T>(result: io::Result<T>, fallback: T) -> io::Result<T> {
    result.or_else(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => {
            IS_CLOSED.store(true, Ordering::Relaxed);
            Ok(fallback)
        }
        kind => Err(io::Error::new(kind, format!("cannot write to standard output: {error}"))),
    })
}
