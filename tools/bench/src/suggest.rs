//! How well suggested nodes serve a level that has none.

pub fn run(_: &[std::path::PathBuf]) -> Result<(), String> {
    Err("this benchmark is not written yet".to_owned())
}
