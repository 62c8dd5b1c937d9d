//! Carries out a strategy's actions, spreading its independent tests over jobs.

use std::cell::{Cell, RefCell};

use futures_util::future::join_all;

use super::dealer::Point;
use super::{Bench, Dealer, Halt, Probe};
use crate::model::{InputId, OutputId};
use crate::run::Failure;
use crate::strategy::{Action, Strategy};

/// A strategy makes tests while none of its own is in flight, so that its time is not counted as the device's.
/// This many for each job keep the jobs busy between those pauses.
const TESTS_FOR_A_JOB: usize = 64;

/// What the caller learns of the tests, as they end.
pub trait Witness {
    /// A test, or the part of one before a wrong answer.
    fn passed(&self, trace: &[(InputId, OutputId)]);
    /// An error ends the strategy.
    fn failed(&self, failure: Failure) -> Result<(), Halt>;
}

struct Dealt {
    word: Vec<InputId>,
    point: Point,
    passed: Cell<bool>,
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
            probes[0].conclude().await?;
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
                    queue.push(Dealt { word, point: dealer.borrow().point(), passed: Cell::new(false) });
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
    queue: &mut Vec<Dealt>,
    strategy: &mut dyn Strategy,
    dealer: &RefCell<Dealer>,
    witness: &dyn Witness,
) -> Result<(), Halt> {
    let (unsent, unsettled) = (RefCell::new(queue.iter()), RefCell::new(queue.iter().peekable()));
    let (strategy, halt) = (RefCell::new(strategy), RefCell::new(None));
    // After a halt each job still ends its test, so that no session is left in the middle of a step.
    let next_test = || halt.borrow().is_none().then(|| unsent.borrow_mut().next()).flatten();
    let work = async |probe: &mut Probe<'_>| {
        while let Some(test) = next_test() {
            tracing::debug!(inputs = test.word.len(), "test");
            let tested = match probe.test(&test.word).await {
                Ok(()) => probe.conclude().await,
                halted => halted,
            };
            let ended = match tested {
                Ok(()) => {
                    test.passed.set(true);
                    while let Some(done) = unsettled.borrow_mut().next_if(|test| test.passed.get()) {
                        dealer.borrow_mut().settle(done.point);
                    }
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
    queue.clear();
    let dealer = &mut *dealer.borrow_mut();
    dealer.settle(dealer.point());
    Ok(())
}
