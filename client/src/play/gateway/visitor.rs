//! Who a request is from: its real address, and the site whose page made it.

use std::net::{IpAddr, SocketAddr};

use hyper::HeaderMap;
use hyper::header::{HOST, ORIGIN};
use ipnet::IpNet;

pub(super) const FORWARDED_FOR: &str = "x-forwarded-for";

pub(super) fn is_listed(ip: IpAddr, networks: &[IpNet]) -> bool {
    networks.iter().any(|network| network.contains(&ip))
}

/// Each proxy adds to the end, so the last address that is no proxy's is the last that can be
/// believed. `None` if a proxy has written something else there.
pub(super) fn real_address(peer: IpAddr, headers: &HeaderMap, proxies: &[IpNet]) -> Option<IpAddr> {
    let lines = headers.get_all(FORWARDED_FOR).into_iter().rev();
    let mut hops = lines.flat_map(|line| line.as_bytes().rsplit(|byte| *byte == b','));
    let mut nearest = peer;
    while is_listed(nearest, proxies)
        && let Some(hop) = hops.next()
    {
        let hop = str::from_utf8(hop).ok()?.trim();
        let with_port = || hop.parse::<SocketAddr>().map(|address| address.ip());
        nearest = hop.parse::<IpAddr>().or_else(|_| with_port()).ok()?.to_canonical();
    }
    Some(nearest)
}

/// A program that is no browser sends none, and could send any.
pub(super) fn has_allowed_origin(headers: &HeaderMap, allowed: &[String]) -> bool {
    let Some(origin) = headers.get(ORIGIN) else { return true };
    let origin = origin.to_str().unwrap_or_default();
    if !allowed.is_empty() {
        return allowed.iter().any(|allowed| allowed == origin);
    }
    let host = headers.get(HOST).and_then(|host| host.to_str().ok());
    let of_origin = origin.strip_prefix("https://").or(origin.strip_prefix("http://"));
    host.zip(of_origin).is_some_and(|(host, of_origin)| host.eq_ignore_ascii_case(of_origin))
}

/// What the player knows the game's server as.
pub(super) fn site(headers: &HeaderMap) -> String {
    let host = headers.get(HOST).and_then(|host| host.to_str().ok());
    host.filter(|host| host.len() <= 255).unwrap_or("this site").to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn headers(all: &[(&'static str, &str)]) -> HeaderMap {
        all.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect()
    }

    #[test]
    fn only_what_listed_proxies_have_added_is_believed() {
        let real = |peer: &str, lines: &[&str]| {
            let lines: Vec<_> = lines.iter().map(|line| (FORWARDED_FOR, *line)).collect();
            real_address(peer.parse().unwrap(), &headers(&lines), &["10.0.0.0/8".parse().unwrap()])
                .map_or("none".into(), |ip| ip.to_string())
        };
        assert_eq!(real("192.0.2.1", &["192.0.2.2"]), "192.0.2.1");
        assert_eq!(real("10.0.0.1", &[]), "10.0.0.1");
        assert_eq!(real("10.0.0.1", &["junk, 192.0.2.9, 192.0.2.2"]), "192.0.2.2");
        assert_eq!(real("10.0.0.1", &["192.0.2.9", "[2001:db8::1]:99,10.0.0.2"]), "2001:db8::1");
        assert_eq!(real("10.0.0.1", &["192.0.2.9, ::ffff:10.0.0.2"]), "192.0.2.9");
        assert_eq!(real("10.0.0.1", &["192.0.2.9, unknown"]), "none");
    }

    #[test]
    fn a_page_must_be_the_gateways_own_or_from_a_listed_site() {
        let allows = |origin: &str, listed: &[String]| {
            has_allowed_origin(&headers(&[("host", "play.example"), ("origin", origin)]), listed)
        };
        let origins =
            ["https://play.example", "https://play.example.evil", "null", "https://a.example"];
        assert_eq!(origins.map(|it| allows(it, &[])), [true, false, false, false]);
        assert_eq!(origins.map(|it| allows(it, &[origins[3].into()])), [false, false, false, true]);
    }
}
