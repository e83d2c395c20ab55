//! The files in `scenarios/`, in the order in which they teach best. Their names are in links, so
//! they stay.

#[derive(Debug, PartialEq, Eq)]
pub struct Example {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! examples {
    ($($name:literal,)+) => {
        pub const EXAMPLES: &[Example] = &[$(Example {
            name: $name,
            text: include_str!(concat!("../../../scenarios/", $name, ".yaml")),
        }),+];
    };
}

examples! {
    "four-fates",
    "shared-system-prompt",
    "date-in-system-prompt",
    "reordered-tools",
    "document-moves-with-question",
    "system-message-grows",
    "shuffled-lines",
    "template-drops-reasoning",
    "floor-is-not-a-margin",
    "short-requests",
    "warm-but-busy",
    "hottest-prefix-expires",
    "match-in-mid-prompt",
    "block-size-mismatch",
    "lora-never-matches",
    "wiped-pod-still-preferred",
    "one-warm-pod-takes-all",
    "scale-out-moves-prompts",
    "tenant-hot-never-fires",
    "gateway-sends-tokens",
    "chain-matching-off",
    "hot-entries-evicted-first",
    "quota-breaks-the-chain",
    "lookups-time-out",
    "policy-has-no-effect",
    "two-policies",
    "unknown-keys",
}

impl Example {
    pub fn named(name: &str) -> Option<&'static Self> {
        EXAMPLES.iter().find(|example| example.name == name)
    }

    pub fn title(&self) -> &'static str {
        self.text
            .lines()
            .find_map(|line| line.strip_prefix("title: "))
            .unwrap_or(self.name)
    }
}
