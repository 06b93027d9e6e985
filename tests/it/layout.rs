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

#[test]
fn a_module_imports_only_from_those_above_it() {
    let root = std::fs::read_to_string("src/lib.rs").unwrap();
    let order = Vec::from_iter(root.lines().filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod ")));
    let rank = |module: &str| order.iter().position(|known| word_at(known) == module);
    let mut imports = 0;
    for file in files_under(Path::new("src")) {
        let Some(own) = rank(word_at(file.iter().nth(1).unwrap().to_str().unwrap())) else { continue };
        let text = std::fs::read_to_string(&file).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        for path in
            code.filter(|line| !line.trim_start().starts_with("//")).flat_map(|line| line.split("crate::").skip(1))
        {
            let modules = path.strip_prefix('{').map_or(vec![path], |list| list.split(", ").collect());
            for module in modules.into_iter().map(word_at) {
                assert!(rank(module).is_some_and(|used| used <= own), "{} uses crate::{module}", file.display());
                imports += 1;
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
    let (pages, readme) = (files_under(Path::new("docs")), std::fs::read_to_string("README.md").unwrap());
    for page in pages.iter().filter(|path| is_page(path)) {
        assert!(readme.contains(page.file_name().unwrap().to_str().unwrap()), "the README omits {}", page.display());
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
