//! Parses a Source game's `gameinfo.txt`, which lists where the game looks for its files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::diagnostic::Diagnostic;
use crate::compiler::import::entities::keyvalues::{self, Dialect};
use crate::compiler::schema::Source;

pub(super) const NAME: &str = "gameinfo.txt";

#[derive(Default)]
pub(super) struct GameInfo {
    /// Folders, packages and patterns, in order.
    pub search_paths: Vec<String>,
    /// The Steam apps that the game takes content from and that are not installed.
    pub absent_apps: BTreeSet<u32>,
}

/// `folder` is the absolute path of the file's folder.
pub(super) fn parse(source: &Arc<Source>, folder: &Path) -> Result<GameInfo, Diagnostic> {
    let blocks = keyvalues::parse(source, Dialect::Game)?.blocks;
    let mut info = GameInfo::default();
    let Some(system) = blocks.iter().flat_map(|block| block.children("FileSystem")).next() else { return Ok(info) };
    let mut app_folder = |id: &str| {
        let id = id.parse().ok()?;
        let found = steam_app(id);
        info.absent_apps.extend(found.is_none().then_some(id));
        found
    };
    // The base folder holds the game's program. That is above a game's own folder, but a mod runs in a Steam app.
    let apps = ["SteamAppId", "AdditionalContentId"].into_iter().filter_map(|key| app_folder(system.get(key)?));
    let bases = Vec::from_iter(folder.parent().map(Path::to_owned).into_iter().chain(apps));

    for (ids, value) in system.children("SearchPaths").flat_map(|paths| &paths.pairs) {
        if !ids.split('+').any(|id| id.trim().eq_ignore_ascii_case("game")) {
            continue;
        }
        let value = value.replace('\\', "/");
        let (roots, rest) = match value.strip_prefix('|').and_then(|rest| rest.split_once('|')) {
            None => (bases.clone(), value.as_str()),
            Some((root, rest)) => {
                let roots = match root.to_ascii_lowercase().as_str() {
                    "gameinfo_path" => vec![folder.to_owned()],
                    "all_source_engine_paths" => bases.clone(),
                    other => Vec::from_iter(other.strip_prefix("appid_").and_then(&mut app_folder)),
                };
                (roots, rest.trim_start_matches('/'))
            }
        };
        let paths = roots.iter().map(|root| PathBuf::from_iter(root.join(rest).components()));
        info.search_paths.extend(paths.map(|path| path.to_string_lossy().replace('\\', "/")));
    }
    Ok(info)
}

fn steam_app(id: u32) -> Option<PathBuf> {
    let (app, library) = steamlocate::locate_all().ok()?.iter().find_map(|steam| steam.find_app(id).ok()?)?;
    Some(library.resolve_app_dir(&app))
}
