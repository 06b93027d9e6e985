//! The committed header against the source.

use std::path::Path;

#[test]
fn the_header_is_what_cbindgen_makes_of_the_source() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src(root.join("src/lib.rs")).generate().unwrap();
    let (mut generated, path) = (Vec::new(), root.join("include/nodegraph.h"));
    bindings.write(&mut generated);
    if std::env::var_os("NODEGRAPH_WRITE_HEADER").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    assert!(
        std::fs::read(&path).unwrap() == generated,
        "it is stale: run `NODEGRAPH_WRITE_HEADER=1 tools/c/check`, and raise NG_ABI_VERSION if it gains anything"
    );
}
