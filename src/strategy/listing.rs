//! A strategy's tests as plain words: the strategy run against its own specification.

use super::{Action, Oracle, Strategy};
use crate::model::{InputId, ModelError, OutputId, Trace};

/// Streams the words that `strategy` would send. It fails at the first step that the specification can answer
/// in two ways, because the inputs after it would depend on the device.
pub fn list_tests(
    strategy: &mut dyn Strategy,
    oracle: Oracle,
) -> impl Iterator<Item = Result<Vec<InputId>, ModelError>> {
    let mut listing = Listing { strategy, oracle, held: None, trace: Trace::new() };
    std::iter::from_fn(move || listing.next_word().transpose())
}

struct Listing<'a> {
    strategy: &'a mut dyn Strategy,
    oracle: Oracle,
    /// The action that ended the last word.
    held: Option<Action>,
    trace: Trace,
}

impl Listing<'_> {
    fn next_word(&mut self) -> Result<Option<Vec<InputId>>, ModelError> {
        let mut sent = Vec::new();
        loop {
            match self.held.take().unwrap_or_else(|| self.strategy.next(&self.oracle)) {
                Action::Send(input) => {
                    let output = self.answer(input)?;
                    self.strategy.observe(output);
                    sent.push(input);
                }
                Action::Collect => {}
                action if !sent.is_empty() => {
                    self.held = Some(action);
                    return Ok(Some(sent));
                }
                Action::Reset => self.oracle.reset(),
                Action::Test(word) => {
                    self.oracle.reset();
                    self.trace.clear();
                    for &input in &word {
                        let output = self.answer(input)?;
                        self.trace.push((input, output));
                    }
                    self.strategy.tested(&self.trace);
                    return Ok(Some(word));
                }
                Action::Done => return Ok(None),
            }
        }
    }

    fn answer(&mut self, input: InputId) -> Result<OutputId, ModelError> {
        self.oracle.predict(input)?.ok_or_else(|| {
            let behaviour = self.oracle.behaviour();
            let cause = format!(
                "`{}` has several answers here, so the next input depends on the device and no fixed suite \
                 can be listed; `run` tests it adaptively",
                behaviour.input_name(input)
            );
            let allowed = self.oracle.allowed(input).unwrap_or_default();
            let origin = allowed.last().and_then(|(_, origin)| behaviour.origins().get(origin.index())).cloned();
            ModelError { cause, origin, inputs: Vec::new() }
        })
    }
}
