//! Markdown tables.

use std::fmt;

/// One without rows prints nothing.
pub struct Table {
    title: &'static str,
    columns: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(title: &'static str, columns: impl IntoIterator<Item = impl Into<String>>) -> Table {
        Table { title, columns: columns.into_iter().map(Into::into).collect(), rows: Vec::new() }
    }

    pub fn add(&mut self, row: impl Into<Vec<String>>) {
        self.rows.push(row.into());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.rows.is_empty() {
            return Ok(());
        }
        writeln!(out, "{}\n\n| {} |\n|{}", self.title, self.columns.join(" | "), "---|".repeat(self.columns.len()))?;
        self.rows.iter().try_for_each(|row| writeln!(out, "| {} |", row.join(" | ")))?;
        writeln!(out)
    }
}

pub fn milliseconds(seconds: f64) -> String {
    format!("{:.1}", seconds * 1e3)
}
