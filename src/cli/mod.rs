//! The `nodegraph` command. Each subcommand parses its arguments, calls the library and prints.

/// Returns from a command with a formatted error message.
macro_rules! bail {
    ($($message:tt)*) => {
        return Err(Abort::Because(format!($($message)*)))
    };
}

mod check;
mod compile;
mod convert;
mod coverage;
mod diff;
mod dump;
mod explain;
mod export;
mod findings;
mod fix;
mod info;
mod init;
mod opened_map;
mod options;
mod query;
mod report;
mod route;
mod sight;
mod stdout;
mod suggest;
mod traveller;
mod view;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use stdout::Stdout;

/// A compiler and router for hand-placed waypoint graphs.
///
/// Exit status: 0 done; 1 a well-formed no, such as no route; 2 bad input or usage.
#[derive(Parser)]
#[command(name = "nodegraph", bin_name = "nodegraph", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: options::Options,
}

#[derive(Subcommand)]
enum Command {
    Init(init::Args),
    Compile(compile::Args),
    Check(check::Args),
    Info(info::Args),
    Route(route::Args),
    Sight(sight::Args),
    Query(query::Args),
    Explain(explain::Args),
    Diff(diff::Args),
    Coverage(coverage::Args),
    Suggest(suggest::Args),
    Fix(fix::Args),
    Convert(convert::Args),
    Export(export::Args),
    Dump(dump::Args),
    View(view::Args),
    /// Print the script that completes this command in a shell
    Completions {
        shell: clap_complete::Shell,
    },
}

/// How a command ends. A later variant outranks an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Done,
    No,
    BadInput,
}

/// Why a command stopped early.
enum Abort {
    /// Its diagnostics are already printed.
    Reported,
    Because(String),
}

impl<E: std::error::Error> From<E> for Abort {
    fn from(error: E) -> Abort {
        Abort::Because(error.to_string())
    }
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

pub fn main() -> ExitCode {
    // Windows leaves it to a program to expand `maps\*.ron`.
    let Cli { command, options } = Cli::parse_from(wild::args_os());
    options.install();
    let result = match command {
        Command::Coverage(args) => coverage::run(&args),
        Command::Suggest(args) => suggest::run(&args),
        Command::Convert(args) => convert::run(&args),
        Command::Export(args) => export::run(&args),
        Command::Compile(args) => compile::run(&args),
        Command::Route(args) => route::run(&args),
        Command::Sight(args) => sight::run(&args),
        Command::Query(args) => query::run(&args),
        Command::Dump(args) => dump::run(&args),
        Command::Fix(args) => fix::run(&args),
        Command::Info(args) => info::run(&args),
        Command::Init(args) => init::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Explain(args) => explain::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::View(args) => view::run(&args),
        Command::Completions { shell } => completions(shell),
    };
    let exit = match result.and_then(|exit| Ok(Stdout.flush().map(|()| exit)?)) {
        Ok(exit) => exit,
        Err(Abort::Because(message)) => report::fail(&message),
        Err(Abort::Reported) => Exit::BadInput,
    };
    ExitCode::from(exit as u8)
}

fn completions(shell: clap_complete::Shell) -> Result<Exit, Abort> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "nodegraph", &mut script);
    Stdout.write_all(&script)?;
    Ok(Exit::Done)
}
