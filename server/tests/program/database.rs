//! A real PostgreSQL of a test's own, from Debian's packages.

use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::running::{free_address, run};

pub(crate) struct Database {
    folder: TempDir,
    port: u16,
}

/// PostgreSQL refuses to run as root.
fn as_its_user(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new("runuser");
    command.args(["-u", "postgres", "--"]).arg(program);
    command
}

impl Database {
    /// It offers TLS, with a certificate for `localhost` that `root` has signed.
    pub(crate) fn start() -> Self {
        let database = Self { folder: tempfile::tempdir().unwrap(), port: free_address().port() };
        assert!(run(Command::new("chown").arg("postgres").arg(database.folder.path())).0);
        let new_key = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
        for (program, arguments) in [
            (Self::tool("initdb"), "-D data -A trust -E UTF8 --no-sync".to_owned()),
            ("openssl".into(), format!("{new_key} -keyout root.key -out root.crt -subj /CN=root")),
            (
                "openssl".into(),
                format!("{new_key} -keyout other.key -out other.crt -subj /CN=other"),
            ),
            (
                "openssl".into(),
                format!(
                    "{new_key} -keyout data/server.key -out data/server.crt -subj /CN=localhost -CA root.crt -CAkey root.key \
                -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE"
                ),
            ),
        ] {
            let (done, output) =
                run(as_its_user(program).args(arguments.split(' ')).current_dir(&database.folder));
            assert!(done, "{output}");
        }
        database.control("start");
        database
    }

    fn tool(name: &str) -> PathBuf {
        let versions =
            std::fs::read_dir("/usr/lib/postgresql").expect("PostgreSQL is not installed");
        versions.map(|version| version.unwrap().path().join("bin").join(name)).max().unwrap()
    }

    /// `stop` is as abrupt as a crash.
    pub(crate) fn control(&self, action: &str) {
        let options = format!("-p {} -k '' -c listen_addresses=127.0.0.1 -c ssl=on", self.port);
        let mut command = as_its_user(Self::tool("pg_ctl"));
        command.args(["-D", "data", "-l", "log", "-w", "-m", "immediate", "-o", &options, action]);
        let (done, output) = run(command.current_dir(&self.folder));
        assert!(done || action == "stop", "{output}");
    }

    pub(crate) fn url(&self) -> String {
        format!("postgres://postgres@localhost:{}/postgres", self.port)
    }

    /// `root`, or `other`, which has signed nothing.
    pub(crate) fn certificate(&self, name: &str) -> String {
        self.folder.path().join(name).with_extension("crt").display().to_string()
    }

    pub(crate) fn connect(&self) -> postgres::Client {
        postgres::Client::connect(&self.url(), postgres::NoTls).unwrap()
    }

    pub(crate) fn count(&self, from: &str) -> i64 {
        self.connect().query_one(&format!("SELECT count(*) FROM {from}"), &[]).unwrap().get(0)
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        self.control("stop");
    }
}
