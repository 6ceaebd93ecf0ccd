//! Lists that come newest first, a page at a time.

/// A place in such a list. It stays valid however the list changes.
pub(crate) type Cursor = i64;

#[derive(Clone, Copy)]
pub(crate) struct PageRequest {
    /// From the page before, if any.
    pub before: Option<Cursor>,
    pub size: u32,
}

impl PageRequest {
    /// Every item has a cursor below this.
    pub fn end(self) -> Cursor {
        self.before.unwrap_or(Cursor::MAX)
    }

    /// How many rows to read: one more than the page holds shows whether there is another.
    pub fn rows(self) -> u32 {
        self.size + 1
    }

    /// A row without an item is damaged, and is left out.
    pub fn page_of<T>(self, mut rows: Vec<(Cursor, Option<T>)>) -> Page<T> {
        let has_more = rows.len() > self.size as usize;
        rows.truncate(self.size as usize);
        let next = rows.last().filter(|_| has_more).map(|&(cursor, _)| cursor);
        Page { items: rows.into_iter().filter_map(|(_, item)| item).collect(), next }
    }
}

pub(crate) struct Page<T> {
    pub items: Vec<T>,
    /// Where the next page starts, if there is one.
    pub next: Option<Cursor>,
}
