//! The `nodegraph` command: a client of the library's public API.

mod cli;

fn main() -> std::process::ExitCode {
    cli::main()
}
