//! Where one message ends and the next begins.

use std::io;

use bytes::{Buf, BytesMut};
use tokio_util::codec::Decoder;

/// The largest frame that is read.
pub const MAX_FRAME_BYTES: usize = 1 << 20;

/// What ends a line that is sent. LF and CR LF always end a line that is read; a lone CR does only with `Cr`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LineEnding {
    #[default]
    Lf,
    CrLf,
    Cr,
}

/// How a length is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// In this many bytes, from 1 to 8, the highest first.
    BigEndian(usize),
    /// In this many bytes, from 1 to 8, the lowest first.
    LittleEndian(usize),
    /// In up to four groups of seven bits, the lowest first, as in MQTT.
    Varint,
}

/// A frame's content leaves out its line ending, delimiter or length: encoding adds them and reading removes them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Framing {
    Lines(LineEnding),
    /// Each frame ends with these bytes, of which there is at least one.
    Delimited(Vec<u8>),
    /// Each frame has this many bytes, at least one.
    Fixed(usize),
    /// `offset` bytes, a length, and then `length + adjust` more bytes.
    Prefixed {
        offset: usize,
        length: Length,
        adjust: i32,
    },
}

impl Framing {
    /// Appends one frame to `out`, or refuses a content that would not be read back as that one frame.
    pub fn encode(&self, content: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
        match self {
            Self::Lines(_) if content.iter().any(|byte| matches!(byte, b'\r' | b'\n')) => {
                return Err(invalid("it holds a line break"));
            }
            Self::Lines(ending) => {
                out.extend_from_slice(content);
                out.extend_from_slice(match ending {
                    LineEnding::Lf => b"\n",
                    LineEnding::CrLf => b"\r\n",
                    LineEnding::Cr => b"\r",
                });
            }
            Self::Delimited(delimiter) => {
                let start = out.len();
                out.extend_from_slice(content);
                out.extend_from_slice(delimiter);
                if find(&out[start..], delimiter) != Some(content.len()) {
                    out.truncate(start);
                    return Err(invalid("it holds the delimiter"));
                }
            }
            Self::Fixed(size) if content.len() == *size => out.extend_from_slice(content),
            Self::Fixed(size) => return Err(invalid(format!("a frame has {size} bytes, not {}", content.len()))),
            Self::Prefixed { offset, length, adjust } => {
                let short = || invalid("it is shorter than a frame's header");
                let (head, body) = content.split_at_checked(*offset).ok_or_else(short)?;
                let value = (body.len() as u64).checked_add_signed(-i64::from(*adjust)).ok_or_else(short)?;
                if u64::BITS - value.leading_zeros() > length.bits() {
                    return Err(invalid("it is too long for the length field"));
                }
                out.extend_from_slice(head);
                length.write(value, out);
                out.extend_from_slice(body);
            }
        }
        Ok(())
    }
}

impl Length {
    fn bits(self) -> u32 {
        match self {
            Self::BigEndian(size) | Self::LittleEndian(size) => 8 * size as u32,
            Self::Varint => 28,
        }
    }

    fn write(self, mut value: u64, out: &mut Vec<u8>) {
        match self {
            Self::BigEndian(size) => out.extend_from_slice(&value.to_be_bytes()[8 - size..]),
            Self::LittleEndian(size) => out.extend_from_slice(&value.to_le_bytes()[..size]),
            Self::Varint => {
                while value >= 0x80 {
                    out.push(value as u8 | 0x80);
                    value >>= 7;
                }
                out.push(value as u8);
            }
        }
    }

    /// The value and the number of bytes that hold it, if all of them are there.
    fn read(self, bytes: &[u8]) -> io::Result<Option<(u64, usize)>> {
        Ok(match self {
            Self::BigEndian(size) => bytes.get(..size).map(|mut field| (field.get_uint(size), size)),
            Self::LittleEndian(size) => bytes.get(..size).map(|mut field| (field.get_uint_le(size), size)),
            Self::Varint => match bytes.iter().take(4).position(|byte| byte & 0x80 == 0) {
                Some(last) => {
                    Some((bytes[..=last].iter().rfold(0, |value, byte| value << 7 | u64::from(byte & 0x7f)), last + 1))
                }
                None if bytes.len() >= 4 => return Err(invalid("a frame's length runs past four bytes")),
                None => None,
            },
        })
    }
}

/// Cuts a stream into frames, looking at each byte once however the stream is broken up.
pub(crate) struct Splitter {
    framing: Framing,
    /// No frame ends before this offset.
    searched: usize,
    /// The last line ended in CR, so an LF that follows belongs to it.
    after_cr: bool,
}

impl Splitter {
    pub(crate) fn new(framing: Framing) -> Self {
        Self { framing, searched: 0, after_cr: false }
    }

    /// For when the buffer has been emptied.
    pub(crate) fn restart(&mut self) {
        self.searched = 0;
    }

    fn line(&mut self, buffer: &mut BytesMut, cr_ends: bool) -> Option<BytesMut> {
        if !buffer.is_empty() && std::mem::take(&mut self.after_cr) && buffer[0] == b'\n' {
            buffer.advance(1);
        }
        let from = std::mem::replace(&mut self.searched, buffer.len());
        let end = from + buffer[from..].iter().position(|&byte| byte == b'\n' || cr_ends && byte == b'\r')?;
        self.after_cr = buffer[end] == b'\r';
        let mut line = buffer.split_to(end + 1);
        line.truncate(end - usize::from(line.ends_with(b"\r\n")));
        Some(line)
    }
}

impl Decoder for Splitter {
    type Item = BytesMut;
    type Error = io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> io::Result<Option<BytesMut>> {
        let too_long = || invalid(format!("a line or frame is longer than the limit of {} MiB", MAX_FRAME_BYTES >> 20));
        let frame = match self.framing {
            Framing::Lines(ending) => self.line(buffer, ending == LineEnding::Cr),
            Framing::Delimited(ref delimiter) => {
                let from = std::mem::replace(&mut self.searched, (buffer.len() + 1).saturating_sub(delimiter.len()));
                find(&buffer[from..], delimiter).map(|at| {
                    let frame = buffer.split_to(from + at);
                    buffer.advance(delimiter.len());
                    frame
                })
            }
            Framing::Fixed(size) => (buffer.len() >= size).then(|| buffer.split_to(size)),
            Framing::Prefixed { offset, length, adjust } => {
                let Some((value, width)) = length.read(buffer.get(offset..).unwrap_or_default())? else {
                    return Ok(None);
                };
                let rest = i128::from(value) + i128::from(adjust);
                let rest = usize::try_from(rest).map_err(|_| invalid("a frame's length is less than its header"))?;
                if rest > MAX_FRAME_BYTES {
                    return Err(too_long());
                }
                (buffer.len() >= offset + width + rest).then(|| {
                    buffer.copy_within(..offset, width);
                    buffer.advance(width);
                    buffer.split_to(offset + rest)
                })
            }
        };
        if frame.as_ref().unwrap_or(buffer).len() > MAX_FRAME_BYTES {
            return Err(too_long());
        }
        if frame.is_some() {
            self.restart();
        }
        Ok(frame)
    }
}

fn find(bytes: &[u8], part: &[u8]) -> Option<usize> {
    bytes.windows(part.len()).position(|window| window == part)
}

fn invalid(cause: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    const MQTT: Framing = Framing::Prefixed { offset: 1, length: Length::Varint, adjust: 0 };

    fn split(framing: &Framing, stream: &[u8], chunk: usize) -> io::Result<Vec<Vec<u8>>> {
        let (mut splitter, mut buffer, mut frames) = (Splitter::new(framing.clone()), BytesMut::new(), Vec::new());
        for piece in stream.chunks(chunk) {
            buffer.extend_from_slice(piece);
            while let Some(frame) = splitter.decode(&mut buffer)? {
                frames.push(frame.to_vec());
            }
        }
        Ok(frames)
    }

    #[test]
    fn every_short_content_is_refused_or_read_back_however_the_stream_is_cut() {
        let alphabet = [b'a', b'b', b'\r', b'\n', 0xff];
        let word = |size: u32, code: usize| (0..size).map(|at| alphabet[code / 5usize.pow(at) % 5]).collect();
        let contents: Vec<Vec<u8>> =
            (0..5).flat_map(|size| (0..5usize.pow(size)).map(move |code| word(size, code))).collect();
        for framing in [
            Framing::Lines(LineEnding::Lf),
            Framing::Lines(LineEnding::CrLf),
            Framing::Lines(LineEnding::Cr),
            Framing::Delimited(b"aba".to_vec()),
            Framing::Fixed(3),
            Framing::Prefixed { offset: 2, length: Length::BigEndian(2), adjust: -4 },
            Framing::Prefixed { offset: 0, length: Length::LittleEndian(4), adjust: 1 },
            MQTT,
        ] {
            let mut stream = Vec::new();
            let sent: Vec<_> = contents.iter().filter(|c| framing.encode(c, &mut stream).is_ok()).cloned().collect();
            assert!(sent.len() > 100, "{framing:?}");
            for chunk in [1, 2, 3, 7, 4096] {
                assert_eq!(split(&framing, &stream, chunk).unwrap(), sent, "{framing:?} in chunks of {chunk}");
            }
        }
    }

    #[test]
    fn varints_grow_at_powers_of_128() {
        for (size, field) in
            [(127, &[0x7f][..]), (128, &[0x80, 1]), (16_383, &[0xff, 0x7f]), (16_384, &[0x80, 0x80, 1])]
        {
            let (content, mut stream) = (vec![7; size + 1], Vec::new());
            MQTT.encode(&content, &mut stream).unwrap();
            assert_eq!(&stream[1..=field.len()], field);
            assert_eq!(split(&MQTT, &stream, 2).unwrap(), [content]);
        }
    }

    #[test]
    fn mixed_line_ends_are_read() {
        assert_eq!(split(&Framing::Lines(LineEnding::Cr), b"a\r\nb\rc\n", 1).unwrap(), [b"a", b"b", b"c"]);
        assert_eq!(split(&Framing::Lines(LineEnding::Lf), b"a\r\nb\n", 1).unwrap(), [b"a", b"b"]);
    }

    #[test]
    fn oversized_frames_are_refused() {
        assert!(split(&Framing::Lines(LineEnding::Lf), &vec![b'y'; MAX_FRAME_BYTES + 1], 4096).is_err());
        assert!(split(&MQTT, &[0x30, 0xff, 0xff, 0xff, 0x7f], 1).is_err());
        assert!(split(&MQTT, &[0x30, 0x80, 0x80, 0x80, 0x80], 1).is_err());
        let one_byte = Framing::Prefixed { offset: 0, length: Length::BigEndian(1), adjust: 0 };
        assert!(one_byte.encode(&[0; 256], &mut Vec::new()).is_err());
    }
}
