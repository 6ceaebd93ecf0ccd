//! A process's memory, as Linux reports it.

use anyhow::Context;

fn status_bytes(process: u32, field: &str) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix(field))?.trim().strip_suffix(" kB")?;
    Some(kibibytes.parse::<u64>().ok()? * 1024)
}

pub(super) fn own_peak_bytes() -> Option<u64> {
    status_bytes(std::process::id(), "VmHWM:")
}

pub(super) fn resident_bytes(process: u32) -> anyhow::Result<u64> {
    status_bytes(process, "VmRSS:").context("cannot read the server's memory: this benchmark needs Linux")
}
