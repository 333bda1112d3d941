//! The binary, with a store of its own.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// Runs in a folder of its own, with private addresses allowed and no delay, unless a flag says otherwise.
pub struct Deepsonde {
    folder: TempDir,
    database: Option<String>,
}

pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// A process that is killed when this is dropped.
pub struct Running {
    child: Child,
    logs: [PathBuf; 2],
}

impl Deepsonde {
    pub fn new() -> Self {
        let database = std::env::var("DEEPSONDE_TEST_DATABASE").ok().map(|server| {
            let schema = format!("test_{:x}", fastrand::u64(..));
            let made = Command::new("psql").args(["-qc", &format!("CREATE SCHEMA {schema}"), &server]).status();
            assert!(made.unwrap().success(), "cannot create a schema in DEEPSONDE_TEST_DATABASE");
            format!("{server}?options=-csearch_path%3D{schema}")
        });
        Self { database, ..Self::on_sqlite() }
    }

    pub fn on_sqlite() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), database: None }
    }

    pub fn is_on_postgres(&self) -> bool {
        self.database.is_some()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes a file that commands can then name as `name`.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    /// Writes the settings file that all later commands use.
    pub fn settings(&self, toml: &str) {
        self.write("settings.toml", toml);
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_deepsonde"));
        command.args(arguments).current_dir(self.folder.path()).stdin(Stdio::null()).env_clear();
        command.env("HOME", self.folder.path()).env("DEEPSONDE_DATA", self.path("data"));
        command.env("DEEPSONDE_ALLOW_PRIVATE", "127.0.0.0/8").env("DEEPSONDE_DELAY", "0");
        command.envs(self.database.iter().map(|url| ("DEEPSONDE_DATABASE", url)));
        command
            .envs(Some(self.path("settings.toml")).filter(|path| path.exists()).map(|it| ("DEEPSONDE_SETTINGS", it)));
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(arguments), b"")
    }

    /// Runs a command that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> Outcome {
        let outcome = self.run(arguments);
        assert_eq!(outcome.status, Some(0), "{arguments:?} said: {}", outcome.stderr);
        outcome
    }

    /// The objects that a command prints with `--json`.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Vec<Value> {
        self.ok(&[arguments, &["--json"]].concat()).objects()
    }

    /// Runs a command that must end with this status and name the cause.
    #[track_caller]
    pub fn fails(&self, arguments: &[&str], status: i32, cause: &str) {
        let outcome = self.run(arguments);
        assert_eq!(outcome.status, Some(status), "{arguments:?} said: {}", outcome.stderr);
        assert!(outcome.stderr.contains(cause), "{arguments:?} does not say \"{cause}\": {}", outcome.stderr);
    }

    pub fn start(&self, arguments: &[&str]) -> Running {
        let logs = ["out", "err"].map(|stream| self.path(&format!("{:x}.{stream}", fastrand::u64(..))));
        let [stdout, stderr] = logs.each_ref().map(|path| std::fs::File::create(path).unwrap());
        Running { child: self.command(arguments).stdout(stdout).stderr(stderr).spawn().unwrap(), logs }
    }

    /// Brings everything in the frontier this many hours nearer to being due.
    pub fn let_hours_pass(&self, hours: u64) {
        self.change_store(&format!("UPDATE addresses SET due_at = due_at - {}", hours * 3_600_000));
    }

    /// For what only the passing of time could do.
    pub fn change_store(&self, sql: &str) {
        match &self.database {
            Some(url) => assert!(Command::new("psql").args(["-qc", sql, url]).status().unwrap().success()),
            None => rusqlite::Connection::open(self.path("data/deepsonde.sqlite")).unwrap().execute_batch(sql).unwrap(),
        }
    }

    /// The addresses of the catalogued services, in order.
    pub fn service_urls(&self) -> Vec<String> {
        texts(&self.json(&["services"]), "url")
    }
}

/// One text field of each object.
pub fn texts(objects: &[Value], field: &str) -> Vec<String> {
    objects.iter().map(|object| object[field].as_str().unwrap_or_default().to_owned()).collect()
}

impl Outcome {
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }

    pub fn objects(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

impl Running {
    pub fn stdout(&self) -> String {
        read(&self.logs[0])
    }

    pub fn stderr(&self) -> String {
        read(&self.logs[1])
    }

    /// Presses Ctrl-C and waits for the end.
    pub fn interrupt(self) -> Outcome {
        assert!(Command::new("kill").args(["-INT", &self.child.id().to_string()]).status().unwrap().success());
        self.wait()
    }

    /// As `kill -9` does.
    pub fn kill(mut self) -> Outcome {
        self.child.kill().unwrap();
        self.wait()
    }

    pub fn wait(mut self) -> Outcome {
        super::wait_until("the process ends", || self.child.try_wait().unwrap().is_some());
        Outcome { status: self.child.wait().unwrap().code(), stdout: self.stdout(), stderr: self.stderr() }
    }
}

fn read(log: &Path) -> String {
    String::from_utf8_lossy(&std::fs::read(log).unwrap()).into_owned()
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
