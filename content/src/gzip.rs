//! Packs a few kilobytes at a time, as a server does twice in each round.

use std::cell::RefCell;
use std::io::{self, Read};

use flate2::bufread::MultiGzDecoder;
use libdeflater::{CompressionLvl, Compressor};

thread_local! {
    /// One takes 200 KB, so rooms share it. At level 1 it packs a quarter tighter than flate2's.
    static COMPRESSOR: RefCell<Compressor> = RefCell::new(Compressor::new(CompressionLvl::new(1).expect("it is a level")));
}

/// Appends the bytes as a gzip member of their own.
pub fn pack(out: &mut Vec<u8>, bytes: &[u8]) {
    COMPRESSOR.with_borrow_mut(|compressor| {
        let mut packed = vec![0; compressor.gzip_compress_bound(bytes.len())];
        let length = compressor.gzip_compress(bytes, &mut packed).expect("any bytes fit the bound");
        out.extend_from_slice(&packed[..length]);
    });
}

/// All of the members. `None` if they hold more than `limit` bytes.
pub fn unpack(members: &[u8], limit: usize) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    MultiGzDecoder::new(members).take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() <= limit).then_some(bytes))
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    #[test]
    fn text_of_any_size_shrinks_to_a_member_that_owes_nothing_to_earlier_ones() {
        let scattered = |count: u64| (0..count).map(|n| n.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let texts =
            [0, 40, 30_000, 40].map(|count| format!("{:?}", Vec::from_iter(scattered(count))));
        let members = texts.each_ref().map(|text| {
            let (mut member, mut unpacked) = (Vec::new(), String::new());
            super::pack(&mut member, text.as_bytes());
            flate2::read::GzDecoder::new(&member[..]).read_to_string(&mut unpacked).unwrap();
            assert_eq!(unpacked, *text);
            member
        });
        assert_eq!(members[1], members[3]);
        assert!(members[2].len() < texts[2].len() * 6 / 10);
    }
}
