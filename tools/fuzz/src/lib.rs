//! Joins the [`targets`] to libFuzzer. `docs/contributing/testing.md` says how to run them.

pub mod targets;

// The tests' writers, under the paths that they have there.
#[path = "../../../tests/it/bsp"]
#[allow(dead_code)]
mod bsp {
    pub mod quake3_writer;
    pub mod writer;
}
#[path = "../../../tests/it/props"]
mod props {
    pub mod writer;
}

use std::path::Path;

use targets::Target;

/// Makes a program of the target with that name.
#[macro_export]
macro_rules! fuzz {
    ($name:ident) => {
        use $crate::targets::$name as TARGET;

        libfuzzer_sys::fuzz_target!(init: $crate::begin(&TARGET), |input: &[u8]| {
            (TARGET.run)(input);
        });
        libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
            $crate::mutate(buffer, size, most, seed)
        });
    };
}

/// If `WRITE_SEEDS` names a folder, writes the target's seeds there and exits, which spares building a second program.
pub fn begin(target: &Target) {
    // Coverage must not depend on how threads are scheduled.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread();
    pool.build_global().expect("nothing has used rayon yet");
    if let Some(folder) = std::env::var_os("WRITE_SEEDS") {
        for (index, seed) in (target.seeds)().into_iter().enumerate() {
            std::fs::write(Path::new(&folder).join(format!("seed-{index}")), seed).expect("the folder is writable");
        }
        std::process::exit(0);
    }
}

/// libFuzzer's mutations half of the time, and otherwise ours, which know words and numbers.
pub fn mutate(buffer: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    let mut random = fastrand::Rng::with_seed(seed.into());
    if random.bool() {
        return libfuzzer_sys::fuzzer_mutate(buffer, size, most);
    }
    let mutant = targets::mutant(&buffer[..size], &mut random);
    let size = mutant.len().min(most);
    buffer[..size].copy_from_slice(&mutant[..size]);
    size
}
