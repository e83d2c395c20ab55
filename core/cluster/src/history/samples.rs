//! The series that a diagnosis uses, from whichever files had them.

use std::collections::BTreeMap;

pub(crate) use cpol_hardware::series::Series;

pub(crate) const OURS: &str = "inferencecache_";
pub(crate) const CONTROLLERS: &str = "inferencecache_backend_";
pub(crate) const START_TIME: &str = "process_start_time_seconds";

/// Milliseconds since 1970. Scrapes that have no times are [`SCRAPE_APART`] apart, from 0.
pub(crate) type Moment = i64;
pub(crate) const MINUTE: Moment = 60_000;
pub(crate) const SCRAPE_APART: Moment = 5 * MINUTE;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Lookups,
    Evictions,
    QuotaEvictions,
    /// It shows only a restart.
    OtherCounter,
    Prefixes,
    Up,
    StartTime,
    EngineHits,
    EngineQueries,
}

impl Role {
    pub(crate) fn of(name: &str) -> Option<Self> {
        // Some collectors write `_` for the colon.
        if let Some(rest) = name.strip_prefix("vllm:").or(name.strip_prefix("vllm_")) {
            return match rest.trim_end_matches("_total") {
                "prefix_cache_hits" => Some(Self::EngineHits),
                "prefix_cache_queries" => Some(Self::EngineQueries),
                _ => None,
            };
        }
        Some(match name.strip_prefix(OURS) {
            None if name == START_TIME => Self::StartTime,
            _ if name.starts_with(CONTROLLERS) => return None,
            Some("lookup_route_calls_total") => Self::Lookups,
            Some("index_evictions_total") => Self::Evictions,
            Some("tenant_evictions_total") => Self::QuotaEvictions,
            Some("index_entries") => Self::Prefixes,
            Some("server_up") => Self::Up,
            Some(rest) if rest.ends_with("_total") || rest.ends_with("_count") => {
                Self::OtherCounter
            }
            _ => return None,
        })
    }

    pub(crate) fn is_servers_counter(self) -> bool {
        matches!(
            self,
            Self::Lookups | Self::Evictions | Self::QuotaEvictions | Self::OtherCounter
        )
    }

    pub(crate) fn is_engines(self) -> bool {
        matches!(self, Self::EngineHits | Self::EngineQueries)
    }
}

pub(crate) struct Track {
    pub role: Role,
    pub samples: Vec<(Moment, u64)>,
    /// A counter is absent until it is first used, so one that appears has grown from 0; but not
    /// where a query's range starts, at this moment.
    pub range_start: Option<Moment>,
}

#[derive(Default)]
pub(crate) struct Samples {
    /// By whether their moments are times.
    pub tracks: BTreeMap<(bool, Series), Track>,
    /// What messages call the scrapes that have no times.
    pub scrapes: Vec<String>,
}

impl Samples {
    /// `None` for a series that is not used.
    pub(crate) fn track(&mut self, is_timed: bool, series: Series) -> Option<&mut Track> {
        let role = Role::of(&series.name)?;
        let new = || Track {
            role,
            samples: Vec::new(),
            range_start: None,
        };
        Some(self.tracks.entry((is_timed, series)).or_insert_with(new))
    }

    /// Files may overlap, and come in any order.
    pub(crate) fn put_in_order(&mut self) {
        self.tracks.retain(|_, it| !it.samples.is_empty());
        for track in self.tracks.values_mut() {
            track.samples.sort_by_key(|it| it.0);
            track.samples.dedup_by_key(|it| it.0);
        }
    }
}
