//! The `wego-server` command.

fn main() -> std::process::ExitCode {
    wego_server::main()
}
