//! Running a program to its end, as a compiler is run.

use std::sync::Arc;
use std::time::Duration;

use super::fault::Fault;
use super::{Host, Log, Program};

const LONGEST_BUILD: Duration = Duration::from_secs(60);

/// Its stdout and stderr go to `log`. An error reads on from "the build".
pub(crate) async fn build(program: &Program, host: &Arc<Host>, log: &Log) -> Result<(), String> {
    let run = async {
        let mut process = match host.start(program, log, None, Duration::from_secs(1)).await {
            Ok(process) => process,
            Err(fault) => return fault,
        };
        process.ask("").await;
        process.end_input();
        loop {
            match process.line().await {
                Ok(line) => log.write(None, format!("{line}\n").as_bytes()),
                Err(Fault::ClosedOutput) => return process.end().await,
                Err(fault) => return fault,
            }
        }
    };
    match tokio::time::timeout(LONGEST_BUILD, run).await {
        Ok(Fault::Exited(status)) if status.success() => Ok(()),
        Ok(Fault::Exited(status)) => Err(format!("failed ({status})")),
        Ok(Fault::Flood) => Err("wrote too much to stdout".into()),
        Ok(fault) => Err(fault.to_string()),
        Err(_) => Err(format!("took more than {} s", LONGEST_BUILD.as_secs())),
    }
}
