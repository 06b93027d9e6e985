//! Builds the viewer's page, with its style and scripts inside it.

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;

use super::scene::gzip;
use crate::runtime::graph::Graph;

/// The bundles are committed, so that a build needs no Node.js. `npm --prefix tests/viewer run bundle` makes them.
const SCRIPT: &str = concat!(include_str!("viewer/generated/libraries.js"), include_str!("viewer/generated/page.js"));

/// It is committed, so that a build needs no WebAssembly target. `tools/web/build` makes it.
const RUNTIME: &[u8] = include_bytes!("viewer/generated/runtime/runtime.wasm.gz");

/// The page with its scene, and with the graph and the run-time that it routes with.
pub(super) fn offline_page(scene: &[u8], graph: &Graph) -> String {
    let graph = gzip(&[&graph.to_bytes()], Compression::fast());
    let parts = [("<!--runtime-->", RUNTIME), ("<!--graph-->", &graph), ("<!--scene-->", scene)];
    // Base64 cannot end a script element, so nothing in a map can reach the page as markup.
    parts.into_iter().fold(live_page(), |page, (place, bytes)| page.replace(place, &BASE64_STANDARD.encode(bytes)))
}

/// The page without a scene. It fetches the scene from its server.
pub(crate) fn live_page() -> String {
    include_str!("viewer/page.html")
        .replace("/*style*/", include_str!("viewer/style.css"))
        .replace("/*script*/", SCRIPT)
}
