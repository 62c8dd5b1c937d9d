//! A Rust value as the system under test.

use std::fmt::{Display, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;

use super::{Device, DeviceError, QUIET, Reply, Rig};

/// A rig that calls `make` for each reset, and `step` with each input as text. A panic is the output `panicked: ...`.
pub fn in_process<T: Send + 'static, Output: Display>(
    make: impl Fn() -> T + Send + Sync + 'static,
    step: impl Fn(&mut T, &str) -> Output + Send + Sync + 'static,
) -> Arc<dyn Rig> {
    Arc::new(InProcess { parts: Arc::new((make, step)) })
}

struct InProcess<Make, Step> {
    parts: Arc<(Make, Step)>,
}

#[async_trait]
impl<T, Output, Make, Step> Rig for InProcess<Make, Step>
where
    T: Send + 'static,
    Output: Display,
    Make: Fn() -> T + Send + Sync + 'static,
    Step: Fn(&mut T, &str) -> Output + Send + Sync + 'static,
{
    async fn open(&self, _seat: usize) -> Result<Box<dyn Device>, DeviceError> {
        Ok(Box::new(Value { value: self.parts.0(), parts: self.parts.clone() }))
    }

    fn can_reset(&self) -> bool {
        true
    }

    fn is_in_process(&self) -> bool {
        true
    }
}

struct Value<T, Make, Step> {
    value: T,
    parts: Arc<(Make, Step)>,
}

#[async_trait]
impl<T, Output, Make, Step> Device for Value<T, Make, Step>
where
    T: Send,
    Output: Display,
    Make: Fn() -> T + Send + Sync,
    Step: Fn(&mut T, &str) -> Output + Send + Sync,
{
    async fn step(&mut self, input: &str, reply: &mut Reply) -> Result<(), DeviceError> {
        let answer = AssertUnwindSafe(|| write!(reply.output, "{}", self.parts.1(&mut self.value, input)));
        match catch_unwind(answer) {
            Ok(written) => written.map_err(|_| DeviceError("the output could not be written as text".into())),
            Err(panic) => {
                let owned = panic.downcast_ref::<String>().map(String::as_str);
                reply.output = format!("panicked: {}", owned.or(panic.downcast_ref().copied()).unwrap_or("no message"));
                Ok(())
            }
        }
    }

    async fn listen(&mut self, period: Duration, reply: &mut Reply) -> Result<(), DeviceError> {
        tokio::time::sleep(period).await;
        reply.output.push_str(QUIET);
        Ok(())
    }

    async fn reset(&mut self) -> Result<(), DeviceError> {
        self.value = self.parts.0();
        Ok(())
    }
}
