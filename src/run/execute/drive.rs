//! Carries out a strategy's actions, spreading its independent tests over jobs.

use std::cell::RefCell;

use futures_util::future::join_all;

use super::{Bench, Dealer, Halt, Probe};
use crate::model::{InputId, OutputId};
use crate::run::Failure;
use crate::strategy::{Action, Strategy};

/// Tests are made while none is in flight, so that a slow strategy cannot make a reply look late.
/// This many for each job keep the jobs busy between those pauses.
const TESTS_FOR_A_JOB: usize = 64;

/// What the caller learns of the tests, as they end.
pub trait Witness {
    /// A test, or the part of one before a wrong answer.
    fn passed(&self, trace: &[(InputId, OutputId)]);
    /// An error ends the strategy.
    fn failed(&self, failure: Failure) -> Result<(), Halt>;
}

/// Runs `strategy` until it is done, or cannot go on after a wrong answer.
pub async fn drive(
    bench: &Bench<'_>,
    strategy: &mut dyn Strategy,
    dealer: &RefCell<Dealer>,
    witness: &dyn Witness,
) -> Result<(), Halt> {
    let jobs = bench.pool.jobs.count;
    let mut probes: Vec<Probe<'_>> = (0..jobs).map(|_| bench.probe()).collect();
    let batch = if jobs > 1 { jobs * TESTS_FOR_A_JOB } else { 1 };
    let mut queue = Vec::new();
    loop {
        let action = strategy.next(&probes[0].oracle);
        if !matches!(action, Action::Send(_) | Action::Collect) && !probes[0].trace.is_empty() {
            witness.passed(&probes[0].trace);
            probes[0].reset();
        }
        match action {
            Action::Send(input) => match probes[0].send(input).await {
                Ok(output) => strategy.observe(output),
                Err(Halt::Wrong(failure)) => {
                    dealer.borrow_mut().spoil();
                    witness.passed(&probes[0].trace);
                    witness.failed(*failure)?;
                    if !bench.pool.rig.can_reset() || !strategy.recover() {
                        return Err(Halt::Enough);
                    }
                    probes[0].reset();
                }
                Err(halt) => return Err(halt),
            },
            Action::Test(word) => {
                if dealer.borrow_mut().takes(&word)? {
                    queue.push(word);
                }
                if queue.len() >= batch {
                    run_all(&mut probes, &mut queue, strategy, dealer, witness).await?;
                }
            }
            Action::Reset | Action::Collect => run_all(&mut probes, &mut queue, strategy, dealer, witness).await?,
            Action::Done if dealer.borrow().has_caught_up() => return Ok(()),
            Action::Done => return Err(Halt::Diverged),
        }
    }
}

async fn run_all(
    probes: &mut [Probe<'_>],
    queue: &mut Vec<Vec<InputId>>,
    strategy: &mut dyn Strategy,
    dealer: &RefCell<Dealer>,
    witness: &dyn Witness,
) -> Result<(), Halt> {
    let (words, strategy, halt) = (RefCell::new(queue.drain(..)), RefCell::new(strategy), RefCell::new(None));
    // After a halt each job still ends its test, so that no session is left in the middle of a step.
    let next_word = || halt.borrow().is_none().then(|| words.borrow_mut().next()).flatten();
    let work = async |probe: &mut Probe<'_>| {
        while let Some(word) = next_word() {
            tracing::debug!(inputs = word.len(), "test");
            let ended = match probe.test(&word).await {
                Ok(()) => {
                    strategy.borrow_mut().tested(&probe.trace);
                    witness.passed(&probe.trace);
                    Ok(())
                }
                Err(Halt::Wrong(failure)) => {
                    dealer.borrow_mut().spoil();
                    witness.failed(*failure)
                }
                Err(other) => Err(other),
            };
            probe.reset();
            if let Err(other) = ended {
                halt.borrow_mut().get_or_insert(other);
            }
        }
    };
    match probes {
        [only] => work(only).await,
        several => drop(join_all(several.iter_mut().map(&work)).await),
    }
    halt.take().map_or(Ok(()), Err)?;
    dealer.borrow_mut().settle();
    Ok(())
}
