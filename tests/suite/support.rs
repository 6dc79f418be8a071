//! Runs the binary as a user would, and locks what it prints in `snapshots/`.

use std::io::Write;
use std::process::{Command, Stdio};

pub const BINARY: &str = env!("CARGO_BIN_EXE_oddsmith");
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A finished run.
pub struct Run {
    line: String,
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

/// The command with nothing in its environment that shapes the output.
pub fn unshaped(mut command: Command) -> Command {
    for name in ["COLUMNS", "NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE"] {
        command.env_remove(name);
    }
    command
}

/// The binary, started in the repository's root.
pub fn command(args: &[&str]) -> Command {
    let mut command = unshaped(Command::new(BINARY));
    command.args(args).current_dir(ROOT);
    command
}

pub fn run(args: &[&str]) -> Run {
    run_with_input(args, "")
}

pub fn run_with_input(args: &[&str], input: impl AsRef<[u8]>) -> Run {
    finish(&mut command(args), input.as_ref())
}

/// Feeds `input` to a command, and waits for it.
pub fn finish(command: &mut Command, input: &[u8]) -> Run {
    let quoted = |word: &std::ffi::OsStr| match word.to_string_lossy() {
        word if word.chars().all(|c| c.is_alphanumeric() || "-_./=:%".contains(c)) => format!(" {word}"),
        word => format!(" '{word}'"),
    };
    let line = format!("oddsmith{}", command.get_args().map(quoted).collect::<String>());
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // The command may end without reading its input.
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let status = output.status.code().unwrap_or_else(|| panic!("`{line}` died: {}", output.status));
    Run {
        line,
        status,
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

/// The answer under `--format plain`, without its last line end. The run must succeed.
#[track_caller]
pub fn plain(args: &[&str]) -> String {
    run(&[args, &["--format", "plain"]].concat()).answer().to_owned()
}

impl Run {
    /// Standard output without its last line end. The run must have succeeded.
    #[track_caller]
    pub fn answer(&self) -> &str {
        assert_eq!(self.status, 0, "{self}");
        self.stdout.trim_end_matches('\n')
    }

    /// The message of a run that must have ended with `status` and printed no result.
    #[track_caller]
    pub fn refusal(&self, status: i32) -> &str {
        assert!(self.status == status && self.stdout.is_empty() && !self.stderr.is_empty(), "{self}");
        &self.stderr
    }
}

/// The run as it would look in a terminal.
impl std::fmt::Display for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "$ {}\n{}", self.line, self.stdout)?;
        if !self.stderr.is_empty() {
            write!(f, "[stderr]\n{}", self.stderr)?;
        }
        if self.status == 0 { Ok(()) } else { writeln!(f, "[status {}]", self.status) }
    }
}

/// Holds `text` against `snapshots/NAME.snap`.
pub fn snapshot(name: &str, text: impl ToString) {
    insta::with_settings!({snapshot_path => "../../snapshots", prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, text.to_string());
    });
}

/// Runs each command line, and holds the whole transcript against `snapshots/NAME.snap`.
pub fn snapshot_runs(name: &str, lines: &[&[&str]]) {
    snapshot(name, lines.iter().map(|args| run(args).to_string()).collect::<Vec<_>>().join("\n"));
}

/// A number from the environment, for the long tests.
pub fn setting(name: &str, usual: u64) -> u64 {
    std::env::var(name).map_or(usual, |value| value.parse().expect(name))
}
