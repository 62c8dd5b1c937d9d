//! The `framing` key.

use gedanken_adapters::{self as adapters, Framing, Length, MAX_FRAME_BYTES};

use crate::format::yaml::TextOr;
use crate::run::scenario::document::{Frames, LengthField, LineEnding};
use crate::run::scenario::layers::Layers;
use crate::run::scenario::spelling::from_hex;
use crate::source::InputError;

pub fn lines(ending: LineEnding) -> Framing {
    Framing::Lines(match ending {
        LineEnding::Lf => adapters::LineEnding::Lf,
        LineEnding::Crlf => adapters::LineEnding::CrLf,
        LineEnding::Cr => adapters::LineEnding::Cr,
    })
}

pub fn read(layers: &Layers) -> Result<Framing, InputError> {
    let Some((source, framing)) = layers.find(|document| &document.framing) else {
        return Ok(lines(LineEnding::Lf));
    };
    match &framing.value {
        TextOr::Text(ending) => Ok(lines(*ending)),
        TextOr::Map(frames) => binary(frames).map_err(|cause| source.error(framing.span.clone(), cause)),
    }
}

fn binary(frames: &Frames) -> Result<Framing, &'static str> {
    match frames {
        Frames { delimiter: Some(hex), size: None, length: None, offset: 0, adjust: 0 } => {
            let bytes = from_hex(hex).ok().filter(|bytes| !bytes.is_empty());
            bytes.map(Framing::Delimited).ok_or("a delimiter is written in hex, such as `00` or `0d 0a`")
        }
        Frames { delimiter: None, size: Some(size), length: None, offset: 0, adjust: 0 } => {
            (size.get() <= MAX_FRAME_BYTES).then(|| Framing::Fixed(size.get())).ok_or("a frame holds at most 1 MiB")
        }
        Frames { delimiter: None, size: None, length: Some(field), offset, adjust } => {
            let length = match field {
                LengthField::U8 => Length::BigEndian(1),
                LengthField::U16be => Length::BigEndian(2),
                LengthField::U16le => Length::LittleEndian(2),
                LengthField::U32be => Length::BigEndian(4),
                LengthField::U32le => Length::LittleEndian(4),
                LengthField::Varint => Length::Varint,
            };
            Ok(Framing::Prefixed { offset: usize::from(*offset), length, adjust: *adjust })
        }
        _ => Err("give one of `delimiter`, `size` and `length`; `offset` and `adjust` go with `length`"),
    }
}
