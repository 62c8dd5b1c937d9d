//! Any name survives being written and read, or the writer refuses it.

use std::path::Path;

use fastrand::Rng;

use super::{listing, parse};
use crate::format::{Conversion, convert, write};
use crate::model::{Builder, OriginId, Spec, StateId};

const PIECES: [&str; 36] = [
    "a", "b", "0", "1", "no", " ", "/", " / ", "\\", "\\n", "\"", "'", ",", ";", "|", "(", ")", "{", "}", "<b>",
    "&amp;", "#", "*", "-", "->", ":", "é→", "\t", "\n", "\u{a0}", "node", "start", "__start0", "!", "[", "",
];

#[test]
fn names_survive_or_are_refused() {
    let mut rng = Rng::with_seed(1);
    let extensions = ["yaml", "dot", "kiss2", "fsm"];
    let mut written = [0; 4];
    for round in 0..2000 {
        let pieces = if round % 4 == 0 { &PIECES[2..4] } else { &PIECES[..] };
        let mut name = || (0..rng.usize(1..=1 + round % 3)).map(|_| *rng.choice(pieces).unwrap()).collect::<String>();
        let [states, inputs, outputs] = [(); 3].map(|()| [name(), name(), name()]);
        let mut builder = Builder::new(&name());
        for _ in 0..rng.usize(1..6) {
            let [from, input, output, to] = [&states, &inputs, &outputs, &states].map(|names| &names[rng.usize(..3)]);
            builder.add(from, input, output, to, OriginId::NONE);
        }
        builder.initial = (0..1 + round % 5 / 4).map(|_| StateId::new(rng.usize(..builder.states.len()))).collect();
        let machine = builder.build();
        for (extension, written) in extensions.iter().zip(&mut written) {
            let Ok(text) = write(&machine, Path::new(&format!("out.{extension}"))) else { continue };
            let spec = parse(extension, &text).unwrap_or_else(|error| panic!("{error}\n{text}"));
            let back = spec.exact_machine().unwrap();
            assert_eq!((listing(&back), back.states().len()), (listing(&machine), machine.states().len()), "{text}");
            *written += 1;
        }
    }
    assert!(written[0] > 1000 && written[1] > 1000 && written[2] > 100 && written[3] > 100, "{written:?}");
}

fn converted(spec: &Spec, extension: &str, conversion: Conversion) -> String {
    convert(spec, Path::new(&format!("out.{extension}")), conversion).unwrap().text
}

#[test]
fn a_wide_table_stays_as_cubes_and_is_never_written_from_a_sample() {
    let open = "-".repeat(26);
    let rows = format!("0{open} * a 1-\n1{open} a b 00\n1{open} b a 00\n");
    let spec = parse("kiss2", &rows).unwrap();
    assert_eq!(converted(&spec, "kiss2", Conversion::default()), format!(".i 27\n.o 2\n.p 3\n.s 2\n.r a\n{rows}.e\n"));
    assert!(converted(&spec, "kiss2", Conversion { minimize: true, encode: false }).contains(".s 1\n"));
    assert!(convert(&spec, Path::new("out.dot"), Conversion::default()).is_err());
    assert!(write(spec.machine().unwrap(), Path::new("out.dot")).is_err());
}
