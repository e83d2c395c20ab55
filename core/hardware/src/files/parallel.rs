//! Which GPUs a workload has, and how its engines share them.

use cpol_input::replay::{FleetField as F, Site};
use cpol_syntax::diagnostic::Code;
use cpol_syntax::words::counted;

use super::flags::{Reader, whole};
use super::workload::gpus_of;
use super::{Gathered, title};
use crate::gpus::Gpu;
use crate::values::{Origin, Values};

impl Reader<'_> {
    /// Returns the data-parallel ranks in a pod.
    pub(super) fn offer_layout(&mut self, gathered: &mut Gathered) -> u64 {
        let (values, command) = (&mut gathered.values, &self.workload.command);
        let sizes = [
            "tensor-parallel-size",
            "pipeline-parallel-size",
            "data-parallel-size",
            "data-parallel-size-local",
        ];
        let [tensor, stages, all_ranks, local] = sizes.map(|flag| self.read(flag, whole));
        let (stages, all_ranks) = (stages.unwrap_or(1), all_ranks.unwrap_or(1).max(1));
        let one = command.values("data-parallel-rank").map(|_| 1);
        let ranks = one.or(local).unwrap_or(all_ranks).max(1);
        gathered.deployed.expert_shards = Some(all_ranks as f64);
        let limit = gpus_of(&self.workload.container).and_then(|it| it.text().parse::<u64>().ok());
        let is_whole = self.workload.model().is_some()
            && command.values(sizes[0]).is_none()
            && command.values("config").is_none()
            && !command.has_hidden_flags;
        let gpus = match (tensor, limit) {
            (None, Some(limit)) if !is_whole => (limit / ranks).max(1),
            _ => tensor.unwrap_or(1).saturating_mul(stages),
        };
        values.offer(F::GpusPerReplica, gpus, &self.origin);
        let used = gpus.saturating_mul(ranks);
        if let Some(limit) = limit.filter(|it| *it != used) {
            let what = format!(
                "gives a pod {}, but its flags use {used}",
                counted(limit, "GPU")
            );
            if limit < used && !values.has(F::Replicas) {
                let message = format!("{} {what}", title(&self.workload.root));
                let help = "Its pods are not whole engines. Write how many engines they make up \
                    as `fleet.replicas`.";
                (self.problems).error(self.origin.site.problem(Code::NotModelled, message, help));
            } else {
                let help = "The flags are followed. Write `gpusPerReplica` if they mislead.";
                self.warn(Code::NotModelled, &what, help);
            }
        }
        if stages > 1 {
            let help = "They are timed as if each layer were spread over all the GPUs.";
            self.warn(Code::NotModelled, "has pipeline stages", help);
        }
        if all_ranks > 1 {
            let what = format!(
                "has {} in a pod, and each is replayed as a replica",
                counted(ranks, "data-parallel rank")
            );
            let help = "Each has its own cache and its part of any experts, but waits for no \
                other. A gateway that can pick only the pod gains less than the replay shows.";
            self.warn(Code::NotModelled, &what, help);
        }
        ranks
    }

    pub(super) fn offer_gpu(&mut self, values: &mut Values) {
        let names = self.workload.gpu_names();
        let Some(first) = names.first().filter(|_| !values.has(F::Gpu)) else {
            return;
        };
        let origin = Origin {
            site: Site::of(first),
            ..self.origin.clone()
        };
        let known = Gpu::of(&first.text().into()).map(|it| it.name);
        values.offer(F::Gpu, known.unwrap_or(first.text()), &origin);
        // A cloud's bare `a100` is on nodes with 40 GB and with 80.
        if names.len() > 1 || first.text().eq_ignore_ascii_case("a100") {
            let help = format!(
                "`{}` is taken. Write `fleet.gpu` to try another.",
                values.shown(F::Gpu)
            );
            self.warn(Code::AssumedFleet, "may run on several kinds of GPU", &help);
        }
    }
}
