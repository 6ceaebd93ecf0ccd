//! A weights file: a line that names the format and the kind, the head's rows as little-endian 16-bit fixed point, and
//! as bytes the rows of those patterns that can occur.

use super::features::can_occur;
use super::shapes::{STATES, WALL};
use super::weights::{Bytes, Network, NetworkKind, PatternVectors};
use super::{WIDTH, first_format, head, nearest};

/// What 1.0 is in the head's rows.
pub(super) const HEAD_UNIT: f32 = 4096.0;

/// Why a file cannot be used as weights.
#[derive(Debug, thiserror::Error)]
pub enum WeightsError {
    /// It has neither the first line nor the size of one.
    #[error("it is not a weights file, as `chain-reaction train` writes")]
    Unknown,
    /// It was cut short, or changed as if it were text.
    #[error("it has {found} bytes, and a whole weights file of its kind has {expected}")]
    Size {
        /// In the file.
        found: usize,
        /// In a whole one.
        expected: usize,
    },
}

fn first_line(kind: NetworkKind) -> String {
    format!("chain-reaction weights 2 {}\n", kind.name())
}

impl Network {
    fn used_rows(&self) -> impl Iterator<Item = usize> + use<> {
        let first_code = self.code_row(0);
        let is_used =
            move |&row: &usize| row % STATES != usize::from(WALL) && (row < first_code || can_occur(row - first_code));
        (0..self.patterns.len()).filter(is_used)
    }

    /// The file that [`decode`](Self::decode) reads.
    pub(crate) fn encode(&self) -> Vec<u8> {
        let fixed = |&weight: &f32| nearest((weight * HEAD_UNIT).clamp(-32767.0, 32767.0)) as i16;
        let head = self.head.0.as_flattened().iter().map(fixed).flat_map(i16::to_le_bytes);
        let patterns = self.used_rows().map(|row| &self.patterns[row]).flat_map(|row| [row.kept.0, row.passed.0]);
        let patterns = patterns.flatten().map(i8::cast_unsigned);
        first_line(self.kind).bytes().chain(head).chain(patterns).collect()
    }

    /// Reads a weights file. One in the first format does not say which kind of grid it is for, and is taken as `guess`.
    pub fn decode(file: &[u8], guess: NetworkKind) -> Result<Self, WeightsError> {
        let named = |kind| Some((kind, file.strip_prefix(first_line(kind).as_bytes())?));
        let Some((kind, body)) = NetworkKind::ALL.into_iter().find_map(named) else {
            return first_format::decode(file, guess).ok_or(WeightsError::Unknown);
        };
        let (mut network, head_size) = (Self::zero(kind), head::ROWS * WIDTH * 2);
        let rows: Vec<_> = network.used_rows().collect();
        let expected = file.len() - body.len() + head_size + rows.len() * size_of::<PatternVectors>();
        if file.len() != expected {
            return Err(WeightsError::Size { found: file.len(), expected });
        }
        let (head, patterns) = body.split_at(head_size);
        for (weight, &bytes) in network.head.0.as_flattened_mut().iter_mut().zip(head.as_chunks().0) {
            *weight = f32::from(i16::from_le_bytes(bytes)) / HEAD_UNIT;
        }
        for (row, vectors) in rows.into_iter().zip(patterns.as_chunks().0.as_chunks::<2>().0) {
            let [kept, passed] = vectors.map(|bytes| Bytes(bytes.map(u8::cast_signed)));
            network.patterns[row] = PatternVectors { kept, passed };
        }
        Ok(network)
    }
}
