//! The option that changes when the rules fire.

use anyhow::Context;
use iotrace_analysis::diagnosis::Thresholds;
use iotrace_counters::Text;

#[derive(clap::Args)]
pub(crate) struct ThresholdOptions {
    /// Change a threshold of the rules. `iotrace diagnose --rules` lists them
    #[arg(long = "threshold", value_name = "NAME=VALUE", value_delimiter = ',')]
    thresholds: Vec<String>,
}

impl ThresholdOptions {
    pub(crate) fn parse(&self) -> anyhow::Result<Thresholds> {
        let mut thresholds = Thresholds::default();
        for setting in &self.thresholds {
            thresholds
                .set(setting)
                .with_context(|| format!("--threshold {}", Text::from(setting.as_str())))?;
        }
        Ok(thresholds)
    }
}
