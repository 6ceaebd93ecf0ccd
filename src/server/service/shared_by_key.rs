//! State that exists only while somebody uses it, such as one caller's queue.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, Weak};

use super::cache::lock;

pub(crate) struct SharedByKey<K, V>(Mutex<HashMap<K, Weak<V>>>);

impl<K, V> Default for SharedByKey<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V> SharedByKey<K, V> {
    /// The value that others hold for this key, or else a new one.
    pub fn get(&self, key: K, create: impl FnOnce() -> V) -> Arc<V> {
        let mut values = lock(&self.0);
        values.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| {
            if values.len() == values.capacity() {
                values.retain(|_, value| value.strong_count() > 0);
            }
            let value = Arc::new(create());
            values.insert(key, Arc::downgrade(&value));
            value
        })
    }
}
