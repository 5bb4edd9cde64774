//! `wego-play`: a client whose screen is a page on loopback, or a gateway that hosts the page for many.

mod address;
mod backend;
mod gateway;
mod http;
mod page;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::Parser;
use wego_client::json::{Game, Viewer};

use self::backend::Backend;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Plays on a wego server, or shows a replay, in your browser. With --listen, it hosts the page for others.
#[derive(Parser)]
#[command(name = "wego-play", version)]
struct Arguments {
    /// Repeat it for the servers of one world
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7777")]
    server: Vec<String>,
    /// What other players see [default: the one in the profile, or Player]
    #[arg(long)]
    name: Option<String>,
    /// A ticket from the host's backend. Without one you are a guest
    #[arg(long, value_name = "JWT", env = "WEGO_TICKET", hide_env_values = true)]
    ticket: Option<String>,
    /// The key that the server must have [default: the one met first]
    #[arg(long, value_name = "HEX")]
    server_key: Option<String>,
    /// Where the guest account, name and replays are kept. Another folder is another player
    #[arg(long, value_name = "DIR")]
    profile: Option<PathBuf>,
    /// Show this replay, with no server
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// The page's port on 127.0.0.1 [default: the last one, or any that is free]
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    port: u16,
    /// Only print the page's address
    #[arg(long)]
    no_browser: bool,
    #[command(flatten)]
    hosting: gateway::Flags,
}

fn run(arguments: Arguments) -> anyhow::Result<()> {
    let Arguments { server, name, ticket, server_key, profile, replay, port, no_browser, hosting } =
        arguments;
    let mut options = serde_json::json!({
        "server": server[0], "more_servers": server[1..], "server_key": server_key,
    });
    if let Some(listen) = hosting.listen {
        anyhow::ensure!(ticket.is_none(), "a gateway takes no ticket: each player brings his own");
        return gateway::run(listen, hosting, &options.to_string());
    }
    let backend = match replay {
        Some(file) => Backend::Replay(Box::new(Viewer::open(&file)?)),
        None => {
            let profile = profile.map(|folder| folder.to_string_lossy().into_owned());
            (options["name"], options["ticket"]) = (name.into(), ticket.into());
            options["profile"] = profile.into();
            Backend::Live(Box::new(Game::open(&options.to_string())?))
        }
    };
    let profile = match &backend {
        Backend::Live(game) => game.profile(),
        Backend::Replay(_) => None,
    };
    let listener =
        address::listen(port, profile).with_context(|| format!("cannot listen on port {port}"))?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let page = http::PageServer::new(listener)?;
        println!("Play at {}", page.url());
        if !no_browser && open::that_detached(page.url()).is_err() {
            println!("No browser could be started, so open that address yourself.");
        }
        page.serve(backend).await;
        Ok(())
    })
}

fn main() -> ExitCode {
    run(Arguments::parse()).map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
