//! Merges the records that a file's threads have into one for each layer. Its memory serves file after file.

use iotrace_counters::{Counter, Direction, Kind, Layer, Rank, Record, Tallied};

/// The sizes and strides that a file's threads saw. The four most frequent are chosen from all at once.
#[derive(Default)]
pub(super) struct Seen {
    pub(super) accesses: Vec<Tallied>,
    pub(super) strides: Vec<Tallied>,
}

impl Seen {
    pub(super) fn len(&self) -> usize {
        self.accesses.len() + self.strides.len()
    }
}

struct Merged {
    record: Record,
    seen: Seen,
    parts: usize,
}

pub(super) struct ThreadMerge {
    by_layer: [Merged; Layer::BUILT_IN.len()],
    /// Those that have parts, in the order of their first.
    layers: Vec<Layer>,
    later_part: Record,
}

impl Default for ThreadMerge {
    fn default() -> Self {
        let blank = || Record::new(Layer::POSIX, Rank::All, "");
        let by_layer = Layer::BUILT_IN.map(|_| Merged { record: blank(), seen: Seen::default(), parts: 0 });
        Self { by_layer, layers: Vec::new(), later_part: blank() }
    }
}

impl ThreadMerge {
    /// `fill` must overwrite the record that it is given.
    #[inline]
    pub(super) fn add(&mut self, layer: Layer, fill: impl FnOnce(&mut Record, &mut Seen)) {
        let Merged { record, seen, parts } = &mut self.by_layer[layer.index()];
        fill(if *parts == 0 { record } else { &mut self.later_part }, seen);
        if *parts == 0 {
            self.layers.push(layer)
        } else {
            record.merge(&self.later_part)
        }
        *parts += 1;
    }

    /// Gives away the file's records, and is then ready for the next file.
    #[inline]
    pub(super) fn finish(&mut self, mut give: impl FnMut(&Record)) {
        self.layers.drain(..).for_each(|layer| give(self.by_layer[layer.index()].finish()));
    }
}

impl Merged {
    fn finish(&mut self) -> &Record {
        let Self { record, seen, parts } = self;
        if !seen.accesses.is_empty() {
            record.set_accesses(&mut seen.accesses);
            seen.accesses.clear();
        }
        if !seen.strides.is_empty() {
            record.set_strides(&mut seen.strides);
            seen.strides.clear();
        }
        if std::mem::take(parts) > 1 && record.kind != Kind::Condensed {
            // Calls of several threads overlap. Together they took no longer than from the first to the last.
            for direction in Direction::BOTH {
                let syncs = direction.pick(0, record.get(Counter::F_SYNC_TIME));
                let span = record.get(direction.end()).saturating_sub(record.get(direction.start()));
                record.set(
                    direction.time(),
                    record.get(direction.time()).min(span.max(0).saturating_add(syncs)),
                );
            }
        }
        record
    }
}
