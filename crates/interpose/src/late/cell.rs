//! Values that are found once for each time that a library is loaded.

use once_cell::race::OnceBox;

use super::Library;

/// A list that only grows, and that no reader or writer ever waits for.
pub(super) struct Chain<T>(OnceBox<(T, Chain<T>)>);

impl<T> Chain<T> {
    pub(super) const fn new() -> Self {
        Self(OnceBox::new())
    }

    #[inline]
    pub(super) fn iter(&self) -> impl Iterator<Item = &T> {
        std::iter::successors(self.0.get(), |(_, rest)| rest.0.get()).map(|(item, _)| item)
    }

    /// The first item that is `wanted`, which is `item` unless there already is one.
    #[cold]
    pub(super) fn find_or_push(&self, wanted: impl Fn(&T) -> bool, item: T) -> &T {
        let (mut link, mut spare) = (self, Box::new((item, Self::new())));
        loop {
            let refused = link.0.set(spare).err();
            let (held, rest) = link.0.get().expect("the cell was just set");
            match refused {
                Some(refused) if !wanted(held) => (link, spare) = (rest, refused),
                _ => return held,
            }
        }
    }
}

/// A value that belongs to a library, and is found anew if that library is closed and loaded again.
pub(crate) struct WhileLoaded<T>(Chain<(&'static Library, T)>);

impl<T> WhileLoaded<T> {
    pub(crate) const fn new() -> Self {
        Self(Chain::new())
    }

    /// Racing threads may each run `find`; all get the same value. A failure is not remembered.
    #[inline]
    pub(crate) fn get(
        &self,
        find: impl FnOnce() -> Option<(&'static Library, T)>,
    ) -> Option<(&'static Library, &T)> {
        let (library, value) = match self.0.iter().find(|entry| Self::is_current(entry)) {
            Some(entry) => entry,
            None => self.0.find_or_push(Self::is_current, find()?),
        };
        Some((library, value))
    }

    #[inline]
    fn is_current((library, _): &(&'static Library, T)) -> bool {
        library.is_loaded()
    }
}
