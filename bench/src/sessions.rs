//! The server's end of 1,000 encrypted sessions in memory, with every message echoed.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::ensure;
use renet::{ConnectionConfig, DefaultChannel, RenetClient, RenetServer};
use renetcode::{
    ClientAuthentication, ConnectToken, NetcodeClient, NetcodeServer, ServerAuthentication,
    ServerConfig, ServerResult,
};
use wego_protocol::net::{
    Dialer, DialerEvent, Entropy, Envelope, Listener, ListenerEvent, Moment, Path, ServerKey,
    SessionId, Versions,
};

use crate::row;

const CLIENTS: usize = 1000;
const MESSAGE: [u8; 200] = [7; 200];
/// renet is driven by ticks. This is the 20 Hz that a game with no twitch would give it.
const TICK_MS: u64 = 50;

type Datagrams = Vec<(usize, Vec<u8>)>;

trait Peer {
    /// The clients take what came, and those that `speak` send a message. Also counts their echoes.
    fn clients(
        &mut self,
        now: u64,
        arrived: Datagrams,
        speak: impl Fn(usize) -> bool,
    ) -> (Datagrams, usize);

    /// This alone is timed.
    fn server(&mut self, now: u64, arrived: &mut Datagrams) -> Datagrams;
}

fn address(client: usize) -> SocketAddr {
    ([127, 0, 0, 1], client as u16).into()
}

/// Microseconds of the server's for each message, when each client sends one in so many ticks.
fn cost(mut peer: impl Peer, period: usize) -> anyhow::Result<f64> {
    const WARM_UP: usize = 200;
    const TICKS: usize = 1000;
    let (mut downward, mut spent, mut echoes) = (Vec::new(), Duration::ZERO, 0);
    for tick in 0..WARM_UP + TICKS {
        let now = tick as u64 * TICK_MS;
        let (mut upward, heard) = peer.clients(now, downward, |client| {
            tick >= WARM_UP && (tick + client).is_multiple_of(period)
        });
        let started = Instant::now();
        downward = peer.server(now, &mut upward);
        if tick >= WARM_UP {
            (spent, echoes) = (spent + started.elapsed(), echoes + heard);
        }
    }
    ensure!(echoes * period * 100 >= CLIENTS * TICKS * 99, "only {echoes} messages came back");
    Ok(spent.as_secs_f64() * 1e6 / echoes as f64)
}

pub fn compare() -> anyhow::Result<()> {
    for (period, pace) in
        [(1, "20 a second from each client"), (100, "one in 5 s from each client")]
    {
        let (ours, theirs) = (cost(Wego::new(), period)?, cost(Renet::new()?, period)?);
        row(
            &format!("session CPU per message against renet, {pace}"),
            ours / theirs,
            "x",
            Some(0.33),
            &format!("{ours:.1} and {theirs:.1} µs"),
        );
    }
    Ok(())
}

struct Wego {
    listener: Listener,
    dialers: Vec<Dialer>,
    /// The server's, and the clients'.
    envelopes: [Envelope; 2],
}

impl Wego {
    fn new() -> Self {
        let limits = wego_bench::read(include_str!("../../config/server.toml"), Some("net"));
        let dial =
            |client| Dialer::new(Moment(0), SessionId(client as u64), Versions::CURRENT, None);
        Self {
            listener: Listener::new(
                ServerKey::from_secret([1; 32]),
                limits,
                Versions::CURRENT,
                Entropy::system(),
            ),
            dialers: (0..CLIENTS).map(dial).collect(),
            envelopes: Default::default(),
        }
    }
}

impl Peer for Wego {
    fn clients(
        &mut self,
        now: u64,
        arrived: Datagrams,
        speak: impl Fn(usize) -> bool,
    ) -> (Datagrams, usize) {
        let (now, envelope, mut sent, mut echoes) =
            (Moment(now), &mut self.envelopes[1], Vec::new(), 0);
        for (client, datagram) in arrived {
            envelope.open(&datagram, |packet| self.dialers[client].receive(now, packet));
        }
        for (client, dialer) in self.dialers.iter_mut().enumerate() {
            echoes += std::iter::from_fn(|| dialer.next_event())
                .filter(|event| matches!(event, DialerEvent::Message(_)))
                .count();
            if speak(client) {
                dialer.send(&MESSAGE);
            }
            // A tick is longer than the wait for a reply to carry an acknowledgement, so that is skipped.
            sent.extend(dialer.flush(now).map(|packet| (client, envelope.seal(packet).to_vec())));
            sent.extend(
                dialer.flush(now + 20).map(|packet| (client, envelope.seal(packet).to_vec())),
            );
        }
        (sent, echoes)
    }

    fn server(&mut self, now: u64, arrived: &mut Datagrams) -> Datagrams {
        let (now, listener, envelope) = (Moment(now), &mut self.listener, &mut self.envelopes[0]);
        for (client, datagram) in arrived {
            envelope.open(datagram, |packet| {
                listener.receive(now, Path { remote: address(*client), local: None }, packet)
            });
            while let Some(event) = listener.next_event() {
                if let ListenerEvent::Message(peer, message) = event {
                    listener.send(now, peer, message.into());
                }
            }
        }
        listener
            .flush(now)
            .map(|(path, packet)| (path.remote.port().into(), envelope.seal(packet).to_vec()))
            .collect()
    }
}

/// Driven as `renet_netcode`'s transports drive it, less their sockets.
struct Renet {
    server: (RenetServer, NetcodeServer),
    clients: Vec<(RenetClient, NetcodeClient)>,
}

impl Renet {
    fn new() -> anyhow::Result<Self> {
        let (private_key, public_addresses) = ([1; 32], vec![address(5000)]);
        let connect = |client| {
            let connect_token = ConnectToken::generate(
                Duration::ZERO,
                1,
                300,
                client as u64,
                15,
                public_addresses.clone(),
                None,
                &private_key,
            )?;
            let netcode =
                NetcodeClient::new(Duration::ZERO, ClientAuthentication::Secure { connect_token })?;
            anyhow::Ok((RenetClient::new(ConnectionConfig::default()), netcode))
        };
        let clients = (0..CLIENTS).map(connect).collect::<Result<_, _>>()?;
        let authentication = ServerAuthentication::Secure { private_key };
        let config = ServerConfig {
            current_time: Duration::ZERO,
            max_clients: CLIENTS,
            protocol_id: 1,
            public_addresses,
            authentication,
        };
        Ok(Self {
            server: (RenetServer::new(ConnectionConfig::default()), NetcodeServer::new(config)),
            clients,
        })
    }
}

impl Peer for Renet {
    fn clients(
        &mut self,
        _: u64,
        arrived: Datagrams,
        speak: impl Fn(usize) -> bool,
    ) -> (Datagrams, usize) {
        let (tick, mut sent, mut echoes) = (Duration::from_millis(TICK_MS), Vec::new(), 0);
        for (client, mut datagram) in arrived {
            let (renet, netcode) = &mut self.clients[client];
            netcode
                .process_packet(&mut datagram)
                .into_iter()
                .for_each(|payload| renet.process_packet(payload));
        }
        for (client, (renet, netcode)) in self.clients.iter_mut().enumerate() {
            renet.update(tick);
            sent.extend(netcode.update(tick).map(|(packet, _)| (client, packet.to_vec())));
            if netcode.is_connected() {
                renet.set_connected();
                echoes +=
                    std::iter::from_fn(|| renet.receive_message(DefaultChannel::ReliableOrdered))
                        .count();
                if speak(client) {
                    renet.send_message(DefaultChannel::ReliableOrdered, MESSAGE.to_vec());
                }
                for payload in renet.get_packets_to_send() {
                    sent.extend(
                        netcode
                            .generate_payload_packet(&payload)
                            .map(|(_, packet)| (client, packet.to_vec())),
                    );
                }
            }
        }
        (sent, echoes)
    }

    fn server(&mut self, _: u64, arrived: &mut Datagrams) -> Datagrams {
        let ((renet, netcode), tick, mut sent) =
            (&mut self.server, Duration::from_millis(TICK_MS), Vec::new());
        let follow = |result: ServerResult<'_, '_>,
                      renet: &mut RenetServer,
                      sent: &mut Datagrams| match result {
            ServerResult::PacketToSend { addr, payload } => {
                sent.push((addr.port().into(), payload.to_vec()))
            }
            ServerResult::Payload { client_id, payload } => {
                drop(renet.process_packet_from(payload, client_id))
            }
            ServerResult::ClientConnected { client_id, addr, payload, .. } => {
                renet.add_connection(client_id);
                sent.push((addr.port().into(), payload.to_vec()));
            }
            _ => {}
        };
        renet.update(tick);
        netcode.update(tick);
        for (client, datagram) in arrived {
            follow(netcode.process_packet(address(*client), datagram), renet, &mut sent);
        }
        for client in netcode.clients_id() {
            follow(netcode.update_client(client), renet, &mut sent);
        }
        for client in renet.clients_id() {
            while let Some(message) = renet.receive_message(client, DefaultChannel::ReliableOrdered)
            {
                renet.send_message(client, DefaultChannel::ReliableOrdered, message);
            }
            for payload in renet.get_packets_to_send(client).unwrap_or_default() {
                sent.extend(
                    netcode
                        .generate_payload_packet(client, &payload)
                        .map(|(to, packet)| (to.port().into(), packet.to_vec())),
                );
            }
        }
        sent
    }
}
