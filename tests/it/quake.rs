//! Quake-family maps.

use std::path::{Path, PathBuf};

use nodegraph::{Draw, Graph, Obstacle};

pub fn corpus_files(folders: &[&str], extensions: &[&str]) -> Vec<PathBuf> {
    let corpus = std::env::var("NODEGRAPH_CORPUS").expect("NODEGRAPH_CORPUS names the corpus folder");
    let entries = folders.iter().flat_map(|folder| Path::new(&corpus).join(folder).read_dir().unwrap());
    let has_extension = |path: &PathBuf| extensions.iter().any(|wanted| path.extension() == Some(wanted.as_ref()));
    entries.map(|entry| entry.unwrap().path()).filter(has_extension).collect()
}

pub fn face_count(graph: &Graph) -> usize {
    struct Tally(usize);
    impl Draw for Tally {
        fn face(&mut self, _: Obstacle, _: &[[f32; 3]]) {
            self.0 += 1;
        }
    }
    let mut tally = Tally(0);
    graph.draw_level(&mut tally);
    tally.0
}
