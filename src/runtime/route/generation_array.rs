//! An array of optional values that is emptied in constant time.

/// An entry is present only if it was set in the current generation.
#[derive(Default)]
pub(super) struct GenerationArray<T> {
    entries: Vec<(u32, T)>,
    generation: u32,
}

impl<T: Copy + Default> GenerationArray<T> {
    /// Empties the array, and makes room for `len` entries.
    pub fn reset(&mut self, len: usize) {
        if self.generation == u32::MAX {
            *self = GenerationArray::default();
        }
        self.generation += 1;
        if self.entries.len() < len {
            self.entries.resize(len, (0, T::default()));
        }
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<T> {
        let (generation, value) = self.entries[index];
        (generation == self.generation).then_some(value)
    }

    #[inline]
    pub fn set(&mut self, index: usize, value: T) {
        self.entries[index] = (self.generation, value);
    }
}
