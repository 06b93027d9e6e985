//! Builds the viewer's page, with its style and scripts inside it.

use base64::Engine;

/// In the order in which they depend on each other.
const MODULES: [&str; 14] = [
    include_str!("viewer/vectors.js"),
    include_str!("viewer/dom.js"),
    include_str!("viewer/scene.js"),
    include_str!("viewer/camera.js"),
    include_str!("viewer/shaders.js"),
    include_str!("viewer/renderer.js"),
    include_str!("viewer/marks.js"),
    include_str!("viewer/view.js"),
    include_str!("viewer/controls.js"),
    include_str!("viewer/inspect.js"),
    include_str!("viewer/floor.js"),
    include_str!("viewer/sidebar.js"),
    include_str!("viewer/live.js"),
    include_str!("viewer/main.js"),
];

/// Base64 cannot end a script element, so nothing in a map can reach the page as markup.
pub(super) fn offline_page(scene: &[u8]) -> String {
    live_page().replace("<!--scene-->", &base64::engine::general_purpose::STANDARD.encode(scene))
}

/// The page without a scene. It fetches the scene from its server.
pub(crate) fn live_page() -> String {
    // A page opened from a file cannot import modules, so they are concatenated.
    let lines = MODULES.iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import "));
    let script: Vec<&str> = lines.map(|line| line.strip_prefix("export ").unwrap_or(line)).collect();
    include_str!("viewer/page.html")
        .replace("/*style*/", include_str!("viewer/style.css"))
        .replace("/*script*/", &script.join("\n"))
}
