//! Ends the process groups of a run that was killed before it could end them itself.
//!
//! One small shell is told of each group as it starts and ends. Its input closes when this process dies, however it
//! dies, and it then kills the groups that are left.

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

const SCRIPT: &str = r#"
live=' '
while read -r change group; do
  case $change in
    +) live="$live$group " ;;
    -) live="${live%% $group *} ${live#* $group }" ;;
  esac
done
for group in $live; do kill -s KILL -- "-$group"; done
"#;

static REAPER: LazyLock<Option<Child>> = LazyLock::new(|| {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", SCRIPT]).current_dir("/").process_group(0);
    let started = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    started.inspect_err(|error| tracing::warn!("children will outlive a run that is killed: /bin/sh: {error}")).ok()
});

pub(crate) fn watch(group: u32) {
    tell('+', group);
}

pub(crate) fn forget(group: u32) {
    tell('-', group);
}

fn tell(change: char, group: u32) {
    if let Some(mut input) = REAPER.as_ref().and_then(|shell| shell.stdin.as_ref()) {
        // One short write, so that lines from several threads do not mix.
        let _ = input.write_all(format!("{change} {group}\n").as_bytes());
    }
}
