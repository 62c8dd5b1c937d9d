//! One open device, and the record of what it has said since its last reset.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use tokio::time::Instant;

use crate::run::{Device, DeviceError, Reply, Step};

/// A record that no reset ends keeps between one and two times this much of its past.
const KEPT_STEPS: usize = 100_000;
const KEPT_BYTES: usize = 16 << 20;

/// What has been sent for one stage.
#[derive(Debug, Default)]
pub struct Counters {
    steps: AtomicU64,
    resets: AtomicU64,
}

impl Counters {
    pub fn steps(&self) -> u64 {
        self.steps.load(Relaxed)
    }

    pub fn resets(&self) -> u64 {
        self.resets.load(Relaxed)
    }
}

#[derive(Clone, Copy)]
pub struct Entry {
    input_end: usize,
    output_end: usize,
    wire_end: usize,
    timed_out: bool,
    /// How long the step was meant to last, if it was a wait.
    pub wait: Option<Duration>,
    pub began: Instant,
    pub ended: Instant,
}

/// Steps in flat buffers, so that adding one allocates nothing.
#[derive(Default)]
struct Record {
    reply: Reply,
    text: String,
    entries: Vec<Entry>,
}

impl Record {
    fn starts(&self, index: usize) -> (usize, usize) {
        index.checked_sub(1).map_or((0, 0), |before| (self.entries[before].output_end, self.entries[before].wire_end))
    }

    fn step(&self, index: usize) -> Step {
        let (entry, (text_start, wire_start)) = (self.entries[index], self.starts(index));
        Step {
            input: self.text[text_start..entry.input_end].to_owned(),
            output: self.text[entry.input_end..entry.output_end].to_owned(),
            states: Vec::new(),
            wire: self.reply.wire.lines(wire_start..entry.wire_end),
            timed_out: entry.timed_out,
        }
    }

    fn clear(&mut self) {
        self.reply.wire.clear();
        self.text.clear();
        self.entries.clear();
    }
}

pub struct Session {
    device: Box<dyn Device>,
    pub counters: Arc<Counters>,
    record: Record,
    /// With no reset, the record before this one.
    older: Option<Record>,
    /// Steps since the last reset.
    length: u64,
}

impl Session {
    pub fn new(device: Box<dyn Device>, can_reset: bool) -> Self {
        let older = (!can_reset).then(Record::default);
        Self { device, counters: Arc::default(), record: Record::default(), older, length: 0 }
    }

    /// Sends `input`, or only listens if it is a wait, and records the step even if the device fails.
    pub async fn exchange(&mut self, input: &str, wait: Option<Duration>) -> Result<(), DeviceError> {
        let record = &mut self.record;
        if let Some(older) = &mut self.older
            && (record.entries.len() >= KEPT_STEPS || record.text.len() + record.reply.wire.bytes() >= KEPT_BYTES)
        {
            std::mem::swap(older, record);
            record.clear();
        }
        let reply = &mut record.reply;
        reply.output.clear();
        reply.timed_out = false;
        self.length += 1;
        self.counters.steps.fetch_add(1, Relaxed);
        let began = Instant::now();
        let result = match wait {
            None => self.device.step(input, reply).await,
            Some(period) => self.device.listen(period, reply).await,
        };
        record.text.push_str(input);
        let input_end = record.text.len();
        record.text.push_str(&reply.output);
        let (output_end, wire_end) = (record.text.len(), reply.wire.line_count());
        let timed_out = reply.timed_out && wait.is_none();
        record.entries.push(Entry { input_end, output_end, wire_end, timed_out, wait, began, ended: Instant::now() });
        result
    }

    /// Does nothing if nothing was sent since the last one, or if the device has no reset.
    pub async fn reset(&mut self) -> Result<(), DeviceError> {
        if self.length > 0 && self.older.is_none() {
            self.counters.resets.fetch_add(1, Relaxed);
            self.device.reset().await?;
            self.record.clear();
            self.length = 0;
        }
        Ok(())
    }

    pub async fn finish(&mut self) -> Result<(), DeviceError> {
        self.device.finish().await
    }

    pub async fn close(&mut self) {
        self.device.close().await;
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    /// The recent steps; with a reset, all since the last one.
    pub fn entries(&self) -> &[Entry] {
        &self.record.entries
    }

    pub fn output(&self, entry: &Entry) -> &str {
        &self.record.text[entry.input_end..entry.output_end]
    }

    /// The last `count` steps, or as many as are kept.
    pub fn last_steps(&self, count: usize) -> Vec<Step> {
        let records = self.older.iter().chain([&self.record]);
        let places = records.flat_map(|record| (0..record.entries.len()).map(move |index| (record, index)));
        let mut steps: Vec<Step> = places.rev().take(count).map(|(record, index)| record.step(index)).collect();
        steps.reverse();
        steps
    }
}
