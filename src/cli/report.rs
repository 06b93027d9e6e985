//! Prints diagnostics and progress on standard error. Colour and the bar appear only on a terminal.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use indicatif::{ProgressBar, ProgressStyle};
use nodegraph::edit::MainFile;
use nodegraph::{Diagnostic, Severity};

use super::{Abort, Exit};

/// Work that ends sooner than this shows no bar.
const BAR_DELAY: Duration = Duration::from_millis(300);

/// The editor finds a level's patch by itself, so a mapper may expect that of every command.
pub fn unused_patch(map: &Path) {
    if let MainFile { path, is_patch: true, exists: true } = MainFile::find(map) {
        say(&format!("{} is read without the edits in {}: give that file to use them", map.display(), path.display()));
    }
}

/// Prints a line. A failure to write is ignored, since there is nowhere to report it.
pub fn say(text: &str) {
    writeln!(anstream::stderr(), "{text}").ok();
}

pub fn fail(message: &str) -> Exit {
    say(&Renderer::styled().render(&[Group::with_title(Level::ERROR.primary_title(message))]));
    Exit::BadInput
}

/// Prints the errors that end a command.
pub fn abort(errors: &[Diagnostic]) -> Abort {
    diagnostics(errors);
    Abort::Reported
}

pub fn diagnostics(all: &[Diagnostic]) {
    let mut files: HashMap<&str, Vec<String>> = HashMap::new();
    for found in all {
        let read = || nodegraph::read_text(&found.file).unwrap_or_default().lines().map(str::to_owned).collect();
        let index = found.line.and_then(|line| (line as usize).checked_sub(1));
        let line = index.and_then(|index| files.entry(&found.file).or_insert_with(read).get(index));
        say(&(render(found, line.map(String::as_str)) + "\n"));
    }
}

fn render(found: &Diagnostic, line: Option<&str>) -> String {
    let level = match found.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let title = level.primary_title(&found.message).id(found.code.to_string());
    let group = match line.zip(found.line) {
        Some((text, number)) => {
            let offset =
                |characters: u32| text.char_indices().nth(characters as usize).map_or(text.len(), |(at, _)| at);
            let first = found.column.saturating_sub(1);
            let marked =
                offset(first)..if found.width == 0 { text.len() } else { offset(first.saturating_add(found.width)) };
            let snippet = Snippet::source(text).line_start(number as usize).path(&found.file);
            title.element(snippet.annotation(AnnotationKind::Primary.span(marked)))
        }
        None => title.element(Origin::path(&found.file)),
    };
    Renderer::styled().render(&[group.elements(found.help.iter().map(|help| Level::HELP.message(help)))])
}

/// Runs `work`, giving it a callback for the share that it has done.
pub fn with_progress<T>(label: &str, work: impl FnOnce(&(dyn Fn(f32) + Sync)) -> T) -> T {
    with_bar(&format!("linking {label}"), work)
}

/// The same, for work that `label` describes in full.
pub fn with_bar<T>(label: &str, work: impl FnOnce(&(dyn Fn(f32) + Sync)) -> T) -> T {
    const STEPS: f32 = 1000.0;
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%").unwrap_or(ProgressStyle::default_bar());
    let (bar, start) = (std::sync::OnceLock::new(), Instant::now());
    let result = work(&|share| {
        if start.elapsed() > BAR_DELAY {
            let new = || ProgressBar::new(STEPS as u64).with_style(style.clone()).with_message(label.to_owned());
            bar.get_or_init(new).set_position((share * STEPS) as u64);
        }
    });
    if let Some(bar) = bar.get() {
        bar.finish_and_clear();
    }
    result
}
