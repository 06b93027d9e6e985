//! The source keeps the shape that the architecture page describes.

use std::path::{Path, PathBuf};

fn files_under(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

fn word_at(text: &str) -> &str {
    text.split(|next: char| !next.is_alphanumeric() && next != '_').next().unwrap_or_default()
}

/// The modules that a file declares, in its order.
fn modules_in(file: &str) -> Vec<String> {
    let text = std::fs::read_to_string(file).unwrap();
    let declared = text.lines().filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod "));
    declared.map(|rest| word_at(rest).to_owned()).collect()
}

/// The paths of the layers, such as `runtime::graph`, from the lowest up.
fn layers() -> Vec<String> {
    let of_folder = |folder: String| match folder.as_str() {
        "build" => vec![folder],
        _ => Vec::from_iter(modules_in(&format!("src/{folder}/mod.rs")).iter().map(|name| format!("{folder}::{name}"))),
    };
    modules_in("src/lib.rs").into_iter().flat_map(of_folder).collect()
}

#[test]
fn a_module_imports_only_from_those_above_it() {
    let layers = layers();
    let starts_with = |path: &str, layer: &str| path.strip_prefix(layer).is_some_and(|rest| word_at(rest).is_empty());
    let rank = |path: &str| layers.iter().position(|layer| starts_with(path, layer));
    let mut imports = 0;
    for file in files_under(Path::new("src")).into_iter().filter(|file| file.extension() == Some("rs".as_ref())) {
        let module = Vec::from_iter(file.iter().skip(1).map(|part| part.to_str().unwrap())).join("::");
        let Some(own) = rank(&module) else { continue };
        let text = std::fs::read_to_string(&file).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        // In a layer's root file, `super` is the folder, and would lead to any layer in it.
        let is_root = [".rs", "::mod.rs"].contains(&&module[layers[own].len()..]);
        for line in code.lines().filter(|line| !line.trim_start().starts_with("//")) {
            assert!(!line.contains(if is_root { "super::" } else { "super::super::" }), "{}: {line}", file.display());
            for path in line.split("crate::").skip(1) {
                let paths = match path.split_once("::{") {
                    Some((folder, list)) if !folder.contains(':') && folder != "build" => {
                        list.split(", ").map(|name| format!("{folder}::{name}")).collect()
                    }
                    _ => vec![path.to_owned()],
                };
                for path in paths {
                    assert!(rank(&path).is_some_and(|used| used <= own), "{} uses crate::{path}", file.display());
                    imports += 1;
                }
            }
        }
    }
    assert!(imports > 500, "{imports}");
}

#[test]
fn every_link_in_the_manual_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let kept = heading
            .trim_start_matches('#')
            .trim()
            .chars()
            .filter(|&next| next.is_alphanumeric() || " -_".contains(next));
        String::from_iter(kept).to_lowercase().replace(' ', "-")
    };
    let is_page = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "md");
    let (pages, index) = (files_under(Path::new("docs")), std::fs::read_to_string("docs/README.md").unwrap());
    for page in pages.iter().filter(|path| is_page(path) && !path.ends_with("README.md")) {
        let link = format!("]({})", page.strip_prefix("docs").unwrap().display());
        assert!(index.contains(&link), "the manual's index omits {}", page.display());
    }
    for page in pages.into_iter().filter(is_page).chain(["README.md".into()]) {
        let text = std::fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = || {
                let text = std::fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            assert!(target.exists() && (heading.is_empty() || has_heading()), "{} links to {link}", page.display());
        }
    }
}
