//! The LUSTRE module: how a file is striped.

use iotrace_counters::Text;
use iotrace_logfmt::{Component, Striping};

use crate::error::Fault;
use crate::names::printable;
use crate::region::{Region, RegionWriter, until_nul};

pub(crate) const VERSION: u32 = 2;
const POOL_LEN: usize = 16;
/// The stripe size of components that Darshan made room for and never filled.
const UNUSED: i64 = -1;

/// What follows the id and rank.
pub(crate) fn decode(region: &mut Region, version: u32) -> Result<Vec<Component>, Fault> {
    if version == 1 {
        let [_targets, _metadata_targets, _first_target, stripe_size, stripes] = region.array()?;
        let (pool, targets) = (Text::default(), region.words(stripes)?.collect());
        let [pattern, flags, start, end, mirror] = [-1, -1, 0, -1, -1];
        return Ok(vec![Component { stripe_size, pattern, flags, start, end, mirror, pool, targets }]);
    }
    let [count, stripes] = region.array()?;
    let mut components = Vec::new();
    for _ in 0..count {
        let [stripe_size, stripes, pattern, flags, start, end, mirror] = region.array()?;
        let (pool, targets) = (until_nul(region.bytes(POOL_LEN)?).into(), Vec::new());
        components
            .push((stripes, Component { stripe_size, pattern, flags, start, end, mirror, pool, targets }));
    }
    let mut targets = region.words(if count > 0 { stripes } else { 0 })?;
    let used = components.into_iter().take_while(|(_, component)| component.stripe_size != UNUSED);
    used.map(|(stripes, component)| {
        let stripes = usize::try_from(stripes).ok().filter(|&stripes| stripes <= targets.len());
        let stripes = stripes.ok_or(Fault::Malformed("a component has more stripes than its file"))?;
        Ok(Component { targets: targets.by_ref().take(stripes).collect(), ..component })
    })
    .collect()
}

pub(crate) fn encode(striping: &Striping, rank: i64, region: &mut RegionWriter) {
    let targets = || striping.components.iter().flat_map(|component| component.targets.iter().copied());
    region.words([striping.id as i64, rank, striping.components.len() as i64, targets().count() as i64]);
    for part in &striping.components {
        let stripes = part.targets.len() as i64;
        region.words([
            part.stripe_size,
            stripes,
            part.pattern,
            part.flags,
            part.start,
            part.end,
            part.mirror,
        ]);
        region.padded(&printable(&part.pool), POOL_LEN);
    }
    region.words(targets());
    region.end_record();
}
