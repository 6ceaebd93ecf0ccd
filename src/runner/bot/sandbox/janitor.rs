//! Ending the sandboxes that are still being set up when we are killed.
//!
//! Bubblewrap asks to die with its parent only once it has started the bot, so SIGKILL at the wrong moment would leave
//! that bot running. A shell that outlives us is therefore told of each sandbox's process group.

use std::io::{self, PipeReader, PipeWriter, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

/// It reads `NUMBER GROUP` to note a group and `NUMBER` to forget it, and kills those that are left at the end of input.
const SCRIPT: &str = r#"
trap '' HUP INT TERM
while read -r number group; do
  if [ "$group" ]; then eval "group_$number=$group"; else unset "group_$number"; fi
done
set | while IFS== read -r name group; do
  case $name in group_*) eval "kill -s KILL -- -$group" ;; esac
done"#;

/// With the reading end too, so that a write never raises SIGPIPE.
static PIPE: OnceLock<(PipeReader, PipeWriter)> = OnceLock::new();

pub(super) fn start() -> io::Result<()> {
    let (reader, writer) = io::pipe()?;
    rustix::io::ioctl_fionbio(&writer, true)?;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", SCRIPT]).env_clear().current_dir("/").process_group(0);
    shell.stdin(reader.try_clone()?).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    PIPE.get_or_init(|| (reader, writer));
    Ok(())
}

/// It makes no allocation.
fn tell(line: std::fmt::Arguments) {
    let mut buffer = io::Cursor::new([0; 64]);
    if let (Some((_, writer)), Ok(())) = (PIPE.get(), writeln!(buffer, "{line}")) {
        let _ = rustix::io::write(writer, &buffer.get_ref()[..buffer.position() as usize]);
    }
}

/// A sandbox is in the janitor's care until this is dropped.
pub(crate) struct Ward(u64);

impl Ward {
    /// The child itself tells of its group, so that there is no moment at which it runs unknown.
    #[allow(unsafe_code, reason = "system calls between fork and exec")]
    pub fn of(bubblewrap: &mut tokio::process::Command) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let number = COUNT.fetch_add(1, Ordering::Relaxed);
        // SAFETY: the closure only makes system calls, and neither allocates nor takes a lock.
        unsafe {
            bubblewrap.pre_exec(move || {
                tell(format_args!("{number} {}", std::process::id()));
                Ok(())
            });
        }
        Self(number)
    }
}

impl Drop for Ward {
    fn drop(&mut self) {
        tell(format_args!("{}", self.0));
    }
}
