//! The options that say how to reach a device.
