//! A process's memory, as Linux reports it.

use anyhow::Context;

const NEEDS_LINUX: &str = "cannot read the server's memory: this benchmark needs Linux";

fn status_bytes(process: u32, field: &str) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix(field))?.trim().strip_suffix(" kB")?;
    Some(kibibytes.parse::<u64>().ok()? * 1024)
}

pub(super) fn peak_bytes(process: u32) -> anyhow::Result<u64> {
    status_bytes(process, "VmHWM:").context(NEEDS_LINUX)
}

pub(super) fn resident_bytes(process: u32) -> anyhow::Result<u64> {
    status_bytes(process, "VmRSS:").context(NEEDS_LINUX)
}
