//! GPUs, by their makers' data sheets.

use cpol_syntax::words::{nearest, one_of, quoted};
use serde_yaml::Value as Yaml;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Gpu {
    pub name: &'static str,
    /// As its driver reports it, which is a little under the sheet's.
    pub memory_gib: f64,
    pub gigabytes_per_second: f64,
    /// Dense, at 16 bits.
    pub teraflops: f64,
    /// To the others of its replica, in one direction.
    pub link_gigabytes_per_second: f64,
    /// Whether it computes twice as fast in FP8.
    pub has_fp8: bool,
    /// What node labels call it, as [`key`] gives them.
    aliases: &'static [&'static str],
}

const fn gpu(
    name: &'static str,
    sheet: [f64; 4],
    has_fp8: bool,
    aliases: &'static [&'static str],
) -> Gpu {
    Gpu {
        name,
        memory_gib: sheet[0],
        gigabytes_per_second: sheet[1],
        teraflops: sheet[2],
        link_gigabytes_per_second: sheet[3],
        has_fp8,
        aliases,
    }
}

#[rustfmt::skip]
const GPUS: [Gpu; 15] = [
    gpu("L4",         [22.5,  300.0,  121.0,  32.0],  true,  &[]),
    gpu("L40S",       [45.0,  864.0,  362.0,  32.0],  true,  &[]),
    gpu("A10",        [22.5,  600.0,  125.0,  32.0],  false, &[]),
    gpu("A100",       [79.3,  2039.0, 312.0,  300.0], false, &["A10080GB"]),
    gpu("A100-PCIe",  [79.3,  1935.0, 312.0,  32.0],  false, &["A10080GBPCIE", "A100PCIE80GB"]),
    gpu("A100-40GB",  [39.5,  1555.0, 312.0,  300.0], false, &["TESLAA100"]),
    gpu("H100",       [79.6,  3350.0, 989.0,  450.0], true,  &["H10080GB"]),
    gpu("H100-PCIe",  [79.6,  2000.0, 756.0,  64.0],  true,  &["H10080GBPCIE", "H100PCIE80GB"]),
    gpu("H100-NVL",   [93.6,  3900.0, 835.0,  300.0], true,  &[]),
    gpu("H200",       [140.4, 4800.0, 989.0,  450.0], true,  &["H200141GB"]),
    gpu("B200",       [179.0, 7700.0, 2250.0, 900.0], true,  &["B200180GB"]),
    gpu("B300",       [268.6, 7750.0, 2250.0, 900.0], true,  &[]),
    gpu("MI300X",     [192.0, 5300.0, 1307.0, 448.0], true,  &[]),
    gpu("RTX4090",    [24.0,  1008.0, 165.0,  32.0],  true,  &[]),
    gpu("RTXPRO6000", [95.6,  1597.0, 468.0,  64.0],  true,  &[]),
];

/// The keys of a GPU that is given by its figures.
const FIGURES: [&str; 4] = [
    "memoryGiB",
    "gigabytesPerSecond",
    "teraflops",
    "linkGigabytesPerSecond",
];

pub fn gpu_names() -> impl Iterator<Item = &'static str> {
    GPUS.iter().map(|it| it.name)
}

/// Without the words that tell no GPU from another.
fn key(name: &str) -> String {
    const IDLE: [&str; 11] = [
        "NVIDIA",
        "GEFORCE",
        "AMD",
        "INSTINCT",
        "SXM",
        "HBM",
        "OAM",
        "MEGA",
        "BLACKWELL",
        "SERVER",
        "EDITION",
    ];
    let name = name.to_ascii_uppercase();
    let words = name.split(|c: char| !c.is_ascii_alphanumeric());
    words
        .filter(|word| !IDLE.iter().any(|idle| word.starts_with(idle)))
        .collect()
}

impl Gpu {
    /// By its name or its figures. The error is a message and its help.
    pub(crate) fn of(value: &Yaml) -> Result<Self, (String, String)> {
        let figures = FIGURES.map(quoted).join(", ");
        let Some(name) = value.as_str() else {
            return Self::of_figures(value).ok_or_else(|| {
                let message = "a GPU's figures are four numbers from 1 to 1,000,000".to_owned();
                (message, format!("Give {figures} and no other key."))
            });
        };
        let wanted = key(name);
        let found = GPUS
            .iter()
            .find(|it| key(it.name) == wanted || it.aliases.contains(&&*wanted));
        found.copied().ok_or_else(|| {
            let guess = nearest(&wanted, gpu_names()).map(|it| format!("Did you mean `{it}`? "));
            let help = format!(
                "{}`fleet.gpu` takes {}; or a map of {figures}.",
                guess.unwrap_or_default(),
                one_of(gpu_names())
            );
            (format!("cpol does not know the GPU {}", quoted(name)), help)
        })
    }

    fn of_figures(map: &Yaml) -> Option<Self> {
        let mut sheet = [0.0; 4];
        for (figure, key) in sheet.iter_mut().zip(FIGURES) {
            let number = map[key]
                .as_f64()
                .or_else(|| map[key].as_str()?.parse().ok());
            *figure = number.filter(|it| (1.0..=1e6).contains(it))?;
        }
        (map.as_mapping()?.len() == FIGURES.len()).then(|| gpu("GPU", sheet, false, &[]))
    }
}
