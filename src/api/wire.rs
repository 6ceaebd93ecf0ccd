//! Prost as the generated messages see it: the same, but quicker with lists of small numbers. An answer about a game
//! has three with a number for each cell, and prost would measure each number four times and write it alone.

pub(crate) use prost::*;

pub(crate) mod encoding {
    pub(crate) use prost::encoding::*;

    pub(crate) mod uint32 {
        use prost::DecodeError;
        use prost::bytes::{Buf, BufMut};
        pub(crate) use prost::encoding::uint32::*;
        use prost::encoding::{
            DecodeContext, WireType, encode_key, encode_varint, encoded_len_varint, key_len, uint32,
        };

        /// Whether there are any, and each is a varint of one byte.
        fn are_small(values: &[impl Copy + Into<u32>]) -> bool {
            !values.is_empty() && values.iter().fold(0, |any, &value| any | value.into()) < 0x80
        }

        pub(crate) fn encoded_len_packed(tag: u32, values: &[u32]) -> usize {
            match are_small(values) {
                true => key_len(tag) + encoded_len_varint(values.len() as u64) + values.len(),
                false => uint32::encoded_len_packed(tag, values),
            }
        }

        pub(crate) fn encode_packed(tag: u32, values: &[u32], out: &mut impl BufMut) {
            if !are_small(values) {
                return uint32::encode_packed(tag, values, out);
            }
            encode_key(tag, WireType::LengthDelimited, out);
            encode_varint(values.len() as u64, out);
            let mut bytes = [0; 64];
            for values in values.chunks(bytes.len()) {
                bytes.iter_mut().zip(values).for_each(|(byte, &value)| *byte = value as u8);
                out.put_slice(&bytes[..values.len()]);
            }
        }

        pub(crate) fn merge_repeated(
            wire_type: WireType,
            values: &mut Vec<u32>,
            input: &mut impl Buf,
            context: DecodeContext,
        ) -> Result<(), DecodeError> {
            if let (WireType::LengthDelimited, &[length @ ..0x80, ref rest @ ..]) = (wire_type, input.chunk())
                && let Some(bytes) = rest.get(..length.into()).filter(|bytes| are_small(bytes))
            {
                values.extend(bytes.iter().copied().map(u32::from));
                input.advance(1 + usize::from(length));
                return Ok(());
            }
            uint32::merge_repeated(wire_type, values, input, context)
        }
    }
}

#[cfg(test)]
mod tests {
    use prost::Message;

    #[derive(Message)]
    #[prost(prost_path = "super")]
    struct Ours {
        #[prost(uint32, repeated, tag = "1")]
        values: Vec<u32>,
    }

    #[derive(Message)]
    struct Prosts {
        #[prost(uint32, repeated, tag = "1")]
        values: Vec<u32>,
    }

    fn assert_read_alike(bytes: &[u8]) {
        let (ours, prosts) = (Ours::decode(bytes).ok(), Prosts::decode(bytes).ok());
        assert_eq!(ours.map(|list| list.values), prosts.map(|list| list.values), "{bytes:?}");
    }

    #[test]
    fn a_list_is_measured_written_and_read_as_prost_does_it() {
        for (length, last) in (0..200).flat_map(|length| [0, 127, 128, 256, u32::MAX].map(|last| (length, last))) {
            let values: Vec<u32> = (1..=length).map(|nth| if nth == length { last } else { nth % 128 }).collect();
            let (ours, bytes) = (Ours { values: values.clone() }, Prosts { values }.encode_to_vec());

            assert_eq!((ours.encoded_len(), &ours.encode_to_vec()), (bytes.len(), &bytes));
            assert_read_alike(&bytes);
        }
    }

    #[test]
    fn unpacked_split_and_damaged_lists_are_read_as_prost_does_it() {
        // The keys of the field when it is packed and when it is not, short lengths, and the edges of a varint.
        let (pieces, mut rng) = ([0x0a, 0x0a, 0x08, 0, 1, 2, 3, 0x7f, 0x80, 0xff], fastrand::Rng::with_seed(1));
        for _ in 0..100_000 {
            assert_read_alike(&(0..rng.usize(..9)).map(|_| pieces[rng.usize(..pieces.len())]).collect::<Vec<_>>());
        }
    }
}
