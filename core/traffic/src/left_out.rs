//! The requests that take no part, counted by reason.

use std::collections::BTreeMap;

use cpol_base::named_enum;
use cpol_prompt::Fault;
use cpol_syntax::diagnostic::{Code, Severity};
use cpol_syntax::words::{counted, grouped};

use crate::refusal::{Refusal, Spot};

const MOST_NAMED: usize = 5;

named_enum! {
    Reason {
        Failed = "failed",
        GatewayCache = "gatewayCache",
        Cut = "cut",
        Redacted = "redacted",
        NoBody = "noBody",
        UnknownLayout = "unknownLayout",
        PreviousResponse = "previousResponse",
        Unreadable = "unreadable",
        NoTime = "noTime",
        FarTime = "farTime",
    }
}

impl Reason {
    /// Whether the fleet had such a request, so that the result lacks something.
    fn is_a_loss(self) -> bool {
        !matches!(self, Self::Failed | Self::GatewayCache)
    }

    fn code(self) -> Code {
        match self {
            Self::Unreadable => Code::InvalidRequest,
            Self::UnknownLayout | Self::NoTime => Code::UnknownLayout,
            _ => Code::LeftOut,
        }
    }
}

/// The fault's message follows "because".
pub(crate) type Lack = (Reason, Fault);

#[derive(Clone, Debug)]
struct Tally {
    requests: usize,
    /// The first few.
    spots: Vec<Spot>,
    /// The first one's.
    fault: Fault,
}

/// By reason and by model.
#[derive(Clone, Debug, Default)]
pub(crate) struct LeftOut(BTreeMap<(Reason, Option<u32>), Tally>);

impl LeftOut {
    pub(crate) fn add(&mut self, (reason, fault): Lack, model: Option<u32>, spot: Spot) {
        let tally = Tally {
            requests: 1,
            spots: vec![spot],
            fault,
        };
        self.merge((reason, model), tally);
    }

    fn merge(&mut self, key: (Reason, Option<u32>), mut new: Tally) {
        if let Some(old) = self.0.remove(&key) {
            if old.spots[0] <= new.spots[0] {
                new.fault = old.fault;
            }
            new.requests += old.requests;
            new.spots.extend(old.spots);
            new.spots.sort_unstable();
            new.spots.truncate(MOST_NAMED);
        }
        self.0.insert(key, new);
    }

    /// Those of these models, as if they had none.
    pub(crate) fn only(&self, is_wanted: impl Fn(Option<u32>) -> bool) -> Self {
        let mut wanted = Self::default();
        for ((reason, _), tally) in self.0.iter().filter(|((_, model), _)| is_wanted(*model)) {
            wanted.merge((*reason, None), tally.clone());
        }
        wanted
    }

    pub(crate) fn counts(&self) -> BTreeMap<String, u64> {
        let count =
            |((reason, _), it): (&(Reason, _), &Tally)| (reason.to_string(), it.requests as u64);
        self.0.iter().map(count).collect()
    }

    /// One for each reason, the commonest first. That is an error if too few were `kept`. `advice`
    /// is for what a layout could mend.
    pub(crate) fn said(&self, kept: usize, advice: &str) -> Vec<(Spot, Severity, Refusal)> {
        let mut all: Vec<_> = self
            .0
            .iter()
            .map(|((reason, _), it)| (*reason, it))
            .collect();
        all.sort_by_key(|(reason, it)| std::cmp::Reverse((reason.is_a_loss(), it.requests)));
        let total = kept + all.iter().map(|(_, it)| it.requests).sum::<usize>();
        let losses = all.iter().filter(|(reason, _)| reason.is_a_loss());
        let is_refused = kept == 0 || losses.map(|(_, it)| it.requests).sum::<usize>() > kept;
        let say = |(at, (reason, tally)): (usize, (Reason, &Tally))| {
            let mut refusal = Refusal::of(reason.code(), tally.fault.clone());
            let (severity, verb) = match at {
                0 if is_refused => (Severity::Error, "would have to leave"),
                _ if reason.is_a_loss() => (Severity::Warning, "leaves"),
                _ => (Severity::Note, "leaves"),
            };
            if total > 1 || !reason.is_a_loss() {
                refusal.message = format!(
                    "cpol {verb} out {} of {} ({}), {}because {}",
                    grouped(tally.requests),
                    counted(total, "request"),
                    tally.lines(),
                    if tally.requests > 1 { "the first " } else { "" },
                    refusal.message
                );
            }
            if reason.code() == Code::UnknownLayout {
                refusal.help = Some(format!("{} {advice}", tally.fault.help).trim().to_owned());
            }
            (tally.spots[0], severity, refusal)
        };
        all.into_iter().enumerate().map(say).collect()
    }
}

impl Tally {
    /// Of the first one's file.
    fn lines(&self) -> String {
        let named = self.spots.iter().filter(|it| it.file == self.spots[0].file);
        let lines: Vec<String> = named.map(|it| it.position.0.to_string()).collect();
        let noun = if lines.len() == 1 { "line" } else { "lines" };
        let more = if lines.len() < self.requests {
            " and more"
        } else {
            ""
        };
        format!("{noun} {}{more}", lines.join(", "))
    }
}
