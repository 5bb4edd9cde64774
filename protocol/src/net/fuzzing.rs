//! What the targets in `fuzz/` call. They get past checksums and encryption, which would otherwise
//! keep a fuzzer from the code behind them.

use super::keys::handshake as start_handshake;
use super::packet::Packet;
use super::session::Session;
use super::{
    Dialer, Entropy, Envelope, Limits, Listener, Moment, Path, ServerKey, SessionId, Versions,
};

const ID: SessionId = SessionId(0);

/// Cuts the input into pieces, each behind a byte of choices and a byte of length.
fn pieces(mut bytes: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    std::iter::from_fn(move || {
        let (&[choices, length], rest) = bytes.split_first_chunk()?;
        let piece;
        (piece, bytes) = rest.split_at(rest.len().min(usize::from(length) << (choices >> 7 << 1)));
        Some((choices, piece))
    })
}

/// Raw datagrams, and frames of the fuzzer's own making in an open session, in both directions.
pub fn datagram(bytes: &[u8]) {
    thread_local! {
        static ENVELOPE: std::cell::RefCell<Envelope> = Default::default();
    }
    ENVELOPE
        .with_borrow_mut(|envelope| envelope.open(bytes, |packet| Packet::parse(packet).is_some()));
    let mut ends = open_pair().expect("a handshake in memory succeeds");
    let mut now = Moment(0);
    for (choices, piece) in pieces(bytes) {
        now = now + u64::from(choices & 0x78) * 4;
        ends.rotate_left(usize::from(choices & 1));
        let [sender, receiver] = &mut ends;
        if choices & 2 != 0 {
            receiver.outbox.push(piece.repeat(20).into());
        }
        let packet = sender.seal(&piece[..piece.len().min(super::frame::MAX_FRAME)]);
        if let Some((_, Packet::Data { nonce, sealed })) = Packet::parse(&packet) {
            receiver.receive(now, nonce, sealed);
        }
        while receiver.next_packet(now).is_some() {}
        assert!(receiver.next_deadline() > now);
    }
}

fn open_pair() -> Result<[Session; 2], snow::Error> {
    let key = ServerKey::from_secret([1; 32]);
    let (mut client, mut server) = (
        start_handshake(None, ID, Versions::CURRENT, 1)?,
        start_handshake(Some(&key), ID, Versions::CURRENT, 1)?,
    );
    let mut message = [0; 96];
    let length = client.write_message(&[], &mut message)?;
    server.read_message(&message[..length], &mut [])?;
    server.write_message(&[], &mut message)?;
    client.read_message(&message, &mut [0; 96])?;
    Ok([client.into_stateless_transport_mode()?, server.into_stateless_transport_mode()?]
        .map(|cipher| Session::new(Moment(0), ID, cipher)))
}

/// A real handshake whose packets are altered on the way, with their checksums put right.
pub fn handshake(limits: &Limits, bytes: &[u8]) {
    let mut listener = Listener::new(
        ServerKey::from_secret([1; 32]),
        limits.clone(),
        Versions::CURRENT,
        Entropy::seeded(0),
    );
    let (mut dialer, mut now) = (Dialer::new(Moment(0), ID, Versions::CURRENT, None), Moment(0));
    for (choices, piece) in pieces(bytes).take(32) {
        now = now + u64::from(choices & 0x70) * 30;
        let path = Path { remote: ([192, 0, 2, choices & 1], 1).into(), local: None };
        let alter = |mut packet: Vec<u8>, chosen: u8| {
            if choices & chosen != 0 {
                packet.resize(if choices & 8 == 0 { packet.len() } else { piece.len() }, 0);
                packet.iter_mut().zip(piece).for_each(|(byte, flips)| *byte ^= flips);
                if let Some((body, checksum)) = packet.split_last_chunk_mut() {
                    *checksum = crc32fast::hash(body).to_be_bytes();
                }
            }
            packet
        };
        dialer.send(piece);
        dialer.flush(now).for_each(|packet| listener.receive(now, path, &alter(packet, 2)));
        listener.flush(now).for_each(|(_, packet)| dialer.receive(now, &alter(packet, 4)));
    }
}
