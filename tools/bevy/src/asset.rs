//! Graph files as assets.

use std::sync::Arc;

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext};
use bevy::prelude::*;
use nodegraph::{Graph, LoadError};

/// A compiled level, from a `.graph` file.
#[derive(Asset, Clone, Debug, Deref, TypePath)]
pub struct NavGraph(pub Arc<Graph>);

impl From<Graph> for NavGraph {
    fn from(graph: Graph) -> NavGraph {
        NavGraph(Arc::new(graph))
    }
}

#[derive(TypePath)]
pub(crate) struct GraphLoader;

impl AssetLoader for GraphLoader {
    type Asset = NavGraph;
    type Settings = ();
    type Error = LoadError;

    async fn load(&self, reader: &mut dyn Reader, _: &(), _: &mut LoadContext<'_>) -> Result<NavGraph, LoadError> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let graph = Graph::from_bytes(&bytes)?;
        // A loader runs off the main thread, so the first route causes no hitch.
        graph.warm();
        Ok(graph.into())
    }

    fn extensions(&self) -> &[&str] {
        &["graph"]
    }
}
