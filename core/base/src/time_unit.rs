//! The unit of a trace's timestamps.

crate::named_enum! {
    TimeUnit {
        Seconds = "s",
        Millis = "ms",
        Micros = "us",
        Nanos = "ns",
    }
}

impl TimeUnit {
    pub const fn per_second(self) -> i64 {
        match self {
            Self::Seconds => 1,
            Self::Millis => 1_000,
            Self::Micros => 1_000_000,
            Self::Nanos => 1_000_000_000,
        }
    }
}
