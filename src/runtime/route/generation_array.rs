//! An array of optional values that is emptied in constant time.

pub(super) struct GenerationArray<T> {
    entries: Vec<(u32, T)>,
    round: u32,
}

impl<T> Default for GenerationArray<T> {
    fn default() -> GenerationArray<T> {
        GenerationArray { entries: Vec::new(), round: 0 }
    }
}

impl<T: Copy + Default> GenerationArray<T> {
    /// Empties it, and makes room for `len` entries.
    pub fn reset(&mut self, len: usize) {
        if self.round == u32::MAX {
            *self = GenerationArray::default();
        }
        self.round += 1;
        if self.entries.len() < len {
            self.entries.resize(len, (0, T::default()));
        }
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<T> {
        let (round, value) = self.entries[index];
        (round == self.round).then_some(value)
    }

    #[inline]
    pub fn set(&mut self, index: usize, value: T) {
        self.entries[index] = (self.round, value);
    }
}
