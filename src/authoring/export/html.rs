//! Builds the viewer's page, with its style and scripts inside it.

use base64::Engine;

/// The bundles are committed, so that a build needs no Node.js. `npm --prefix tests/viewer run bundle` makes them.
const SCRIPT: &str = concat!(include_str!("viewer/generated/libraries.js"), include_str!("viewer/generated/page.js"));

/// Base64 cannot end a script element, so nothing in a map can reach the page as markup.
pub(super) fn offline_page(scene: &[u8]) -> String {
    live_page().replace("<!--scene-->", &base64::engine::general_purpose::STANDARD.encode(scene))
}

/// The page without a scene. It fetches the scene from its server.
pub(crate) fn live_page() -> String {
    include_str!("viewer/page.html")
        .replace("/*style*/", include_str!("viewer/style.css"))
        .replace("/*script*/", SCRIPT)
}
