//! Builds the files of `config/`, and the name of the commit, into the binary.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rustc-env=BUILT_FROM={}", commit().unwrap_or_else(|| "unknown".into()));
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../config");
    println!("cargo::rerun-if-changed={}", root.display());
    let mut files = Vec::new();
    collect(&root, &mut files)?;
    files.sort();
    let mut table = String::from("&[\n");
    for path in files {
        let name = path.strip_prefix(&root)?.to_string_lossy().replace('\\', "/");
        writeln!(table, "({name:?}, include_bytes!({path:?})),")?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("built_in.rs"), table + "]")?)
}

/// `SOURCE_COMMIT` is for builds outside a repository, such as the image's.
fn commit() -> Option<String> {
    println!("cargo::rerun-if-env-changed=SOURCE_COMMIT");
    if let Some(given) = env::var("SOURCE_COMMIT").ok().filter(|given| !given.is_empty()) {
        return Some(given);
    }
    let git = |arguments: &[&str]| {
        let output = Command::new("git").args(arguments).output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    };
    let moves = git(&["rev-parse", "--git-path", "logs/HEAD"])?;
    if Path::new(&moves).exists() {
        println!("cargo::rerun-if-changed={moves}");
    }
    git(&["rev-parse", "--short=12", "HEAD"])
}

fn collect(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() { collect(&path, files)? } else { files.push(path) }
    }
    Ok(())
}
