//! A list that only grows, and that no reader or writer ever waits for.

use once_cell::race::OnceBox;

pub(super) struct AppendOnlyList<T>(OnceBox<(T, AppendOnlyList<T>)>);

impl<T> AppendOnlyList<T> {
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
