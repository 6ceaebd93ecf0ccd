//! A limit on a bot's memory, as people write it and as runtimes are told of it.

use std::fmt;
use std::str::FromStr;

use crate::engine::text::quote;

const LEAST_MEGABYTES: u64 = 16;
const MOST_MEGABYTES: u64 = 1 << 20;
/// About what a JVM or Node takes beside its heap.
const RUNTIME_MEGABYTES: u64 = 96;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Memory {
    megabytes: u64,
}

impl Memory {
    /// For a sandboxed bot that is given none.
    pub const IN_SANDBOX: Self = Self { megabytes: 1024 };
    pub const FOR_BUILDS: Self = Self { megabytes: 2048 };

    pub(super) fn bytes(self) -> u64 {
        self.megabytes << 20
    }

    /// These runtimes size their heaps by the machine's memory, and would pass the limit before collecting garbage.
    pub(super) fn hints(self) -> [(&'static str, String); 3] {
        let reserve = RUNTIME_MEGABYTES.max(self.megabytes / 4);
        let heap = self.megabytes.saturating_sub(reserve).max(self.megabytes / 4);
        [
            ("JAVA_TOOL_OPTIONS", format!("-Xmx{heap}m")),
            ("NODE_OPTIONS", format!("--max-old-space-size={heap}")),
            ("GOMEMLIMIT", format!("{heap}MiB")),
        ]
    }
}

impl FromStr for Memory {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.trim().to_lowercase();
        let (number, unit) = lower.split_at(lower.find(char::is_alphabetic).unwrap_or(lower.len()));
        let megabytes = match (number.trim().parse::<f64>(), unit) {
            (Ok(number), "m" | "mb" | "mib") => number as u64,
            (Ok(number), "g" | "gb" | "gib") => (number * 1024.0) as u64,
            _ => return Err(format!("needs a size with its unit, such as \"512MB\" or \"2GB\", not {}", quote(text))),
        };
        if !(LEAST_MEGABYTES..=MOST_MEGABYTES).contains(&megabytes) {
            return Err(format!("must be {LEAST_MEGABYTES}MB to {}GB, not {}", MOST_MEGABYTES >> 10, quote(text)));
        }
        Ok(Self { megabytes })
    }
}

impl fmt::Display for Memory {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}MB", self.megabytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_people_type_them() {
        for typed in ["512MB", " 512 mb ", "512M", "512MiB", "0.5GB", ".5g"] {
            assert_eq!(typed.parse::<Memory>().map(Memory::bytes), Ok(512 << 20), "{typed}");
        }
        for typed in ["", "512", "MB", "1MB", "-1GB", "1,5GB", "512KB", "2000GB", "infGB", "1GB 2MB"] {
            assert!(typed.parse::<Memory>().is_err(), "{typed}");
        }
    }
}
