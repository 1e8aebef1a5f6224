//! Gives a file behind a [`MockMount`](crate::MockMount) a layout, in the bytes of Lustre's `lustre_user.h`.

use std::path::Path;

/// Each component is where it ends, and its targets. Several make a progressive layout.
#[track_caller]
pub fn set(backing_file: &Path, stripe_size: u32, components: &[(u64, &[u32])]) {
    let layouts: Vec<_> = components.iter().map(|(_, targets)| plain(stripe_size, targets)).collect();
    let mut attribute = Vec::new();
    if components.len() > 1 {
        // `lov_comp_md_v1`, and a `lov_comp_md_entry_v1` for each component.
        attribute = [
            &0x0bd6_0bd0_u32.to_le_bytes()[..],
            &[0; 10],
            &(components.len() as u16).to_le_bytes(),
            &[0; 16],
        ]
        .concat();
        let (mut start, mut offset) = (0_u64, 32 + 48 * components.len() as u32);
        for (id, (&(end, _), layout)) in (1_u32..).zip(components.iter().zip(&layouts)) {
            const INSTANTIATED: u32 = 0x10;
            attribute.extend([id, INSTANTIATED].map(u32::to_le_bytes).as_flattened());
            attribute.extend([start, end].map(u64::to_le_bytes).as_flattened());
            attribute.extend([offset, layout.len() as u32, 0, 0, 0, 0].map(u32::to_le_bytes).as_flattened());
            (start, offset) = (end, offset + layout.len() as u32);
        }
    }
    attribute.extend(layouts.concat());
    rustix::fs::setxattr(backing_file, "user.lustre.lov", &attribute, rustix::fs::XattrFlags::empty())
        .expect("the temporary folder takes extended attributes");
}

/// `lov_user_md_v1`, and a `lov_user_ost_data_v1` for each target.
fn plain(stripe_size: u32, targets: &[u32]) -> Vec<u8> {
    const RAID0: u32 = 1;
    let header = [0x0bd1_0bd0, RAID0, 0, 0, 0, 0, stripe_size, targets.len() as u32];
    let targets = targets.iter().flat_map(|&target| [0, 0, 0, 0, 0, target]);
    header.into_iter().chain(targets).flat_map(u32::to_le_bytes).collect()
}
