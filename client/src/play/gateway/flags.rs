//! What a host can set.

use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::time::Duration;

use anyhow::{Context, ensure};
use hyper::Uri;
use ipnet::IpNet;

#[derive(clap::Args)]
#[command(next_help_heading = "Hosting the page for many players")]
pub(crate) struct Flags {
    /// Host the page here for anyone, rather than on loopback for yourself
    #[arg(long, value_name = "ADDR", value_parser = address)]
    #[arg(conflicts_with_all = ["name", "profile", "replay", "port"])]
    pub(crate) listen: Option<SocketAddr>,
    /// Where /metrics, /healthz and /readyz are served
    #[arg(long, value_name = "ADDR", value_parser = address, requires = "listen")]
    #[arg(default_value = "127.0.0.1:9103")]
    pub(super) http: SocketAddr,
    /// A site whose pages may connect, such as https://play.example.com [default: the page's own]
    #[arg(long, value_name = "URL", value_parser = origin, requires = "listen")]
    pub(super) origin: Vec<String>,
    /// A proxy, or a network of them, whose X-Forwarded-For is believed
    #[arg(long, value_name = "NETWORK", value_parser = network, requires = "listen")]
    pub(super) proxy: Vec<IpNet>,
    /// A network in which each connection counts as an address of its own, as a load test needs
    #[arg(long, value_name = "NETWORK", value_parser = network, requires = "listen")]
    pub(super) exempt: Vec<IpNet>,
    /// Players at once
    #[arg(long, value_name = "N", default_value_t = 5000, requires = "listen")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub(super) max_players: u32,
    /// Players at once from one address
    #[arg(long, value_name = "N", default_value_t = 64, requires = "listen")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub(super) max_per_address: u32,
    /// How long after a signal the last player is sent away
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = drain, requires = "listen")]
    pub(super) drain: Duration,
}

fn address(text: &str) -> anyhow::Result<SocketAddr> {
    text.to_socket_addrs().context("expected HOST:PORT")?.next().context("the name has no address")
}

fn network(text: &str) -> anyhow::Result<IpNet> {
    let alone = text.parse::<IpAddr>().map(IpNet::from);
    alone.or_else(|_| text.parse()).context("expected an address, or a network such as 10.0.0.0/8")
}

fn drain(text: &str) -> anyhow::Result<Duration> {
    let time = humantime::parse_duration(text)?;
    ensure!(time <= Duration::from_secs(3600), "it can be at most an hour");
    Ok(time)
}

/// As a browser spells it: in lower case, with no path and no default port.
fn origin(text: &str) -> anyhow::Result<String> {
    let expected = "expected a scheme and a host, such as https://play.example.com";
    let url: Uri = text.to_lowercase().parse().context(expected)?;
    let (scheme, host) = url.scheme_str().zip(url.host()).context(expected)?;
    ensure!(url.path() == "/" && url.query().is_none(), "an origin has no path");
    Ok(match (scheme, url.port_u16()) {
        (_, None) | ("http", Some(80)) | ("https", Some(443)) => format!("{scheme}://{host}"),
        (_, Some(port)) => format!("{scheme}://{host}:{port}"),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_origin_is_spelt_as_a_browser_sends_it() {
        let read = |text| super::origin(text).ok();
        assert_eq!(read("HTTPS://Play.example.com:443/").unwrap(), "https://play.example.com");
        assert_eq!(read("http://[::1]:8080").unwrap(), "http://[::1]:8080");
        assert_eq!(
            ["play.example.com", "https://a.example/play", "*"].map(read),
            [None, None, None]
        );
    }
}
