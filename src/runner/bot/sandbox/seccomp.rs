//! The system calls that a sandboxed bot is refused, and the open files that it does not inherit.

use std::io::{self, Write};
use std::os::fd::AsRawFd;

use libc::{BPF_ABS, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_LD, BPF_RET, BPF_W, SECCOMP_RET_ALLOW, SECCOMP_RET_ERRNO};
use tokio::process::Command;

const REFUSED: [libc::c_long; 14] = [
    // Memory that is no process's, and so would not be counted.
    libc::SYS_memfd_create,
    libc::SYS_memfd_secret,
    libc::SYS_shmget,
    libc::SYS_msgget,
    libc::SYS_semget,
    // The organiser's keyring has no namespace.
    libc::SYS_add_key,
    libc::SYS_keyctl,
    libc::SYS_request_key,
    // Taking over the process that ends the sandbox when we die.
    libc::SYS_ptrace,
    libc::SYS_process_vm_writev,
    // The usual ways into the kernel's own bugs.
    libc::SYS_bpf,
    libc::SYS_io_uring_setup,
    libc::SYS_perf_event_open,
    libc::SYS_userfaultfd,
];

/// Where `seccomp_data` has them.
const NUMBER_OFFSET: u32 = 0;
const ARCHITECTURE_OFFSET: u32 = 4;
/// The x32 ABI has the same calls again from here up.
const X32_NUMBERS: u32 = 0x4000_0000;

/// In classic BPF. A refused call fails as if the kernel lacked it, which runtimes are used to.
fn filter() -> io::Result<Vec<u8>> {
    // The kernel's AUDIT_ARCH values.
    let architecture: u32 = match std::env::consts::ARCH {
        "x86_64" => 0xc000_003e,
        "aarch64" => 0xc000_00b7,
        other => return Err(io::Error::other(format!("there is no system call filter for {other}"))),
    };
    let instruction = |code: u32, skips: [u8; 2], operand: u32| {
        [&(code as u16).to_ne_bytes()[..], &skips, &operand.to_ne_bytes()].concat()
    };
    let load = |offset| instruction(BPF_LD | BPF_W | BPF_ABS, [0, 0], offset);
    let refuse = instruction(BPF_RET, [0, 0], SECCOMP_RET_ERRNO | libc::ENOSYS as u32);
    let refuse_if = |test, operand| [instruction(BPF_JMP | test, [0, 1], operand), refuse.clone()].concat();
    let mut program = vec![load(ARCHITECTURE_OFFSET), instruction(BPF_JMP | BPF_JEQ, [1, 0], architecture)];
    program.extend([refuse.clone(), load(NUMBER_OFFSET), refuse_if(BPF_JGE, X32_NUMBERS)]);
    program.extend(REFUSED.map(|number| refuse_if(BPF_JEQ, number as u32)));
    program.push(instruction(BPF_RET, [0, 0], SECCOMP_RET_ALLOW));
    Ok(program.concat())
}

/// Hands bubblewrap the filter through a pipe, and no other file but its standard three.
#[allow(unsafe_code, reason = "system calls between fork and exec")]
pub(super) fn add_to(bubblewrap: &mut Command) -> io::Result<()> {
    let (reader, mut writer) = io::pipe()?;
    writer.write_all(&filter()?)?;
    bubblewrap.args(["--seccomp", &reader.as_raw_fd().to_string()]);
    // SAFETY: the closure makes two system calls that take no pointer, and neither allocates nor takes a lock.
    unsafe {
        bubblewrap.pre_exec(move || {
            if libc::syscall(libc::SYS_close_range, 3, libc::c_uint::MAX, libc::CLOSE_RANGE_CLOEXEC) != 0 {
                return Err(io::Error::last_os_error());
            }
            Ok(rustix::io::fcntl_setfd(&reader, rustix::io::FdFlags::empty())?)
        });
    }
    Ok(())
}
