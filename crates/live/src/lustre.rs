//! A file's layout on Lustre, from its `lustre.lov` attribute.

use iotrace_counters::Text;
use iotrace_logfmt::Component;

/// The magic numbers of `lov_user_md_v1`, of `lov_user_md_v3`, which adds a pool, and of `lov_comp_md_v1`.
const PLAIN: i64 = 0x0bd1_0bd0;
const IN_POOL: i64 = 0x0bd3_0bd0;
const COMPOSITE: i64 = 0x0bd6_0bd0;
const HEADER_LEN: usize = 32;
const POOL_LEN: usize = 16;
const TARGET_LEN: usize = 24;
const ENTRY_LEN: usize = 48;
/// `LCME_FL_INIT`: the file has grown into the component, which now has its targets.
const INSTANTIATED: i64 = 0x10;
/// `LOV_MAX_STRIPE_COUNT`. Higher counts stand for "all targets".
const MOST_STRIPES: i64 = 2000;

/// The components that are in use. `None` for a kind of layout that is not known.
pub fn components(attribute: &[u8]) -> Option<Vec<Component>> {
    if number::<4>(attribute, 0)? != COMPOSITE {
        return Some(vec![plain(attribute)?]);
    }
    let entries =
        attribute.get(HEADER_LEN..)?.chunks_exact(ENTRY_LEN).take(number::<2>(attribute, 14)? as usize);
    let component = |entry: &[u8]| {
        let flags = number::<4>(entry, 4).filter(|flags| flags & INSTANTIATED != 0)?;
        let (offset, len) = (number::<4>(entry, 24)? as usize, number::<4>(entry, 28)? as usize);
        Some(Component {
            flags,
            start: number::<8>(entry, 8)?,
            end: number::<8>(entry, 16)?,
            mirror: number::<4>(entry, 0)? >> 16 & 0x7fff,
            ..plain(attribute.get(offset..offset + len)?)?
        })
    };
    Some(entries.filter_map(component).collect())
}

fn plain(layout: &[u8]) -> Option<Component> {
    let pool_len = match number::<4>(layout, 0)? {
        PLAIN => 0,
        IN_POOL => POOL_LEN,
        _ => return None,
    };
    let (pool, targets) = layout.get(HEADER_LEN..)?.split_at_checked(pool_len)?;
    let stripes = number::<2>(layout, 28).filter(|&stripes| stripes <= MOST_STRIPES)?;
    // From the bits of `LOV_PATTERN_*` to the numbers of `LLAPI_LAYOUT_*`.
    let pattern = match number::<4>(layout, 4)? {
        bits if bits & 0x100 != 0 => 2,
        bits if bits & 0x200 != 0 => 4,
        _ => 0,
    };
    Some(Component {
        stripe_size: number::<4>(layout, 24)?,
        pattern,
        flags: 0,
        start: 0,
        end: -1,
        mirror: 0,
        pool: Text::from(pool.split(|&byte| byte == 0).next()?),
        targets: (0..stripes as usize)
            .map(|at| number::<4>(targets, at * TARGET_LEN + 20).unwrap_or(-1))
            .collect(),
    })
}

/// The little-endian number of `LEN` bytes at `offset`.
fn number<const LEN: usize>(bytes: &[u8], offset: usize) -> Option<i64> {
    Some(
        bytes
            .get(offset..)?
            .first_chunk::<LEN>()?
            .iter()
            .rev()
            .fold(0, |high, &byte| high << 8 | i64::from(byte)),
    )
}
